package task

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/db"
)

// LogPage returns some of the moments that [Store.Log] does, and reads no others.
// A negative offset counts from the end.
func (s *Store) LogPage(ctx context.Context, id string, w Window) (Page[Moment], error) {
	return read(ctx, s, func(x tx) (Page[Moment], error) { return x.log(id, x.attempts(id), w), nil })
}

func (x tx) log(id string, attempts []Attempt, w Window) Page[Moment] {
	page := Page[Moment]{Items: []Moment{}}
	batches := make([]int, len(attempts))
	for i, a := range attempts {
		batches[i] = db.Value[int](x.Tx, "count_moments", id, a.key)
		page.Total += batches[i]
		if a.Outcome != Underway {
			page.Total++
		}
	}
	// from and to are counted from the start of the attempt in hand.
	from := w.Offset
	if from < 0 {
		from = max(0, page.Total+from)
	}
	to := from + int(min(w.limit(), int64(page.Total)))
	for i, a := range attempts {
		n := batches[i]
		for _, c := range x.conversations(id, a, max(from, 0), min(to, n)) {
			page.Items = append(page.Items, c.moment(a))
		}
		if a.Outcome != Underway {
			if from <= n && n < to {
				page.Items = append(page.Items, x.ending(id, a, n))
			}
			n++
		}
		from, to = from-n, to-n
	}
	return page
}

func (x tx) conversations(id string, a Attempt, from, to int) []Conversation {
	if from < 0 || from >= to {
		return nil
	}
	fields := func(c *Conversation) []any { return []any{&c.BatchIndex, db.JSON(&c.Turns)} }
	return db.Rows(x.Tx, fields, "moments_page", id, a.key, to-from, from)
}

func (c Conversation) moment(a Attempt) Moment {
	c.TurnCount = len(c.Turns)
	c.ToolsUsed = []string{}
	gists := make([]string, len(c.Turns))
	for i, turn := range c.Turns {
		gists[i] = Gist(turn)
		if turn.Kind == agent.ToolUse && !slices.Contains(c.ToolsUsed, turn.Tool) {
			c.ToolsUsed = append(c.ToolsUsed, turn.Tool)
		}
	}
	return Moment{Kind: "conversation", Attempt: a.Number, Synthesis: strings.Join(gists, " | "), Conversation: &c}
}

// ending is the moment that closes an attempt with so many batches, of which only the last can be short.
func (x tx) ending(id string, a Attempt, batches int) Moment {
	turns := 0
	for _, last := range x.conversations(id, a, batches-1, batches) {
		turns = (batches-1)*turnsPerMoment + len(last.Turns)
	}
	synthesis := strings.TrimSuffix(fmt.Sprintf("attempt %d by %s %s: %s", a.Number, a.Agent, a.Outcome, a.Detail), ": ")
	completion := &Completion{Status: a.Outcome, DurationSeconds: a.EndedAt.Sub(a.StartedAt.Time).Seconds(), TotalTurns: turns}
	return Moment{Kind: "completion", Attempt: a.Number, Synthesis: synthesis, Completion: completion}
}

// Log returns the moments of all a task's attempts, in order.
func (s *Store) Log(ctx context.Context, id string) ([]Moment, error) {
	return read(ctx, s, func(x tx) ([]Moment, error) { return x.log(id, x.attempts(id), Window{}).Items, nil })
}

// ExamLog is like [Store.Log], for the runs of the task's examiners.
func (s *Store) ExamLog(ctx context.Context, id string) ([]Moment, error) {
	return read(ctx, s, func(x tx) ([]Moment, error) { return x.log(id, x.runs("exam_runs", id), Window{}).Items, nil })
}
