package work

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/task"
)

// A feed keeps the queue supplied with the selected findings of one commit after another.
type feed struct {
	queue     *Queue
	checks    *check.Set
	selection selection
	// pinned, if set, is the commit to check in place of HEAD.
	pinned *attempt.Origin
	// dryRun works out what would be queued, and stores nothing.
	dryRun bool

	// scan is the latest. Its Tree is nil before the first.
	scan check.Scan
	// latest is what came of the latest offer to the queue.
	latest task.Queued
	// ahead are the tasks whose findings are only in a commit that is newer than the scan's.
	ahead []task.Task
}

// refill offers the selected findings to the queue, and returns what that changed.
func (f *feed) refill(ctx context.Context) (task.Queued, error) {
	// A pinned commit still has the findings that were fixed meanwhile, so only those that were held are offered again.
	onlyHeld := f.pinned != nil && f.scan.Tree != nil
	if len(f.selection.ids) > 0 || onlyHeld && len(f.latest.Waiting) == 0 {
		return task.Queued{}, nil
	}
	origin, err := f.origin(ctx)
	if err != nil {
		return task.Queued{}, err
	}
	if err := f.check(ctx, origin.Commit); err != nil {
		return task.Queued{}, err
	}
	wanted := f.latest.Waiting
	if !onlyHeld {
		wanted = f.wanted()
	}

	vanished, err := f.queue.vanished(ctx, f.scan)
	if err != nil {
		return task.Queued{}, err
	}
	gone, ahead := f.queue.splitAhead(ctx, f.selection.filter(vanished), origin.Commit)
	offer := f.queue.offer(f.scan, wanted, gone, origin.Branch)
	offer.DryRun = f.dryRun
	queued, err := f.queue.store.Queue(ctx, offer)
	if err != nil {
		return task.Queued{}, err
	}
	f.latest, f.ahead = queued, ahead
	return queued, nil
}

func (f *feed) origin(ctx context.Context) (attempt.Origin, error) {
	if f.pinned != nil {
		return *f.pinned, nil
	}
	return attempt.Head(ctx, f.queue.repo)
}

// check scans a commit, unless that was the last one.
func (f *feed) check(ctx context.Context, commit string) error {
	if f.scan.Tree != nil && f.scan.Tree.Commit == commit {
		return nil
	}
	t, err := f.queue.trees.Commit(ctx, commit)
	if err != nil {
		return err
	}
	opts := check.ScanOptions{Fixes: true}
	if f.selection.path != "" {
		opts.Paths = []string{f.selection.path}
	}
	f.scan, err = f.checks.Scan(ctx, t, f.selection.calls(), opts)
	if err != nil || f.dryRun {
		return err
	}
	return f.scan.Record(ctx)
}

func (f *feed) wanted() []check.Finding {
	if f.selection.includesAdvice() {
		return f.scan.Findings
	}
	return check.WithoutAdvice(f.scan.Findings)
}

// result returns the part of a run's result that comes from checking.
func (f *feed) result() Result {
	return Result{
		Held:    append([]task.Hold{}, f.latest.Held...),
		Skipped: append([]check.Skipped{}, f.scan.Skipped...),
		Files:   f.scan.Files,
	}
}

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
	return result, nil
}
