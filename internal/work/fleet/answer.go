package fleet

import (
	"context"
	"time"

	"github.com/riverqueue/river"

	"github.com/dojo/dojo/internal/work/task"
)

// An answer is a denial as a worker stores it in a finished ticket. Its form is part of the ticket's format.
type answer struct {
	Reason string
	Until  time.Time
	// General means that it holds for every task that needs an agent, and Final that no waiting lifts it.
	General, Final bool
	Setting        string
	Pause          *task.Pause
}

// giveBack ends a ticket with the reason that its task was not started.
func giveBack(ctx context.Context, d *task.Denial) error {
	return river.RecordOutput(ctx, answer{
		Reason: d.Reason, Until: d.Until,
		General: d.Kind.HoldsAgents(), Final: d.Kind.Final(),
		Setting: d.Setting, Pause: d.Pause,
	})
}

// denial is the reverse of [giveBack]. A worker waits out the kinds of denial that are missing here.
func (a answer) denial() *task.Denial {
	d := &task.Denial{Reason: a.Reason, Until: a.Until, Setting: a.Setting, Pause: a.Pause}
	switch {
	case a.General && a.Final:
		d.Kind = task.AgentsStopped
	case a.General:
		d.Kind = task.AgentsPaused
	case a.Final:
		d.Kind = task.Unrunnable
	default:
		d.Kind = task.AwaitsReview
	}
	return d
}
