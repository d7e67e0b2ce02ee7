package think

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/think/packet"
)

// A Reflection is Mirror's reply.
type Reflection struct {
	Gist
	Pattern     string   `json:"pattern"`
	Assumptions []string `json:"assumptions"`
	Tensions    []string `json:"tensions"`
	Reframes    []string `json:"reframes"`
	NextAction  string   `json:"next_action"`
}

// Validate implements [llm.Schema].
func (r Reflection) Validate() error {
	return joinProblems(
		required("summary", r.Summary),
		required("pattern", r.Pattern),
		checkList("assumptions", r.Assumptions, 1, 3, required),
		checkList("tensions", r.Tensions, 0, 2, required),
		checkList("reframes", r.Reframes, 1, 2, required),
	)
}

// Sections implements [Detail].
func (r Reflection) Sections() []Section {
	return []Section{
		{Title: "Pattern", Items: []Item{plain(r.Pattern)}},
		{Title: "Assumptions", Items: items(r.Assumptions, plain)},
		{Title: "Tensions", Items: items(r.Tensions, plain)},
		{Title: "Reframes", Items: items(r.Reframes, plain)},
	}
}

func (r Reflection) apply(p packet.Packet, now time.Time) packet.Packet {
	p = p.Clone()
	for _, text := range r.Assumptions {
		if !slices.ContainsFunc(p.Assumptions, func(a packet.Assumption) bool { return strings.EqualFold(a.Text, text) }) {
			p.Assumptions = append(p.Assumptions, packet.Assumption{Text: text, Timestamp: packet.Stamp(now)})
		}
	}
	p.Perspectives = append(p.Perspectives, packet.Mirror.Note(strings.Join(r.Reframes, "\n"), now))
	p.NextMove = packet.NextMove{Action: or(r.NextAction, "Test this assumption: "+r.Assumptions[0]), Why: or(r.Why, r.Pattern)}
	return p
}

// A Map is Scout's reply.
type Map struct {
	Gist
	Routes       []Route `json:"routes"`
	SmallestTest string  `json:"smallest_test"`
}

// A Route is one way forward.
type Route struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Tradeoffs   string `json:"tradeoffs"`
}

// Validate implements [llm.Schema].
func (m Map) Validate() error {
	return joinProblems(required("summary", m.Summary), required("smallest_test", m.SmallestTest),
		checkList("routes", m.Routes, 2, 4, func(at string, r Route) error {
			return joinProblems(
				required(at+".name", r.Name),
				required(at+".description", r.Description),
				required(at+".tradeoffs", r.Tradeoffs),
			)
		}))
}

// Sections implements [Detail].
func (m Map) Sections() []Section {
	return []Section{{"Routes", true, items(m.Routes, func(r Route) Item {
		return Item{r.Name, []string{r.Description, "Trade-offs: " + r.Tradeoffs}}
	})}}
}

func (m Map) apply(p packet.Packet, now time.Time) packet.Packet {
	p = p.Clone()
	for _, r := range m.Routes {
		text := fmt.Sprintf("%s — %s\nTrade-offs: %s", r.Name, r.Description, r.Tradeoffs)
		p.Perspectives = append(p.Perspectives, packet.Scout.Note(text, now))
	}
	p.NextMove = packet.NextMove{
		Action:       m.SmallestTest,
		Why:          or(m.Why, "It tells the routes apart before you commit to one."),
		SmallestTest: &m.SmallestTest,
	}
	return p
}

// A Pruning is Gardener's reply.
type Pruning struct {
	Gist
	Strong     []StrongIdea  `json:"strong_ideas"`
	ToGrow     []GrowingIdea `json:"ideas_to_grow"`
	ToCompost  []string      `json:"ideas_to_compost"`
	NextAction string        `json:"next_action"`
}

// A StrongIdea is one to keep.
type StrongIdea struct {
	Idea   string `json:"idea"`
	Reason string `json:"reason"`
}

// A GrowingIdea is one that needs work before it can be judged.
type GrowingIdea struct {
	Idea       string `json:"idea"`
	Suggestion string `json:"suggestion"`
}

// Validate implements [llm.Schema].
func (g Pruning) Validate() error {
	return joinProblems(required("summary", g.Summary),
		checkList("strong_ideas", g.Strong, 2, 3, func(at string, i StrongIdea) error {
			return joinProblems(required(at+".idea", i.Idea), required(at+".reason", i.Reason))
		}),
		checkList("ideas_to_grow", g.ToGrow, 1, 2, func(at string, i GrowingIdea) error {
			return joinProblems(required(at+".idea", i.Idea), required(at+".suggestion", i.Suggestion))
		}),
		checkList("ideas_to_compost", g.ToCompost, 1, 2, required))
}

// Sections implements [Detail].
func (g Pruning) Sections() []Section {
	return []Section{
		{Title: "Keep", Items: items(g.Strong, func(i StrongIdea) Item { return Item{i.Idea, []string{i.Reason}} })},
		{Title: "Grow", Items: items(g.ToGrow, func(i GrowingIdea) Item { return Item{i.Idea, []string{i.Suggestion}} })},
		{Title: "Compost", Items: items(g.ToCompost, plain)},
	}
}

func (g Pruning) apply(p packet.Packet, now time.Time) packet.Packet {
	p = p.Clone()
	p.Perspectives = append(p.Perspectives, packet.Gardener.Note(outline(g.Summary, g.Sections()), now))
	p.NextMove = packet.NextMove{Action: or(g.NextAction, "Focus on: "+g.Strong[0].Idea), Why: or(g.Why, g.Strong[0].Reason)}
	return p
}

// A Plan is Implementation's reply.
type Plan struct {
	Gist
	Steps     []Step `json:"plan"`
	FirstStep string `json:"first_step"`
}

// A Step is part of a plan.
type Step struct {
	Number      int    `json:"step"`
	Action      string `json:"action"`
	Duration    string `json:"duration_estimate"`
	Deliverable string `json:"deliverable"`
}

// Validate implements [llm.Schema].
func (pl Plan) Validate() error {
	return joinProblems(required("summary", pl.Summary), required("first_step", pl.FirstStep),
		checkList("plan", pl.Steps, 1, 5, func(at string, s Step) error {
			var unnumbered error
			if s.Number < 1 {
				unnumbered = fmt.Errorf("%s.step must be a number from 1 up", at)
			}
			return joinProblems(
				unnumbered,
				required(at+".action", s.Action),
				required(at+".duration_estimate", s.Duration),
				required(at+".deliverable", s.Deliverable),
			)
		}))
}

// Sections implements [Detail].
func (pl Plan) Sections() []Section {
	return []Section{{"Steps", true, items(pl.Steps, func(s Step) Item {
		return Item{fmt.Sprintf("%s (%s)", s.Action, s.Duration), []string{"Deliverable: " + s.Deliverable}}
	})}}
}

func (pl Plan) apply(p packet.Packet, now time.Time) packet.Packet {
	p = p.Clone()
	p.Perspectives = append(p.Perspectives, packet.Implementation.Note(outline(pl.Summary, pl.Sections()), now))
	p.NextMove = packet.NextMove{
		Action:       pl.FirstStep,
		Why:          or(pl.Why, "It starts the plan, and you can begin it now."),
		SmallestTest: new(pl.Steps[0].Deliverable),
	}
	return p
}
