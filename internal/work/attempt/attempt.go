// Package attempt carries one leased task to its end. Prepare, Run and Judge
// are the steps of one try, and each can be called alone; Do repeats them
// while the task has retries and budget.
package attempt

import (
	"cmp"
	"context"
	"fmt"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/work/task"
)

// A Stop ends a lease with no commit to review. It is a normal way for a task to end, not an error in dojo.
// Never join it to another error: [Runner.hold] would see only the Stop.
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

	// progress says which findings the latest work repairs, where it may be only some.
	progress check.Repair

	// last is the result of the agent's latest run.
	last *agent.Result
	// needless is the agent's reason, in its last run, that the task needs no change.
	needless string
	// refused is the work that was last refused.
	refused submission
	// unsaved means that the checkout may hold work that no draft has.
	unsaved bool
	// examination is nil if the task has no exam, and is to get none.
	examination *examination
}

// recordAccount records the agent's last message. If that is only a claim, the earlier summary is kept.
func (a *Attempt) recordAccount(said agent.Account, result agent.Result, confinement string) {
	a.last, a.needless = &result, said.ReasonFor(agent.NothingToDo)
	account := &a.task.Account
	if a.task.HasOpenProposal() && said.Text != "" {
		said.Text = underSubjectOf(account.Summary, said.Text)
	}
	account.Summary = cmp.Or(said.Text, account.Summary)
	account.Author = referee.Author{
		Dispute:     display.OneLine(said.ReasonFor(agent.Dispute)),
		Untestable:  display.OneLine(said.ReasonFor(agent.Untestable)),
		Confinement: confinement,
		Warnings:    account.Warnings,
		LeftOut:     account.LeftOut,
		SawExam:     account.SawExam || a.brief.Exam != "",
	}
	if result.Ending != agent.Finished {
		account.Unfinished = cmp.Or(result.Detail, string(result.Ending))
	}
}

func (a *Attempt) report(kind EventKind, format string, args ...any) {
	a.runner.report(Event{kind, a.task, fmt.Sprintf(format, args...)})
}

// Close stops an examiner, and removes the checkout or, if its work has not been stored, leaves it to recovery.
func (a *Attempt) Close(ctx context.Context) error {
	a.examination.stop()
	if a.checkout == nil {
		return nil
	}
	if a.unsaved {
		return a.checkout.Abandon()
	}
	return a.checkout.Remove(ctx)
}
