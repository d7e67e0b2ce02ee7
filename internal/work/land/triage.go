package land

import (
	"fmt"
	"slices"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/work/task"
)

// A Need is what a change that waits for review needs of a person.
type Need string

// The needs.
const (
	// NeedsJudgement is for a change with a concern, or with an objection that was waived.
	NeedsJudgement Need = "judgement"
	// NeedsReading is for a change that nothing proves.
	NeedsReading Need = "reading"
	// NeedsAnother is for a change that cannot land, or cannot land unread, because of one that it builds on.
	NeedsAnother Need = "another"
	// NeedsNothing is for a change that accepting all would land.
	NeedsNothing Need = "nothing"
)

// A Triaged is a change that waits, with what it needs.
type Triaged struct {
	task.Task
	Need Need
	// Obstacle says why it cannot land, and is "" if it can.
	Obstacle string
}

// Triage returns the changes that wait, those that most need a person first, and otherwise in the order that they would land.
func Triage(waiting []task.Task) []Triaged {
	all := make([]Triaged, 0, len(waiting))
	places := map[string]int{}
	for _, t := range task.InOrder(waiting, func(task.Task) bool { return true }) {
		change := Triaged{Task: t, Need: ownNeed(t.Receipt)}
		if id, status := t.Unmet(); id != "" {
			change.Obstacle = fmt.Sprintf("it builds on task %s, which is %s", id, status)
		}
		for _, id := range t.DependsOn {
			at, waits := places[id]
			if !waits {
				continue
			}
			if change.Obstacle == "" && all[at].Obstacle != "" {
				change.Obstacle = fmt.Sprintf("it builds on task %s, which cannot land", id)
			}
			if change.Need == NeedsNothing && all[at].Need != NeedsNothing {
				change.Need = NeedsAnother
			}
		}
		if change.Obstacle != "" {
			change.Need = NeedsAnother
		}
		places[t.ID] = len(all)
		all = append(all, change)
	}

	order := []Need{NeedsJudgement, NeedsReading, NeedsAnother, NeedsNothing}
	slices.SortStableFunc(all, func(a, b Triaged) int { return slices.Index(order, a.Need) - slices.Index(order, b.Need) })
	return all
}

// ownNeed is what a change needs, whatever it builds on.
func ownNeed(receipt *referee.Receipt) Need {
	switch {
	case receipt == nil:
		return NeedsReading
	case len(receipt.Concerns) > 0, hasWaivedObjection(receipt):
		return NeedsJudgement
	case receipt.Grade != referee.Proven:
		return NeedsReading
	}
	return NeedsNothing
}

func hasWaivedObjection(receipt *referee.Receipt) bool {
	return slices.ContainsFunc(receipt.Notes, func(r referee.Remark) bool { return r.Overruled })
}
