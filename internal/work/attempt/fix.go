package attempt

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/work/task"
)

// fix makes the repairs that need no agent: a rule's own, or a check's fix
// command. They face the same gates as an agent's, and what does not pass is left for one.
func (a *Attempt) fix(ctx context.Context) error {
	repair := a.editBlob
	if a.task.Spec.Call != nil {
		repair = a.runFixCommand
	}
	tree, whyNot, err := "", "it can no longer be proven", error(nil)
	if !slices.ContainsFunc(a.task.Spec.Findings, func(f check.Finding) bool { return f.Fix == nil }) {
		tree, whyNot, err = repair(ctx)
	}
	if err != nil {
		return err
	}
	if tree != "" {
		if _, err := a.lease.Begin(ctx); err != nil {
			return err
		}
		receipt, err := a.submit(ctx, tree)
		if err != nil || receipt.Passed {
			return err
		}
		whyNot = "it was refused by " + receipt.Objection()
		if err := a.lease.Conclude(ctx, task.Verdict{Outcome: task.Refused, Detail: receipt.Objection(), Receipt: &receipt}); err != nil {
			return err
		}
	}
	_, err = a.lease.HandOver(ctx, "it needs an agent, as the automatic fix does not serve: "+whyNot)
	return err
}

// editBlob applies a rule's edits to the blob itself, so no checkout filter can touch line endings or any other byte.
func (a *Attempt) editBlob(ctx context.Context) (tree, whyNot string, err error) {
	r := a.runner
	base, err := r.Trees.Commit(ctx, a.base)
	if err != nil {
		return "", "", err
	}
	content, err := base.Read(ctx, a.task.Path)
	if err != nil {
		return "", "", err
	}
	if content, err = check.Apply(content, a.task.Spec.Findings); err != nil {
		return "", "", err
	}
	file, _ := base.Lookup(a.task.Path)
	if file.Object, err = r.Repo.WriteBlob(ctx, content); err != nil {
		return "", "", err
	}
	tree, err = r.Repo.EditTree(ctx, a.base, []git.Entry{file})
	return tree, "", err
}

// runFixCommand runs the check's fix, and then the check, to see which findings it has repaired.
func (a *Attempt) runFixCommand(ctx context.Context) (tree, whyNot string, err error) {
	r := a.runner
	a.report(Step, "running the fix command")
	if tree, whyNot, err = r.Capabilities.Fix(ctx, a.base, *a.task.Spec.Call, a.task.Path); tree == "" {
		return "", whyNot, err
	}
	trial, err := r.Repo.AsDojo().Commit(ctx, tree, a.base, "The result of a fix command")
	if err != nil {
		return "", "", err
	}
	fixed, err := r.Trees.Commit(ctx, trial)
	if err != nil {
		return "", "", err
	}
	after, err := a.scan(ctx, fixed)
	if err != nil {
		return "", "", err
	}
	var repaired []check.Finding
	for _, f := range a.task.Spec.Findings {
		if !slices.ContainsFunc(after.Findings, func(still check.Finding) bool { return still.ID == f.ID }) {
			repaired = append(repaired, f)
		} else {
			f.Fix = nil
			a.rest = append(a.rest, f)
		}
	}
	if len(repaired) == 0 {
		return "", "it repairs none of the findings", nil
	}
	a.task.Spec.Findings = repaired
	return tree, "", nil
}
