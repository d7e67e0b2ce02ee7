package fleet

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/repo/trust"
	"github.com/dojo/dojo/internal/sys/db"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/task"
)

// longestWait is how long a ticket waits for its task's dependencies before it is given back.
const longestWait = 7 * 24 * time.Hour

// linger is how long a worker keeps a ticket that it cannot start yet. Without
// that, a full throttle would have every ticket in the queue fetched and put back.
const linger = time.Second

// take does a ticket's task if it can. Returning nil ends the ticket.
func (w *worker) take(ctx context.Context, job *river.Job[ticket]) error {
	err := w.try(ctx, job)
	if err == nil || errors.Is(err, &river.JobSnoozeError{}) {
		return err
	}
	// Clean the text. If PostgreSQL refused it, River would keep trying, and store nothing else meanwhile.
	return errors.New(db.Storable(err.Error()))
}

func (w *worker) try(ctx context.Context, job *river.Job[ticket]) error {
	if job.Args.Version > ticketVersion {
		w.warn("some tasks come from a newer dojo: install that here")
		return snooze(job)
	}
	// River limits each queue by itself, so the slots are what limits them together.
	select {
	case w.slots <- struct{}{}:
		defer func() { <-w.slots }()
	case <-w.draining:
		return river.JobSnooze(0)
	case <-time.After(linger):
		return river.JobSnooze(0)
	}
	store := w.conn.shared.Store(job.Args.Repo)
	t, err := store.Get(ctx, job.Args.Task)
	switch {
	case err != nil:
		return err
	case t.Status.Leased():
		// Its holder may yet give it back, or be dead.
		_, err := store.Reap(ctx)
		return errors.Join(err, snooze(job))
	case t.Status != task.Pending:
		return nil
	case !t.Fixable && job.Args.Agent == agent.None:
		return giveBack(ctx, needsAgent())
	case t.Waiting && time.Since(job.CreatedAt) > longestWait:
		return giveBack(ctx, task.Deny(task.Unrunnable, "%s", t.Reason))
	case t.Waiting:
		return snooze(job)
	case job.Args.queueOf(t) != job.Queue:
		// The built-in fixer has handed the task over to an agent.
		_, err := w.conn.river.InsertMany(ctx, []river.InsertManyParams{job.Args.newTicket(t, job.Priority)})
		return err
	}

	return w.workInSession(ctx, store, job, t)
}

// workInSession does a task that is ready, in the session of its run.
func (w *worker) workInSession(ctx context.Context, store *task.Store, job *river.Job[ticket], t task.Task) error {
	clone := w.clones[job.Args.Repo]
	session, release, err := clone.session(ctx, job.Args.Terms)
	if err != nil && ctx.Err() != nil {
		// The failure took so long that the ticket was replaced, and its tries will never run out.
		return w.decline(context.WithoutCancel(ctx), store, job, t, err)
	}
	if err == nil {
		defer release()
		err = w.work(ctx, session, clone.holder.Name, job, t)
	}

	switch {
	case err == nil, errors.Is(err, &river.JobSnoozeError{}):
		// Nothing has gone wrong.
	case fault.HasClass(err, fault.ClassInput), fault.HasCode(err, agent.CodeUnusable):
		// What this worker's operator has to put right need not stop another worker.
		return w.decline(ctx, store, job, t, err)
	case ctx.Err() == nil:
		w.report(attempt.Event{Kind: attempt.Warning, Task: t, Text: err.Error()})
	}
	return err
}

// snooze puts a ticket back, for longer the longer it has waited already.
func snooze(job *river.Job[ticket]) error {
	delay := max(time.Since(job.CreatedAt)/20, linger/2)
	return river.JobSnooze(min(delay, time.Minute))
}

// decline leaves a ticket to other workers, and says why to the operator, on the task and to the run.
func (w *worker) decline(ctx context.Context, store *task.Store, job *river.Job[ticket], t task.Task, why error) error {
	if fault.HasCode(why, trust.CodeUntrusted) {
		why = fmt.Errorf("%w. Do so on the worker's machine, with %s set", why, db.URLVariable)
	}
	w.warn(why.Error())

	host, _ := os.Hostname() // the reason reads well enough without it
	reason := db.Storable(fmt.Sprintf("the worker on %s cannot take it: %v", host, why))
	if err := errors.Join(store.Decline(ctx, t.ID, reason), river.MetadataSet(ctx, declinedKey, reason)); err != nil {
		return err
	}
	w.pause(linger / 4)
	return snooze(job)
}

// pause waits, and reports whether the worker is still taking tasks.
func (w *worker) pause(d time.Duration) bool {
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

// work claims a task and does it, or else says what is to become of its ticket.
func (w *worker) work(ctx context.Context, session *Session, holder string, job *river.Job[ticket], t task.Task) error {
	if err := session.Runner.RequireTrust(ctx, t); err != nil {
		return err
	}
	terms := job.Args.Terms
	if !terms.Until.IsZero() {
		now, err := w.conn.shared.Store(terms.Repo).Now(ctx)
		if err != nil {
			return err
		}
		if now.After(terms.Until) {
			return giveBack(ctx, task.Deny(task.Unrunnable, "the run's time is up"))
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, terms.Until.Sub(now))
		defer cancel()
	}

	claim := task.Claim{Holder: holder, Run: terms.Run, Since: terms.Since, BudgetUSD: terms.BudgetUSD}
	const tries = 10
	var wait time.Duration
	for range tries {
		if !w.pause(wait) || ctx.Err() != nil {
			break
		}
		assigned, err := session.Claimer.Claim(ctx, t, claim, session.Agent)
		switch {
		case err != nil:
			return err
		case assigned.Lease != nil:
			return w.do(ctx, session.Runner, assigned)
		case assigned.Denial.Kind != task.AgentsBusy:
			return w.denied(ctx, job, assigned.Denial, session.Lowered)
		}
		wait = linger / tries
	}
	return river.JobSnooze(0)
}

// denied puts a ticket back if waiting may help, and otherwise ends it.
// lowered names the limits that are this worker's own, and not the run's.
func (w *worker) denied(ctx context.Context, job *river.Job[ticket], denial *task.Denial, lowered []string) error {
	deadline := job.Args.Until
	switch {
	case denial.Kind == task.NotReady || denial.Kind == task.PathsBusy:
		return snooze(job)
	case slices.Contains(lowered, denial.Setting):
		return fault.Input("limit", "%s in this worker's own settings", denial.Reason)
	case denial.Kind.Final() || deadline.IsZero() || denial.Until.After(deadline):
		return giveBack(ctx, denial)
	}
	w.pause(linger)
	return snooze(job)
}

func (w *worker) do(ctx context.Context, runner *attempt.Runner, assigned work.Assignment) error {
	ended, err := runner.Do(ctx, assigned.Lease, assigned.Crew)
	if ended.ID != "" {
		w.report(attempt.Event{Kind: attempt.Ended, Task: ended})
	}
	if err == nil && ended.Status == task.Pending {
		return river.JobSnooze(0)
	}
	return err
}
