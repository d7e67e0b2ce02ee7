package attempt

import (
	"cmp"
	"context"
	"errors"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/work/task"
)

// wantsSecondTry reports whether a change that has passed is to go back to its agent.
// That happens once for its proof, and once with a test of the exam.
func wantsSecondTry(receipt referee.Receipt, left task.Allowance) bool {
	forProof := receipt.Advice != "" && !left.AskedForProof
	forExam := receipt.Shown != "" && !left.ShownExam
	return receipt.Passed && (forProof || forExam) && outOfBudget(left) == nil
}

// askAgain sends back a change that has passed, and keeps it in case nothing better comes. That spends no retry.
func (a *Attempt) askAgain(ctx context.Context, receipt referee.Receipt) error {
	passed := &task.PassedChange{Commit: receipt.Head, Account: a.task.Account}
	passed.Account.Passed = nil
	passed.Account.SawExam = passed.Account.SawExam || receipt.Shown != ""
	a.task.Account.Passed = passed
	if err := a.saveDraft(ctx, receipt.Head, true); err != nil {
		return err
	}

	addFeedback(&a.brief, receipt)
	a.task.Attempts++
	verdict := task.Verdict{Outcome: task.FailedExam, Detail: receipt.Exam().Detail, Receipt: &receipt}
	if receipt.Advice != "" {
		verdict.Outcome, verdict.Detail = task.Unproven, receipt.Proof
		a.report(Milestone, "unproven, so it is sent back once. %s", receipt.Proof)
	}
	if receipt.Shown != "" {
		a.report(Milestone, "it fails the exam, so it is sent back once with one test: %s", receipt.Exam().Detail)
	}
	return a.lease.Conclude(ctx, verdict)
}

// fallBack is given the error that ends an attempt. If that fails or blocks the task, and an earlier change
// had passed before it was sent back, fallBack completes the task with that change. Otherwise it returns the error.
func (a *Attempt) fallBack(ctx context.Context, ending error) error {
	stop, stopped := errors.AsType[*Stop](ending)
	passed := a.task.Account.Passed
	unsuccessful := stopped && (stop.Status == task.Failed || stop.Status == task.Blocked)
	if !unsuccessful || passed == nil {
		return ending
	}
	tree, err := a.treeOnBase(ctx, passed.Commit)
	if err != nil || tree == "" {
		return cmp.Or(err, ending)
	}
	warnings := a.task.Account.Warnings
	a.task.Account = passed.Account
	a.task.Account.Warnings, a.task.Account.Setback = warnings, stop.Reason
	if _, err := a.lease.Begin(ctx); err != nil {
		return err
	}
	a.report(Milestone, "going back to the change that had passed")
	receipt, err := a.submit(ctx, tree)
	if err == nil && !receipt.Passed {
		return ending
	}
	return err
}

// treeOnBase returns the base with a commit's change, or "" if that stayed on another machine or no longer applies.
func (a *Attempt) treeOnBase(ctx context.Context, commit string) (string, error) {
	repo := a.runner.repo
	if found, err := repo.Resolve(ctx, commit); found == "" {
		return "", err
	}
	replayed, err := repo.Replay(ctx, commit, a.base)
	if git.IsConflict(err) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	return repo.Tree(ctx, replayed)
}
