package taskfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

type bead struct {
	Type                       string `json:"_type"`
	ID, Status                 string
	Title, Priority            loose
	Description, Design, Notes loose
	Criteria                   loose  `json:"acceptance_criteria"`
	Kind                       string `json:"issue_type"`
	DeferUntil                 string `json:"defer_until"`
	UpdatedAt                  string `json:"updated_at"`
	Pinned                     bool
	Template                   bool `json:"is_template"`
	Comments                   []struct{ Text loose }
	Dependencies               []struct {
		On   string `json:"depends_on_id"`
		Type string
	}

	flaw error
	// start comes before the bead and its children, and takes on its blockers.
	start, node *node
	parents     []*bead
}

// beads follows `bd ready`: a child waits for what blocks its parent, and is put off with it.
func beads(records []record, now time.Time) (*graph, error) {
	g := newGraph("beads")
	g.global = true
	all, byID := g.readBeads(records)
	if len(all) == 0 && len(g.warnings) > 0 {
		return nil, errors.New(strings.TrimSuffix(g.warnings[0], soLeftOut))
	}
	for _, b := range all {
		b.start = g.point()
		b.node = g.add(b.ID, string(b.Title), b.details(), b.Status == "closed" || b.Status == "tombstone")
		b.start.Title = b.node.Key
		b.node.waitFor(byPart, b.start)
		b.node.urgency = usualUrgency
		if at := slices.Index([]loose{"0", "1", "2", "3", "4"}, b.Priority); at >= 0 {
			b.node.urgency = at
		}
		b.applyStatus(now)
	}
	for _, b := range all {
		for _, edge := range b.Dependencies {
			if parent := byID[edge.On]; edge.Type == "parent-child" && parent != nil && parent != b {
				b.parents = append(b.parents, parent)
			}
		}
	}
	for _, b := range all {
		g.linkBead(b, byID)
	}
	joinChildren(all)
	for _, b := range all {
		b.node.passIfCheck(b.details())
	}
	return g, nil
}

const soLeftOut = ", so it is left out"

// readBeads keeps the latest version of an issue that a merge has left in the file twice.
func (g *graph) readBeads(records []record) (all []*bead, byID map[string]*bead) {
	byID = map[string]*bead{}
	for _, r := range records {
		b, err := decode[bead](r.text)
		b.flaw = err
		switch earlier := byID[b.ID]; {
		case b.Type != "" && b.Type != "issue":
		case b.ID == "":
			g.warnf("line %d is not a beads issue with an id%s", r.line, soLeftOut)
		case earlier == nil:
			byID[b.ID] = &b
			all = append(all, &b)
		default:
			g.warnf("%s is in the file again on line %d, so only its latest version counts", b.ID, r.line)
			if !date(b.UpdatedAt).Before(date(earlier.UpdatedAt)) {
				*earlier = b
			}
		}
	}
	return all, byID
}

// date is zero for what is no date.
func date(text string) time.Time {
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t, _ = time.Parse(time.DateOnly, text)
	}
	return t
}

func (b *bead) details() string {
	var comments []string
	for _, c := range b.Comments {
		comments = append(comments, string(c.Text))
	}
	return sections("Description", string(b.Description), "Design", string(b.Design), "Done when", string(b.Criteria),
		"Notes", string(b.Notes), "Comments", paragraphs(comments...))
}

func (b *bead) applyStatus(now time.Time) {
	n := b.node
	until := date(b.DeferUntil)
	switch {
	case n.role == done:
	case b.flaw != nil:
		n.leaveOut(passed, b.flaw.Error())
	case b.Status == "deferred", until.After(now), b.DeferUntil != "" && until.IsZero():
		b.hold(isDeferred)
	case b.Template:
		b.hold("each is a template")
	case b.Pinned || b.Status == "pinned":
		n.leaveOut(passed, "each is pinned as context, and is no work")
	case slices.Contains([]string{"gate", "merge-request", "message", "agent", "role", "rig"}, b.Kind):
		n.leaveOut(held, fmt.Sprintf("the type %q is no work for an agent", b.Kind))
	case !slices.Contains([]string{"", "open", "in_progress", "blocked"}, b.Status):
		n.leaveOut(held, fmt.Sprintf("the status %q is not one that beads offers as ready", b.Status))
	}
}

// hold leaves the bead out for now, with its children.
func (b *bead) hold(why string) {
	b.node.leaveOut(held, why)
	if b.node.role == held {
		b.start.role = held
	}
}

func (g *graph) linkBead(b *bead, byID map[string]*bead) {
	if b.node.role == done {
		return
	}
	for _, edge := range b.Dependencies {
		switch edge.Type {
		case "blocks", "waits-for", "":
			switch blocker := byID[edge.On]; {
			case blocker == nil:
				g.find(b.node, edge.On)
			case b.within(blocker):
				// It would wait for itself. What is meant is that it belongs there.
			case blocker.within(b):
				b.node.waitFor(byStatement, blocker.node)
			default:
				b.start.waitFor(byStatement, blocker.node)
			}
		case "conditional-blocks":
			b.hold("each is to be done only if another fails")
		case "parent-child", "related", "relates-to", "discovered-from", "replies-to", "duplicates", "supersedes",
			"authored-by", "assigned-to", "approved-by", "attests", "tracks", "until", "caused-by", "validates", "delegated-from":
			// These put no order on the work.
		default:
			g.warnf("%s has a link of the type %q to %s, which dojo does not know, so that is ignored", b.ID, edge.Type, edge.On)
		}
	}
	if b.Status == "blocked" && !b.start.waitsForOpen() && !b.node.waitsForOpen() {
		b.hold(isBlocked)
	}
}

// within reports whether the bead is a child of another, however indirectly.
func (b *bead) within(other *bead) bool {
	seen := map[*bead]bool{}
	for next := slices.Clone(b.parents); len(next) > 0; next = next[1:] {
		if !seen[next[0]] {
			seen[next[0]] = true
			next = append(next, next[0].parents...)
		}
	}
	return seen[other]
}

// joinChildren puts children between their parent's start and the parent. An epic, or a parent with
// no words of its own, is then only their sum. Any other parent keeps what they leave undone.
func joinChildren(all []*bead) {
	about := map[*bead]string{}
	for _, b := range all {
		for _, parent := range b.parents {
			b.start.waitFor(byPart, parent.start)
			if parent.node.role != done {
				parent.node.waitFor(byPart, b.node)
			}
			if about[parent] == "" {
				about[parent] = partOf(parent.node)
			}
		}
	}
	for _, b := range all {
		_, isParent := about[b]
		switch {
		case isParent && (b.Kind == "epic" || b.Kind == "molecule" || b.details() == ""):
			b.node.leaveOut(passed, onlyHolds)
		case isParent:
			b.node.Details = paragraphs(b.node.Details, "Its parts are done as tasks of their own. Do whatever they leave undone.")
		}
		for _, parent := range b.parents {
			b.node.Details = paragraphs(b.node.Details, about[parent])
		}
	}
	// An epic may also gather its work by being blocked by it.
	isEpic := map[*node]bool{}
	for _, b := range all {
		isEpic[b.node] = b.Kind == "epic"
	}
	for _, b := range all {
		gathers := slices.ContainsFunc(b.start.links, func(l link) bool { return l.kind == byStatement && !isEpic[l.to] })
		if isEpic[b.node] && gathers {
			b.node.leaveOut(passed, onlyHolds)
		}
	}
}
