package attempt

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/work/task"
)

// rule returns the rule that reported the task's findings, and the call to it. It is the zero rule for a task with none.
func (a *Attempt) rule() (check.Rule, check.Call) {
	call, _ := a.task.Spec.Reporter()
	rule, _ := a.runner.checks.Rule(call.Check)
	return rule, call
}

// measure finds out which findings of a batch an agent's work repairs, since it may repair only some.
func (a *Attempt) measure(ctx context.Context, tree string) error {
	r := a.runner
	rule, call := a.rule()
	if !rule.Batched || a.task.Agent == task.Builtin || a.task.Spec.IsQuestion() {
		return nil
	}
	a.progress = check.Repair{}
	// Commit first: the linter may take long, and an interruption must not lose finished work.
	if _, err := a.commit(context.WithoutCancel(ctx), tree, true); err != nil {
		return err
	}
	base, err := r.trees.Commit(ctx, a.base)
	if err != nil {
		return err
	}
	a.progress, err = r.checks.Measure(ctx, r.repo, r.trees, base, tree, call, a.task.Spec.Findings)
	return err
}

// part returns some of the task's findings under a title of their own.
func (a *Attempt) part(findings []check.Finding) task.Part {
	if a.task.Spec.Batch && len(findings) > 0 {
		rule, _ := a.rule()
		return task.Part{Title: rule.Title(findings), Findings: findings}
	}
	return task.Part{Title: a.task.Title, Findings: findings}
}

// delivered returns the task, narrowed to the findings that its latest work repairs.
func (a *Attempt) delivered() task.Task {
	t := a.task
	if len(a.progress.Fixed) > 0 {
		done := a.part(a.progress.Fixed)
		t.Title, t.Spec.Findings = done.Title, slices.Clone(done.Findings)
	}
	return t
}

// split records what a change that has passed repairs, and queues what it leaves.
func (a *Attempt) split(ctx context.Context) error {
	done, rest := a.part(a.progress.Fixed), a.part(a.progress.Left)
	if len(rest.Findings) > 0 {
		repaired := display.Count(len(done.Findings), "finding")
		a.report(Milestone, "it repairs %s, and leaves %d to a new task", repaired, len(rest.Findings))
	}
	return a.lease.Split(context.WithoutCancel(ctx), done, rest)
}
