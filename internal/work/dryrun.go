package work

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/work/task"
)

// DryRun lists what a run would start with, and stores nothing. A task that does not exist yet has no id.
func (q *Queue) DryRun(ctx context.Context, checks *check.Set, opts Options) (Result, error) {
	if _, err := q.repo.Head(ctx); err != nil {
		return Result{}, err
	}
	selected, _, err := newSelection(ctx, q.store, checks, opts)
	if err != nil {
		return Result{}, err
	}
	f := &feed{queue: q, checks: checks, selection: selected, dryRun: true}
	queued, err := f.refill(ctx)
	if err != nil {
		return Result{}, err
	}
	tasks, err := selected.pending(ctx, q.store)
	if err != nil {
		return Result{}, err
	}

	tasks = slices.DeleteFunc(tasks, func(t task.Task) bool { return task.Contains(queued.Obsolete, t.ID) })
	for _, t := range queued.Created {
		t.ID, t.DependsOn, t.Reason = "", []string{}, ""
		tasks = append(tasks, t)
	}
	prioritize(tasks)
	if opts.Max > 0 {
		tasks = tasks[:min(len(tasks), opts.Max)]
	}
	for i, t := range tasks {
		if t.Fixable {
			tasks[i].Agent = task.Builtin
		}
	}

	result := f.result()
	result.Tasks = tasks
	result.Skipped = append(result.Skipped, checks.Skipped()...)
	err = q.hintAtImported(ctx, &result)
	return result, err
}
