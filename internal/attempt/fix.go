package attempt

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/git"
	"github.com/dojo/dojo/internal/task"
)

// fix makes the built-in repairs. It edits the blob itself, so no checkout
// filter can touch line endings or any other byte. The result faces the same
// gates as an agent's, and what does not pass is left for one.
func (a *Attempt) fix(ctx context.Context) error {
	r := a.runner
	if slices.ContainsFunc(a.task.Spec.Findings, func(f check.Finding) bool { return f.Fix == nil }) {
		_, err := a.lease.HandOver(ctx, "the built-in fix can no longer be proven, so it needs an agent")
		return err
	}
	base, err := r.Trees.Commit(ctx, a.base)
	if err != nil {
		return err
	}
	content, err := base.Read(ctx, a.task.Path)
	if err != nil {
		return err
	}
	if content, err = check.Apply(content, a.task.Spec.Findings); err != nil {
		return err
	}
	file, _ := base.Lookup(a.task.Path)
	if file.Object, err = r.Repo.WriteBlob(ctx, content); err != nil {
		return err
	}
	tree, err := r.Repo.EditTree(ctx, a.base, []git.Entry{file})
	if err != nil {
		return err
	}

	if _, err := a.lease.Begin(ctx); err != nil {
		return err
	}
	receipt, err := a.submit(ctx, tree)
	if err != nil || receipt.Passed {
		return err
	}
	if err := a.lease.Conclude(ctx, task.Verdict{Outcome: task.Refused, Detail: receipt.Objection(), Receipt: &receipt}); err != nil {
		return err
	}
	_, err = a.lease.HandOver(ctx, "the built-in fix was refused, so it needs an agent. "+receipt.Objection())
	return err
}
