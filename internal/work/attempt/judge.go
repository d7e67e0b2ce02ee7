package attempt

import (
	"cmp"
	"context"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/trace"
	"github.com/dojo/dojo/internal/work/task"
)

// A Judgement is what came of one try.
type Judgement struct {
	// Receipt is nil if there was nothing to judge.
	Receipt *referee.Receipt
	// Completed means that the task is now completed. Otherwise another try is due, unless there is an error.
	Completed bool
}

// Judge commits the checkout's files and puts the commit before the referee. If it passes, the task is
// completed, or sent back for its proof or its exam. The error is a [Stop] when the task ends in another way.
func (a *Attempt) Judge(ctx context.Context) (Judgement, error) {
	work, err := a.collect(ctx)
	if err != nil {
		return Judgement{}, err
	}
	if err := a.endIfNeedless(ctx, work.Tree); err != nil {
		return Judgement{}, err
	}
	receipt, err := a.receiptFor(ctx, work.Tree)
	if err != nil {
		return Judgement{}, err
	}
	left, err := a.lease.Allowance(ctx)
	if err != nil {
		return Judgement{}, err
	}
	if wantsSecondTry(receipt, left) {
		// What has been asked for once is not asked for again, so the rest of an exam stays hidden.
		if left.ShownExam {
			receipt.Shown = ""
		}
		if left.AskedForProof {
			receipt.Advice = ""
		}
		return Judgement{Receipt: &receipt}, a.askAgain(ctx, receipt)
	}
	if receipt.Passed {
		receipt, err = a.deliver(ctx, receipt)
		if err != nil || receipt.Passed {
			return Judgement{Receipt: &receipt, Completed: err == nil}, err
		}
	}
	return Judgement{Receipt: &receipt}, a.recordRefusal(ctx, submissionOf(work), receipt, left)
}

// collect stores the checkout's files. Finished work is saved even if the person has just interrupted.
func (a *Attempt) collect(ctx context.Context) (workspace.Work, error) {
	ctx = context.WithoutCancel(ctx)
	work, err := a.checkout.Collect(ctx)
	if err != nil {
		return work, err
	}
	return work, a.noteLeftOut(ctx, work)
}

// endIfNeedless takes the agent's word that there is nothing to do, if it has changed nothing and dojo has seen nothing fail.
func (a *Attempt) endIfNeedless(ctx context.Context, tree string) error {
	hasDefect := len(a.task.Spec.Findings) > 0
	if a.task.Spec.IsGap() {
		// The finding is a fix that lacks a test, and many a fix has no effect that a test could see.
		hasDefect = false
		a.needless = cmp.Or(a.needless, a.task.Account.Untestable)
	}
	sawFailure := hasDefect || a.brief.AcceptanceOutput != ""
	if a.needless == "" || sawFailure || !a.task.Account.LeftOut.IsZero() {
		return nil
	}
	unchanged, err := a.runner.repo.Tree(ctx, a.base)
	if err != nil || tree != unchanged {
		return err
	}
	// The agent undid a change that had passed, after it saw the exam. As a blocked task, this gets that change back: see fallBack.
	if passed := a.task.Account.Passed; passed != nil && passed.Account.SawExam {
		if err := a.giveUp(ctx, a.needless); err != nil {
			return err
		}
		return stopf(task.Blocked, "it undid its change: %s", a.needless)
	}
	if _, err := a.commit(ctx, tree, false); err != nil {
		return err
	}
	if err := a.lease.Conclude(ctx, task.Verdict{Outcome: task.Needless, Detail: a.needless}); err != nil {
		return err
	}
	return stopf(task.Obsolete, "%s", a.needless)
}

// recordRefusal records a refusal, and returns a [Stop] if no further try is due.
func (a *Attempt) recordRefusal(ctx context.Context, work submission, receipt referee.Receipt, left task.Allowance) error {
	objection := receipt.Objection()
	addFeedback(&a.brief, receipt)
	if unfinished := a.task.Account.Unfinished; unfinished != "" {
		objection += " (" + unfinished + ")"
		a.brief.Feedback += "\n\nThe run did not finish: " + unfinished
	}
	// Work cut short by a budget that other tasks share is not this task's failure.
	cutShort := a.last != nil && a.last.Ending == agent.OverBudget
	if cutShort && left.ShareSpent && !left.BudgetSpent {
		if err := a.lease.Conclude(ctx, task.Verdict{Outcome: task.Interrupted, Detail: a.last.Detail}); err != nil {
			return err
		}
		return outOfBudget(left)
	}
	if err := a.lease.Conclude(ctx, task.Verdict{Outcome: task.Refused, Detail: objection, Receipt: &receipt}); err != nil {
		return err
	}
	a.task.Attempts++
	a.report(Milestone, "refused by %s", objection)
	repeated := work == a.refused
	a.refused = work
	switch {
	case left.BudgetSpent:
		return stopf(task.Failed, "its budget is spent. %s", objection)
	case left.Refusals >= a.runner.config.Work.Retries:
		return stopf(task.Failed, "its retries are spent. %s", objection)
	case repeated:
		return stopf(task.Failed, "the agent repeated the same change. %s", objection)
	}
	return nil
}

// submit has a tree judged, and completes the task if it passes.
func (a *Attempt) submit(ctx context.Context, tree string) (referee.Receipt, error) {
	receipt, err := a.receiptFor(ctx, tree)
	if err != nil || !receipt.Passed {
		return receipt, err
	}
	return a.deliver(ctx, receipt)
}

// receiptFor commits a tree, and returns the referee's receipt for it.
func (a *Attempt) receiptFor(ctx context.Context, tree string) (referee.Receipt, error) {
	if err := a.measure(ctx, tree); err != nil {
		return referee.Receipt{}, err
	}
	commit, err := a.commit(context.WithoutCancel(ctx), tree, true)
	if err != nil {
		return referee.Receipt{}, err
	}
	opts := a.task.Options()
	if opts.Exam, err = a.awaitExam(ctx); err != nil {
		return referee.Receipt{}, err
	}
	a.report(Step, "before the referee")
	receipt, err := a.runner.referee.Judge(ctx, a.base, commit, opts)
	if err == nil {
		reason := cmp.Or(receipt.Objection(), "no gate failed")
		trace.Event(ctx, trace.ActivityProgress, trace.Attrs{Task: a.task.ID, Mode: "referee", Reason: reason})
	}
	return receipt, err
}

// deliver completes the task with a change that has passed. A track may yet be refused beside the others of its project.
func (a *Attempt) deliver(ctx context.Context, receipt referee.Receipt) (referee.Receipt, error) {
	switch {
	case a.task.Project != "":
		return a.combine(ctx, receipt)
	case len(a.progress.Fixed) > 0:
		if err := a.split(ctx); err != nil {
			return receipt, err
		}
	}
	return receipt, a.complete(ctx, receipt)
}
