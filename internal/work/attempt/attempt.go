// Package attempt carries one leased task to its end. Prepare, Run and Judge
// are the steps of one try, and each can be called alone; Do repeats them
// while the task has retries and budget.
package attempt

import (
	"context"
	"fmt"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/work/task"
)

// A Stop ends a lease with no commit to review. It is a normal way for a task to end, not an error in dojo.
type Stop struct {
	Status task.Status
	Reason string
}

func (s *Stop) Error() string { return fmt.Sprintf("the task is %s: %s", s.Status, s.Reason) }

func stopf(status task.Status, format string, args ...any) error {
	return &Stop{status, fmt.Sprintf(format, args...)}
}

// An Attempt holds the checkout and the state that a task's tries share under one lease.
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
	a.runner.report(Event{kind, a.task, fmt.Sprintf(format, args...)})
}

// Close removes the checkout.
func (a *Attempt) Close(ctx context.Context) error {
	if a.checkout == nil {
		return nil
	}
	return a.checkout.Remove(ctx)
}
