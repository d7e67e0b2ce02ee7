package fleet

import (
	"context"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/dojo/dojo/internal/work/task"
)

// upkeepInterval is how often some worker looks for the tickets of dead ones.
const upkeepInterval = 5 * time.Second

const upkeepQueue = "dojo-upkeep"

type upkeep struct{}

// Kind implements [river.JobArgs].
func (upkeep) Kind() string { return "dojo_upkeep" }

func upkeepJob() *river.PeriodicJob {
	return river.NewPeriodicJob(river.PeriodicInterval(upkeepInterval), func() (river.JobArgs, *river.InsertOpts) {
		return upkeep{}, &river.InsertOpts{Queue: upkeepQueue, MaxAttempts: 1}
	}, &river.PeriodicJobOpts{RunOnStart: true})
}

// replaceAbandoned looks at the tickets that workers have, in the repositories that params
// select. It releases the tasks of dead workers, and gives those new tickets.
func (c connection) replaceAbandoned(ctx context.Context, params *river.JobListParams) error {
	taken, err := c.list(ctx, params.States(rivertype.JobStateRunning))
	if err != nil {
		return err
	}
	byRepo := map[string][]queuedTicket{}
	for _, s := range taken {
		byRepo[s.Repo] = append(byRepo[s.Repo], s)
	}
	for repo, tickets := range byRepo {
		if err := c.replaceAbandonedIn(ctx, c.shared.Store(repo), tickets); err != nil {
			return err
		}
	}
	return nil
}

func (c connection) replaceAbandonedIn(ctx context.Context, store *task.Store, tickets []queuedTicket) error {
	if _, err := store.Reap(ctx); err != nil {
		return err
	}
	now, err := store.Now(ctx)
	if err != nil {
		return err
	}
	for _, s := range tickets {
		t, err := store.Get(ctx, s.Task)
		switch {
		case err != nil:
			return err
		case t.Status == task.Cancelled:
			// Cancelling its ticket stops the worker.
		case t.Status.Leased() || s.Version > ticketVersion || !s.abandoned(t, now):
			continue
		case t.Status == task.Pending:
			// Issue the new ticket before cancelling the old, so that a crash here leaves two and not none.
			if _, err := c.river.InsertMany(ctx, []river.InsertManyParams{s.newTicket(t, replacementPriority)}); err != nil {
				return queueError(err)
			}
		}
		if err := c.cancel(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

// abandoned reports whether a ticket's worker seems dead: it has had the ticket too long without a lease on its task.
func (s queuedTicket) abandoned(t task.Task, now time.Time) bool {
	timeout := t.LeaseTimeout()
	if t.Lease == 0 {
		timeout = 10 * s.Limits.Heartbeat.Duration
	}
	timeout = min(max(timeout/2, 5*linger), 30*time.Second)
	return now.Sub(*s.job.AttemptedAt) > timeout && now.Sub(t.Heartbeat()) > timeout
}
