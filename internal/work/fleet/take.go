package fleet

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/dojo/dojo/internal/sys/db"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/task"
)

// linger is how long a worker keeps a ticket that it cannot start yet. Without
// that, a full throttle would have every ticket in the queue fetched and put back.
const linger = time.Second

// take does a ticket's task if it can. Returning nil ends the ticket.
func (w *Worker) take(ctx context.Context, job *river.Job[ticket]) error {
	err := w.try(ctx, job)
	if err == nil || errors.Is(err, &river.JobSnoozeError{}) {
		return err
	}
	// River keeps trying to store an error that PostgreSQL refuses, and stores nothing else meanwhile.
	return errors.New(db.Storable(err.Error()))
}

func (w *Worker) try(ctx context.Context, job *river.Job[ticket]) error {
	if job.Args.Version > ticketVersion {
		w.Report(attempt.Event{Kind: attempt.Warning, Text: "some tasks come from a newer dojo: install that here"})
		return later(job)
	}
	// The queues share the slots.
	select {
	case w.slots <- struct{}{}:
		defer func() { <-w.slots }()
	case <-w.draining:
		return river.JobSnooze(0)
	case <-time.After(linger):
		return river.JobSnooze(0)
	}
	store := w.shared.Store(job.Args.Repo)
	t, err := store.Get(ctx, job.Args.Task)
	switch {
	case err != nil:
		return err
	case t.Status.Leased():
		// Its holder may yet give it back, or be dead.
		_, err := store.Reap(ctx, func(string) bool { return false })
		return errors.Join(err, later(job))
	case t.Status != task.Pending:
		return nil
	case !t.Fixable && job.Args.Agent == NoAgent:
		return river.RecordOutput(ctx, needsAgent())
	case t.Waiting && time.Since(job.CreatedAt) > 7*longestTicket:
		return river.RecordOutput(ctx, task.Denial{Reason: t.Reason, Final: true})
	case t.Waiting:
		return later(job)
	case job.Args.queueOf(t) != job.Queue:
		_, err := w.river.InsertMany(ctx, []river.InsertManyParams{job.Args.issue(t)})
		return err
	}

	desk, release, err := w.Clones[job.Args.Repo].Desk(ctx, job.Args.Terms)
	if err == nil {
		defer release()
		err = desk.Trusts(ctx, t)
	} else if ctx.Err() != nil {
		// The failure took so long that the ticket was replaced, and its tries will never run out.
		return w.decline(context.WithoutCancel(ctx), store, job, t, err)
	}
	if err == nil {
		err = w.work(ctx, desk, job, t)
	}
	// What this worker's operator has to put right need not stop another worker.
	if class, code := fault.Of(err); class == fault.ClassInput || code == "agent" {
		return w.decline(ctx, store, job, t, err)
	} else if err != nil && !errors.Is(err, &river.JobSnoozeError{}) && ctx.Err() == nil {
		w.Report(attempt.Event{Kind: attempt.Warning, Task: t, Text: err.Error()})
	}
	return err
}

// later puts a ticket back, for longer the longer it has waited already.
func later(job *river.Job[ticket]) error {
	return river.JobSnooze(min(max(time.Since(job.CreatedAt)/20, linger/2), time.Minute))
}

func (w *Worker) decline(ctx context.Context, store *task.Store, job *river.Job[ticket], t task.Task, why error) error {
	if _, code := fault.Of(why); code == "untrusted" {
		why = fmt.Errorf("%w. Do so on the worker's machine, with %s set", why, db.URLVariable)
	}
	w.Report(attempt.Event{Kind: attempt.Warning, Text: why.Error()})
	host, _ := os.Hostname() // the reason reads well enough without it
	if err := store.Decline(ctx, t.ID, host, why); err != nil {
		return err
	}
	w.pause(linger / 4)
	return later(job)
}

// pause waits, and reports whether the worker is still taking tasks.
func (w *Worker) pause(d time.Duration) bool {
	select {
	case <-w.draining:
		return false
	default:
	}
	select {
	case <-w.draining:
		return false
	case <-time.After(d):
		return true
	}
}

func (w *Worker) work(ctx context.Context, desk *Desk, job *river.Job[ticket], t task.Task) error {
	terms := job.Args.Terms
	if !terms.Until.IsZero() {
		now, err := desk.Store.Now(ctx)
		if err != nil {
			return err
		} else if now.After(terms.Until) {
			return river.RecordOutput(ctx, task.Denial{Reason: "the run's time is up", Final: true})
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, terms.Until.Sub(now))
		defer cancel()
	}
	claim := task.Claim{Holder: desk.Holder, Run: terms.Run, Since: terms.Since, BudgetUSD: terms.BudgetUSD}
	const tries = 10
	for try, wait := 0, time.Duration(0); try < tries && w.pause(wait) && ctx.Err() == nil; try, wait = try+1, linger/tries {
		lease, denial, err := desk.Lease(ctx, t, claim, desk.Agent)
		switch {
		case err != nil:
			return err
		case lease != nil:
			return w.do(ctx, desk, lease)
		case denial.Moved || denial.Busy && !denial.General:
			return later(job)
		case denial.Busy:
		case slices.Contains(desk.Lowered, denial.Setting):
			return fault.Input("limit", "%s in this worker's own settings", denial.Reason)
		case denial.Final || terms.Until.IsZero() || denial.Until.After(terms.Until):
			return river.RecordOutput(ctx, denial)
		default:
			w.pause(linger)
			return later(job)
		}
	}
	return river.JobSnooze(0)
}

func (w *Worker) do(ctx context.Context, desk *Desk, lease *task.Lease) error {
	adapter, _, _ := desk.Agent(ctx) // a lease that needs it has had it
	ended, err := desk.Do(ctx, lease, adapter)
	if ended.ID != "" {
		w.Report(attempt.Event{Kind: attempt.Ended, Task: ended})
	}
	if err == nil && ended.Status == task.Pending {
		return river.JobSnooze(0)
	}
	return err
}
