package attempt

import (
	"context"
	"errors"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/work/task"
)

// A Guest is an attempt by an agent that dojo did not start, which calls for
// each step itself. Between the steps only its heartbeats keep the lease. It is
// for one goroutine at a time.
type Guest struct {
	// Task is the task as the latest step left it.
	Task task.Task
	// Prompt is the whole brief, and Dir the checkout.
	Prompt, Dir string

	attempt  *Attempt
	recorder *task.Recorder
	// verdict is the latest, which stands for as long as the files do not change.
	verdict *referee.Receipt
}

// Admit prepares a task for a guest. If that ends the lease, as it does when
// the findings are gone, the guest is not [Guest.Active]. The caller closes it.
func (r *Runner) Admit(ctx context.Context, lease *task.Lease) (g *Guest, err error) {
	g = &Guest{Task: lease.Task, attempt: &Attempt{runner: r, lease: lease, task: lease.Task}}
	err = g.step(ctx, func(ctx context.Context) error {
		a, err := r.Prepare(ctx, lease)
		if err != nil {
			return err
		}
		g.attempt, g.Dir, a.brief.Guest = a, a.checkout.Path, a.checkout.Path
		a.last = &agent.Result{Ending: agent.Finished, Confinement: "not confined (it came for the task itself)"}
		var req agent.Request
		if err := errors.Join(a.brief.Write(&req), a.checkout.Insure()); err != nil {
			return err
		}
		g.Prompt = req.System + "\n" + req.Prompt
		return g.begin(ctx)
	})
	return g, err
}

// Active reports whether the guest held the lease at its latest step.
func (g *Guest) Active() bool {
	return g.Task.Status.Leased() && g.Task.Lease == g.attempt.task.Lease
}

func (g *Guest) step(ctx context.Context, do func(context.Context) error) error {
	t, err := g.attempt.runner.hold(ctx, g.attempt.lease, do)
	if t.ID != "" {
		g.Task = t
	}
	return err
}

func (g *Guest) begin(ctx context.Context) error {
	number, err := g.attempt.lease.Begin(ctx)
	if err == nil {
		g.recorder, err = g.attempt.lease.Record(ctx, number, g.Dir)
	}
	return errors.Join(err, g.attempt.lease.Beat(ctx))
}

// Look finds out whether the guest still has the lease, and does not prolong it.
func (g *Guest) Look(ctx context.Context) error {
	if !g.Active() {
		return nil
	}
	return g.step(ctx, func(ctx context.Context) error {
		_, err := g.attempt.lease.Allowance(ctx)
		return err
	})
}

// Beat keeps the lease, and records what the guest says it is doing.
func (g *Guest) Beat(ctx context.Context, doing string) error {
	if !g.Active() {
		return nil
	}
	return g.step(ctx, func(ctx context.Context) error {
		if err := g.attempt.lease.Beat(ctx); err != nil || doing == "" {
			return err
		}
		return g.recorder.Add(ctx, agent.Turn{Kind: agent.ToolUse, Tool: "step", Text: g.attempt.checkout.Masker().Mask(doing), Cwd: g.Dir})
	})
}

// Complete puts the checkout before the referee. After a refusal the guest
// stays active while the task has retries. The receipt is nil if the lease was lost.
func (g *Guest) Complete(ctx context.Context) (*referee.Receipt, error) {
	a := g.attempt
	if !g.Active() {
		return g.verdict, nil
	}
	earlier := g.verdict
	g.verdict = nil
	err := g.step(ctx, func(ctx context.Context) error {
		if err := a.lease.Beat(ctx); err != nil {
			return err
		}
		// A client that gave up waiting for the verdict asks again, which is no second try.
		if tree, err := a.checkout.Snapshot(ctx); err != nil || tree == a.refusedTree {
			g.verdict = earlier
			return err
		}
		receipt, err := a.Judge(ctx)
		if receipt.Gates != nil {
			g.verdict = &receipt
		}
		if err != nil || receipt.Passed {
			return err
		}
		return g.begin(ctx)
	})
	return g.verdict, err
}

// Fail gives the task up. The reason goes to the person, and to the next agent.
func (g *Guest) Fail(ctx context.Context, reason string) error {
	a := g.attempt
	reason = a.checkout.Masker().Mask(reason)
	return g.step(ctx, func(ctx context.Context) error {
		if err := errors.Join(a.shelve(ctx), a.lease.Conclude(ctx, task.Verdict{Outcome: task.GaveUp, Detail: reason})); err != nil {
			return err
		}
		return stopf(task.Failed, "its agent gave up: %s", reason)
	})
}

// Close returns an unfinished task to the queue with the work so far, and gives up the checkout.
func (g *Guest) Close(ctx context.Context) (err error) {
	a := g.attempt
	ctx = context.WithoutCancel(ctx)
	saved := false
	if g.Active() && a.checkout != nil {
		err = g.step(ctx, func(ctx context.Context) error {
			if err := a.shelve(ctx); err != nil {
				return err
			}
			saved = true
			return stopf(task.Pending, "its agent left, and it goes on from where that one stopped")
		})
	}
	// A lease that ran out cannot save a draft, but recovery can.
	if !saved && a.checkout != nil && g.Task.Status == task.Pending {
		return errors.Join(err, a.checkout.Abandon())
	}
	return errors.Join(err, a.Close(ctx))
}
