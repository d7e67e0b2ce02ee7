package attempt

import (
	"cmp"
	"context"
	"strings"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/patch"
	"github.com/dojo/dojo/internal/sys/trace"
	"github.com/dojo/dojo/internal/work/task"
)

// Judge commits the checkout's files and puts the commit before the referee.
// If it passes, the task is completed. If not, the error is a [Stop] when no
// further try is due.
func (a *Attempt) Judge(ctx context.Context) (referee.Receipt, error) {
	// Finished work is saved even if the person has just interrupted.
	tree, err := a.checkout.Snapshot(context.WithoutCancel(ctx))
	if err != nil {
		return referee.Receipt{}, err
	}
	receipt, err := a.submit(ctx, tree)
	if err != nil || receipt.Passed {
		return receipt, err
	}

	objection := receipt.Objection()
	a.brief.Feedback = receipt.Feedback()
	if a.last != nil && a.last.Ending != agent.Finished {
		objection += " (" + a.last.Detail + ")"
		a.brief.Feedback += "\n\nThe run did not finish: " + a.last.Detail
	}
	left, err := a.lease.Allowance(ctx)
	if err != nil {
		return receipt, err
	}
	// Work cut short by a budget that other tasks share is not this task's failure.
	if a.last != nil && a.last.Ending == agent.OverBudget && left.ShareSpent && !left.BudgetSpent {
		if err := a.lease.Conclude(ctx, task.Verdict{Outcome: task.Interrupted, Detail: a.last.Detail}); err != nil {
			return receipt, err
		}
		return receipt, outOfBudget(left)
	}
	if err := a.lease.Conclude(ctx, task.Verdict{Outcome: task.Refused, Detail: objection, Receipt: &receipt}); err != nil {
		return receipt, err
	}
	a.task.Attempts++
	a.report(Milestone, "refused by %s", objection)
	repeated := tree == a.refusedTree
	a.refusedTree = tree
	switch {
	case left.BudgetSpent:
		return receipt, stopf(task.Failed, "its budget is spent. %s", objection)
	case left.Refusals >= a.runner.config.Work.Retries:
		return receipt, stopf(task.Failed, "its retries are spent. %s", objection)
	case repeated:
		return receipt, stopf(task.Failed, "the agent repeated the same change. %s", objection)
	}
	return receipt, nil
}

// submit has a tree judged, and completes the task if it passes.
func (a *Attempt) submit(ctx context.Context, tree string) (referee.Receipt, error) {
	r := a.runner
	commit, err := a.commit(context.WithoutCancel(ctx), tree, true)
	if err != nil {
		return referee.Receipt{}, err
	}
	a.report(Step, "before the referee")
	receipt, err := r.referee.Judge(ctx, a.base, commit, a.task.Spec.Options())
	if err != nil {
		return receipt, err
	}
	if err := a.annotate(ctx, &receipt); err != nil {
		return receipt, err
	}
	reason := cmp.Or(receipt.Objection(), "no gate failed")
	trace.Event(ctx, trace.ActivityProgress, trace.Attrs{Task: a.task.ID, Mode: "referee", Reason: reason})
	switch {
	case !receipt.Passed:
		return receipt, nil
	case a.task.Project != "":
		return a.combine(ctx, receipt)
	case len(a.rest) > 0:
		if err := a.lease.Split(context.WithoutCancel(ctx), a.task.Spec.Findings, a.rest); err != nil {
			return receipt, err
		}
	}
	return receipt, a.complete(ctx, receipt)
}

// annotate adds to a receipt what the referee cannot know: how the work was done.
func (a *Attempt) annotate(ctx context.Context, receipt *referee.Receipt) error {
	receipt.Warnings = append(receipt.Warnings, a.warnings...)
	if a.last == nil {
		return nil
	}
	receipt.Confinement = strings.TrimSuffix("agent: "+a.last.Confinement+"; "+receipt.Confinement, "; ")
	if a.last.Ending != agent.Finished {
		receipt.Warnings = append(receipt.Warnings, "the agent did not finish in good order: "+a.last.Detail)
		if len(a.task.Spec.Findings) == 0 && a.task.Spec.Acceptance == "" {
			receipt.Doubt = "its agent did not finish, and no acceptance command shows that the work is whole"
		}
	}
	leaks, err := a.addsSecret(ctx, receipt.Base, receipt.Head)
	if leaks {
		receipt.Doubt = "it holds the value of a secret from your environment or from verify.copy"
		receipt.Warnings = append(receipt.Warnings, receipt.Doubt)
	}
	return err
}

// addsSecret reports whether a change adds a line with a secret in it, or writes to a file with one in its name.
func (a *Attempt) addsSecret(ctx context.Context, base, head string) (bool, error) {
	text, err := a.runner.repo.Patch(ctx, base, head)
	if err != nil {
		return false, err
	}
	files, err := patch.Parse(text)
	if err != nil {
		return false, err
	}
	masker := a.checkout.Masker()
	secret := func(text string) bool { return masker.Mask(text) != text }
	for _, file := range files {
		if !file.Deleted && len(file.Lines) > 0 && secret(file.Path) {
			return true, nil
		}
		for _, line := range file.Lines {
			if line.Kind == patch.Added && secret(line.Text()) {
				return true, nil
			}
		}
	}
	return false, nil
}

// commit makes the task's one commit from a tree.
func (a *Attempt) commit(ctx context.Context, tree string, ready bool) (string, error) {
	repo := a.runner.repo
	subjects, err := repo.List(ctx, "log", "-z", "-20", "--no-merges", "--format=%s", a.base, "--")
	if err != nil {
		return "", err
	}
	commit, err := repo.Commit(ctx, tree, a.base, message(a.task, subjects))
	if err != nil {
		return "", err
	}
	return commit, a.saveDraft(ctx, commit, ready)
}

// saveDraft records a commit first and gives it a ref second, since git and the database cannot share a transaction.
func (a *Attempt) saveDraft(ctx context.Context, commit string, ready bool) error {
	if err := a.lease.SaveDraft(ctx, commit, ready); err != nil {
		return err
	}
	_, err := a.runner.repo.Run(ctx, "update-ref", a.task.Ref(task.DraftPrefix), commit)
	return err
}
