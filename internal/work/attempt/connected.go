package attempt

import (
	"context"
	"errors"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/work/task"
)

// A Connected is an attempt by a connected agent: one that dojo did not start, and
// that calls for each step itself. Between the steps only its heartbeats keep the lease. It is
// for one goroutine at a time.
type Connected struct {
	// Task is the task as the latest step left it.
	Task task.Task
	// Prompt is the whole brief, and Dir the checkout.
	Prompt, Dir string
	// Unheard is for the caller to set when the latest verdict did not reach the agent.
	Unheard bool

	attempt  *Attempt
	recorder *task.Recorder
	// verdict is the latest receipt. It is about judged, for which the agent made claim.
	verdict *referee.Receipt
	judged  submission
	claim   agent.Claim
}

// Connect prepares a task for a connected agent. If that ends the lease, as it does when
// the findings are gone, the attempt is not [Connected.Active]. The caller closes it.
func (r *Runner) Connect(ctx context.Context, lease *task.Lease, examiners []agent.Adapter) (c *Connected, err error) {
	c = &Connected{Task: lease.Task, attempt: &Attempt{runner: r, lease: lease, task: lease.Task}}
	err = c.step(ctx, func(ctx context.Context) error {
		a, err := r.Prepare(ctx, lease)
		if err != nil {
			return err
		}
		c.attempt = a
		c.Dir = a.checkout.Path
		a.brief.Worktree = a.checkout.Path
		c.recordAccount("")
		var req agent.Request
		if err := errors.Join(a.brief.Write(&req), a.checkout.MarkAsWork()); err != nil {
			return err
		}
		c.Prompt = req.System + "\n" + req.Prompt
		if err := a.startExam(ctx, examiners); err != nil {
			return err
		}
		return c.begin(ctx)
	})
	return c, err
}

func (c *Connected) recordAccount(account string) agent.Account {
	said := agent.ReadAccount(c.attempt.checkout.Masker().Mask(account))
	c.attempt.recordAccount(said, agent.Result{Ending: agent.Finished}, "not confined (it came for the task itself)")
	return said
}

// Active reports whether the agent held the lease at its latest step.
func (c *Connected) Active() bool {
	return c.Task.Status.Leased() && c.Task.Lease == c.attempt.task.Lease
}

// step runs do under the lease, and updates Task.
func (c *Connected) step(ctx context.Context, do func(context.Context) error) error {
	t, err := c.attempt.runner.hold(ctx, c.attempt.lease, do)
	if t.ID != "" {
		c.Task = t
	}
	return err
}

// begin starts the next try, and the record of its turns.
func (c *Connected) begin(ctx context.Context) error {
	number, err := c.attempt.lease.Begin(ctx)
	if err == nil {
		c.recorder, err = c.attempt.lease.Record(ctx, number, c.Dir)
	}
	return errors.Join(err, c.attempt.lease.Beat(ctx))
}

// Look finds out whether the agent still has the lease, and does not prolong it.
func (c *Connected) Look(ctx context.Context) error {
	if !c.Active() {
		return nil
	}
	return c.step(ctx, func(ctx context.Context) error {
		_, err := c.attempt.lease.Allowance(ctx)
		return err
	})
}

// Beat keeps the lease, and records what the agent says it is doing.
func (c *Connected) Beat(ctx context.Context, doing string) error {
	if !c.Active() {
		return nil
	}
	return c.step(ctx, func(ctx context.Context) error {
		if err := c.attempt.lease.Beat(ctx); err != nil || doing == "" {
			return err
		}
		text := c.attempt.checkout.Masker().Mask(doing)
		return c.recorder.Add(ctx, agent.Turn{Kind: agent.ToolUse, Tool: "step", Text: text, Cwd: c.Dir})
	})
}

// Complete puts the checkout before the referee, with the agent's account of it. The agent stays active
// after a refusal while the task has retries, and once each if the change is unproven or fails its exam.
// The receipt is nil if the lease was lost, or if the task needs no change.
func (c *Connected) Complete(ctx context.Context, account string) (*referee.Receipt, error) {
	a := c.attempt
	if !c.Active() {
		return c.verdict, nil
	}
	earlier := c.verdict
	c.verdict = nil
	err := c.step(ctx, func(ctx context.Context) error {
		if err := a.lease.Beat(ctx); err != nil {
			return err
		}
		claim := c.recordAccount(account).Claim
		work, err := a.checkout.Collect(ctx)
		// The same files and claim get the earlier verdict, so a client that timed out and asks again spends no try.
		// But one that repeats a change which it knows to have passed stands by it.
		repeated := earlier != nil && submissionOf(work) == c.judged && claim == c.claim
		if err != nil || repeated && (c.Unheard || !earlier.Passed) {
			c.verdict = earlier
			return err
		}
		judged, err := a.Judge(ctx)
		c.judged, c.claim = submissionOf(work), claim
		if judged.Receipt != nil {
			c.verdict = new(judged.Receipt.Sealed())
		}
		if err != nil || judged.Completed {
			return a.fallBack(ctx, err)
		}
		return c.begin(ctx)
	})
	if c.Task.Status == task.Completed {
		c.verdict = c.Task.Receipt
	}
	return c.verdict, err
}

// Fail gives the task up. The reason goes to the person, and to the next agent.
// If a change had passed before it was sent back, the task is completed with that.
func (c *Connected) Fail(ctx context.Context, reason string) error {
	a := c.attempt
	reason = a.checkout.Masker().Mask(reason)
	return c.step(ctx, func(ctx context.Context) error {
		if err := a.giveUp(ctx, reason); err != nil {
			return err
		}
		return a.fallBack(ctx, stopf(task.Failed, "its agent gave up: %s", reason))
	})
}

// Close returns an unfinished task to the queue with the work so far, and gives up the checkout.
func (c *Connected) Close(ctx context.Context) (err error) {
	a := c.attempt
	ctx = context.WithoutCancel(ctx)
	saved := false
	if c.Active() && a.checkout != nil {
		err = c.step(ctx, func(ctx context.Context) error {
			if err := a.saveUnfinished(ctx); err != nil {
				return err
			}
			saved = true
			return stopf(task.Pending, "its agent left, and it goes on from where that one stopped")
		})
	}
	a.examination.stop()
	// A lease that ran out cannot save a draft, but recovery can.
	if !saved && a.checkout != nil && c.Task.Status == task.Pending {
		return errors.Join(err, a.checkout.Abandon())
	}
	return errors.Join(err, a.Close(ctx))
}
