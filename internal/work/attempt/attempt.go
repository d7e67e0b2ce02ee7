// Package attempt carries one leased task to its end. Prepare, Run and Judge
// are the steps of one try, and each can be called alone; Do repeats them
// while the task has retries and budget.
package attempt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/trust"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/trace"
	"github.com/dojo/dojo/internal/work/task"
)

// A Runner makes attempts in one repository. It is safe for concurrent use.
type Runner struct {
	*referee.Referee
	Store      *task.Store
	Workspaces *workspace.Manager
	Trust      trust.Store
	// Pinned, if set, is where work starts in place of HEAD.
	Pinned *Origin
	// Publish puts each verified branch on the remote in place of this clone.
	Publish bool
	// Lessons returns what the repository's retrospectives have taught.
	Lessons func() (string, error)
	// Tools, if set, serves dojo's tools to the agent of a task until stop is called.
	Tools func(ctx context.Context, taskID string) (tools agent.Tools, stop func(), err error)
	// Report is told what happens, from many goroutines.
	Report func(Event)
}

// An EventKind says how much an event matters.
type EventKind int

const (
	// Step is what a task is doing now, and is outdated by the next event.
	Step EventKind = iota
	// Milestone is worth a line in a log.
	Milestone
	// Warning needs the person's attention.
	Warning
	// Ended carries the task as its lease left it.
	Ended
)

// An Event is news of a task, or of the run as a whole if the task has no ID.
type Event struct {
	Kind EventKind
	Task task.Task
	Text string
}

// A Stop ends a lease with no commit to review. It is an outcome, not a failure of dojo's.
type Stop struct {
	Status task.Status
	Reason string
}

func (s *Stop) Error() string { return fmt.Sprintf("the task is %s: %s", s.Status, s.Reason) }

func stopf(status task.Status, format string, args ...any) error {
	return &Stop{status, fmt.Sprintf(format, args...)}
}

// An Attempt is a task's place of work, from one try to the next under one lease.
type Attempt struct {
	runner *Runner
	lease  *task.Lease
	task   task.Task
	// base is the commit that the work starts from.
	base string
	// checkout is nil for a built-in fix.
	checkout *workspace.Checkout
	brief    agent.Brief

	// rest are the findings that a fix command has left.
	rest []check.Finding

	last        *agent.Result
	refusedTree string
	warnings    []string
}

func (a *Attempt) report(kind EventKind, format string, args ...any) {
	a.runner.Report(Event{kind, a.task, fmt.Sprintf(format, args...)})
}

// Close removes the checkout.
func (a *Attempt) Close(ctx context.Context) error {
	if a.checkout == nil {
		return nil
	}
	return a.checkout.Remove(ctx)
}

// Do works on the task until its lease ends, with the built-in fixer if the
// lease is the fixer's and else with the agent. It returns the task as it then
// stands. An error is one that other tasks would meet too.
func (r *Runner) Do(ctx context.Context, lease *task.Lease, adapter agent.Adapter) (task.Task, error) {
	ctx, finish := trace.Activity(ctx, trace.Attrs{Agent: cmp.Or(lease.Task.Actor, task.Builtin), Task: lease.Task.ID, Mode: lease.Task.Posture})
	t, err := r.hold(ctx, lease, func(ctx context.Context) error { return r.do(ctx, lease, adapter) })
	finish(strings.TrimSuffix(string(t.Status)+": "+t.Reason, ": "), err)
	return t, err
}

// hold keeps the lease alive during some work. If that returns an error, it ends the lease accordingly.
func (r *Runner) hold(ctx context.Context, lease *task.Lease, work func(context.Context) error) (task.Task, error) {
	kept, stop := lease.Keep(ctx)
	err := work(kept)
	if errors.Is(err, errSentBack) {
		err = nil
	}
	ending, stopped := errors.AsType[*Stop](err)
	if err != nil && !stopped && kept.Err() != nil {
		err = context.Cause(kept)
	}
	stop()

	finishing := context.WithoutCancel(ctx)
	switch {
	case err == nil || errors.Is(err, task.ErrLeaseLost):
	case stopped:
		_, err = lease.End(finishing, ending.Status, ending.Reason)
	case ctx.Err() != nil:
		_, err = lease.End(finishing, task.Pending, "it was interrupted, and goes on from where it stopped")
	default:
		if _, endErr := lease.End(finishing, task.Pending, err.Error()); !errors.Is(endErr, task.ErrLeaseLost) {
			err = errors.Join(err, endErr)
		}
	}
	if errors.Is(err, task.ErrLeaseLost) {
		r.Report(Event{Warning, lease.Task, "it was cancelled or given to another process, so this one's work on it is dropped"})
		err = nil
	}
	t, getErr := r.Store.Get(finishing, lease.Task.ID)
	return t, errors.Join(err, getErr)
}

func (r *Runner) do(ctx context.Context, lease *task.Lease, adapter agent.Adapter) error {
	a, err := r.Prepare(ctx, lease)
	if err != nil {
		return err
	}
	defer func() {
		if err := a.Close(ctx); err != nil {
			a.report(Warning, "%v", err)
		}
	}()
	if a.checkout == nil {
		return a.fix(ctx)
	}
	// A draft that was finished but never judged costs nothing to judge again.
	for ready := a.task.DraftReady && a.brief.Resumed; ; ready = false {
		if ready {
			a.report(Milestone, "judging the commit that an earlier run left")
			_, err = lease.Begin(ctx)
		} else {
			err = a.Run(ctx, adapter)
		}
		if err != nil {
			return err
		}
		if receipt, err := a.Judge(ctx); err != nil || receipt.Passed {
			return err
		}
	}
}
