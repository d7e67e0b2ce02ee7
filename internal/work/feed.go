package work

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/tree"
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
	nothingLeft := onlyHeld && len(f.latest.Waiting) == 0
	if len(f.selection.ids) > 0 || nothingLeft {
		return task.Queued{}, nil
	}
	origin, err := f.origin(ctx)
	if err != nil {
		return task.Queued{}, err
	}
	if err := f.scanCommit(ctx, origin.Commit); err != nil {
		return task.Queued{}, err
	}
	wanted := f.latest.Waiting
	if !onlyHeld {
		wanted = f.wanted()
	}

	scan, err := f.queue.withoutCoveredTests(ctx, f.scan)
	if err != nil {
		return task.Queued{}, err
	}
	vanished, err := f.queue.vanished(ctx, scan)
	if err != nil {
		return task.Queued{}, err
	}
	vanished = slices.DeleteFunc(f.selection.filter(vanished), f.partlyUnseen)
	gone, ahead := f.queue.splitAhead(ctx, vanished, origin.Commit)
	offer, err := f.queue.offer(ctx, scan, wanted, gone, origin.Branch)
	if err != nil {
		return task.Queued{}, err
	}
	offer.DryRun = f.dryRun
	offer.Partial = f.selection.partial()
	queued, err := f.queue.store.Queue(ctx, offer)
	if err != nil {
		return task.Queued{}, err
	}
	f.latest, f.ahead = queued, ahead
	return queued, nil
}

// partlyUnseen reports whether a task has findings outside the path that was scanned.
func (f *feed) partlyUnseen(t task.Task) bool {
	outside := func(found check.Finding) bool { return !tree.Match([]string{f.selection.path}, found.Path) }
	return slices.ContainsFunc(t.Spec.Findings, outside)
}

func (f *feed) origin(ctx context.Context) (attempt.Origin, error) {
	if f.pinned != nil {
		return *f.pinned, nil
	}
	return attempt.Head(ctx, f.queue.repo)
}

// scanCommit scans a commit, unless that was the last one.
func (f *feed) scanCommit(ctx context.Context, commit string) error {
	if f.scan.Tree != nil && f.scan.Tree.Commit == commit {
		return nil
	}
	t, err := f.queue.trees.Commit(ctx, commit)
	if err != nil {
		return err
	}
	opts := check.ScanOptions{Fixes: true, Recall: true}
	if f.selection.path != "" {
		opts.Paths = []string{f.selection.path}
	}
	f.scan, err = f.checks.Scan(ctx, t, f.selection.calls(), opts)
	if err != nil || f.dryRun {
		return err
	}
	return f.scan.Record(ctx)
}

func (f *feed) fault() error { return f.scan.Fault(f.selection.types...) }

func (f *feed) wanted() []check.Finding {
	if f.selection.includesAdvice() {
		return f.scan.Findings
	}
	return check.WithoutAdvice(f.scan.Findings)
}

// result returns the part of a run's result that comes from checking.
func (f *feed) result() Result {
	return Result{
		Held:     append([]task.Hold{}, f.latest.Held...),
		Skipped:  append([]check.Skipped{}, f.scan.Skipped...),
		Files:    f.scan.Files,
		Examined: f.scan.Accounts,
		Hints:    f.hints(),
	}
}
