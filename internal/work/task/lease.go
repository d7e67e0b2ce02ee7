package task

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/sys/db"
)

// ErrLeaseLost is the answer to every write under a lease that is no longer in
// force: the task was cancelled, or given up for dead.
var ErrLeaseLost = errors.New("the lease on the task was lost")

// A Lease is the right to work on one task. Its number fences every write, so
// a holder that comes back late changes nothing. It is safe for concurrent use.
type Lease struct {
	// Task is the task as it was claimed.
	Task Task

	store *Store
	claim Claim
}

func (l *Lease) current(x tx) (Task, error) {
	t := x.get(l.Task.ID)
	if !t.Status.Leased() || t.Lease != l.Task.Lease || t.holder != l.Task.holder {
		return Task{}, ErrLeaseLost
	}
	return t, nil
}

// update changes the task if the lease still holds.
func (l *Lease) update(ctx context.Context, change func(tx, *Task)) (updated Task, err error) {
	err = l.store.write(ctx, func(x tx) error {
		t, err := l.current(x)
		if err == nil {
			change(x, &t)
			updated = x.save(t)
		}
		return err
	})
	return updated, err
}

// Beat shows that the holder is alive.
func (l *Lease) Beat(ctx context.Context) error {
	_, err := l.update(ctx, func(x tx, t *Task) {
		t.heartbeatAt = x.now
		x.Exec("beat_actor", x.repo, t.Actor, db.Time(&x.now))
	})
	return err
}

// lookInterval is how often a holder makes sure that it still has its lease.
const lookInterval = time.Second / 2

// look returns [ErrLeaseLost] if the lease has ended. It makes up for a
// missed heartbeat, since tickers stand still while the machine sleeps.
func (l *Lease) look(ctx context.Context) error {
	overdue, err := read(ctx, l.store, func(x tx) (bool, error) {
		t, err := l.current(x)
		return x.silent(t, overdueBeats), err
	})
	if err != nil || !overdue {
		return err
	}
	return l.Beat(ctx)
}

// Keep beats until stop is called. The context ends with [ErrLeaseLost] soon
// after the lease does.
func (l *Lease) Keep(ctx context.Context) (kept context.Context, stop func()) {
	kept, lose := context.WithCancelCause(ctx)
	// The heartbeat goes on while an interrupted holder winds down.
	beating, quit := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan struct{})
	go func() {
		defer close(done)
		interval := time.Duration(l.Task.heartbeatMS) * time.Millisecond
		beat := time.NewTicker(interval)
		look := time.NewTicker(lookInterval)
		defer beat.Stop()
		defer look.Stop()
		for {
			var err error
			select {
			case <-beating.Done():
				return
			case <-beat.C:
				err = l.Beat(beating)
			case <-look.C:
				err = l.look(beating)
			}
			// A database that is busy now may answer next time, and if it never does the lease runs out.
			if errors.Is(err, ErrLeaseLost) {
				lose(err)
			}
		}
	}()
	return kept, func() {
		quit()
		<-done
		lose(nil)
	}
}

// Start records the commit that the work starts from, and the branch it is meant for.
func (l *Lease) Start(ctx context.Context, base, target string) error {
	_, err := l.update(ctx, func(_ tx, t *Task) {
		t.Status = Running
		t.Base, t.Target = base, target
	})
	return err
}

// SaveDraft records a commit as the task's latest work, before any ref is
// written for it. A ready draft is judged again if this holder dies first.
func (l *Lease) SaveDraft(ctx context.Context, commit string, ready bool, account Account) error {
	_, err := l.update(ctx, func(x tx, t *Task) {
		t.Draft, t.DraftReady, t.Account = commit, ready, account
		x.Exec("set_attempt_commit", t.ID, commit)
	})
	return err
}

// Complete ends the lease with a verified commit, which waits on branch. A track
// is judged on top of the others of its project, given as beside: if another
// machine has completed one more since, the task stays as it is.
func (l *Lease) Complete(ctx context.Context, branch string, receipt referee.Receipt, beside ...Task) (Task, error) {
	return l.update(ctx, func(x tx, t *Task) {
		completedSince := func(other Task) bool {
			sameCommit := func(known Task) bool { return known.Commit == other.Commit }
			return other.Status == Completed && !slices.ContainsFunc(beside, sameCommit)
		}
		if len(beside) > 0 && slices.ContainsFunc(x.load("tasks_of", x.repo, t.Project), completedSince) {
			return
		}
		x.endAttempt(t.ID, Verdict{Outcome: Passed, Receipt: &receipt})
		x.Exec("score_actor", x.repo, t.Actor, 1.0)
		x.complete(t, branch, receipt)
	})
}

func (x tx) complete(t *Task, branch string, receipt referee.Receipt) {
	t.Status = Completed
	t.Branch = branch
	t.Base = receipt.Base
	t.Commit = receipt.Head
	t.Receipt = &receipt
	t.DraftReady = false
	t.Account.Passed = nil
	t.CompletedAt = Stamp{x.now}
}

// End ends the lease with no commit to review: the task becomes pending,
// failed, blocked or obsolete. An attempt still open counts as interrupted.
func (l *Lease) End(ctx context.Context, status Status, reason string) (Task, error) {
	return l.update(ctx, func(x tx, t *Task) {
		x.endRuns(t.ID, Verdict{Outcome: Interrupted, Detail: reason})
		t.Status, t.Reason = status, reason
		if status == Failed {
			t.CompletedAt = Stamp{x.now}
		}
	})
}

// SendBack ends the lease of a track whose verified work does not fit with the tracks that finished meanwhile.
func (l *Lease) SendBack(ctx context.Context, why Setback) (Task, error) {
	return l.update(ctx, func(x tx, t *Task) {
		x.endRuns(t.ID, Verdict{Outcome: Interrupted, Detail: why.Reason})
		x.sendBack(t, why)
	})
}

// HandOver ends the built-in fixer's lease, and leaves the task to an agent.
func (l *Lease) HandOver(ctx context.Context, reason string) (Task, error) {
	return l.update(ctx, func(_ tx, t *Task) {
		t.Status, t.Reason = Pending, reason
		t.Fixable = false
		t.Agent = ""
		t.Draft, t.DraftReady = "", false
	})
}
