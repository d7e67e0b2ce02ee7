package work

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/suite"
	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/repo/trust"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/work/task"
)

// QueueDeps are what a [Queue] uses.
type QueueDeps struct {
	Repo   *git.Repo
	Trees  *tree.Source
	Config config.Config
	Store  *task.Store
	Lab    *lab.Lab
	Trust  trust.Store
	// Shared means that other clones have the same store.
	Shared bool
	Warn   func(string)
}

// A Queue makes tasks of findings and requests. The repository need not be trusted:
// the only commands that it runs are acceptance commands that are.
type Queue struct {
	repo   *git.Repo
	trees  *tree.Source
	config config.Config
	store  *task.Store
	lab    *lab.Lab
	trust  trust.Store
	shared bool
	warn   func(string)
}

// NewQueue returns a queue.
func NewQueue(deps QueueDeps) *Queue {
	return &Queue{
		repo: deps.Repo, trees: deps.Trees, config: deps.Config,
		store: deps.Store, lab: deps.Lab, trust: deps.Trust, shared: deps.Shared, warn: deps.Warn,
	}
}

// AddAll adds tasks that come from elsewhere: see [task.Store.AddAll].
func (q *Queue) AddAll(ctx context.Context, tasks []task.Task) ([]task.Task, error) {
	return q.store.AddAll(ctx, tasks)
}

// PendingFrom returns the ids of the pending tasks that were made from some sources.
func (q *Queue) PendingFrom(ctx context.Context, sources []string) ([]string, error) {
	return q.store.PendingFrom(ctx, sources)
}

// Offer queues some of the findings in a scan of the whole of HEAD, as far as the
// throttle allows, and retires the tasks whose findings it shows to be gone.
func (q *Queue) Offer(ctx context.Context, scan check.Scan, wanted []check.Finding) (task.Queued, error) {
	branch, err := q.repo.Branch(ctx)
	if err != nil {
		return task.Queued{}, err
	}
	if scan, err = q.withoutCoveredTests(ctx, scan); err != nil {
		return task.Queued{}, err
	}
	vanished, err := q.vanished(ctx, scan)
	if err != nil {
		return task.Queued{}, err
	}
	gone, _ := q.splitAhead(ctx, vanished, scan.Tree.Commit)
	offer, err := q.offer(ctx, scan, wanted, gone, branch)
	if err != nil {
		return task.Queued{}, err
	}
	return q.store.Queue(ctx, offer)
}

// vanished returns the waiting tasks whose rules ran in a scan, and no longer report their findings.
func (q *Queue) vanished(ctx context.Context, scan check.Scan) ([]task.Task, error) {
	tasks, err := q.store.Without(ctx, scan.Findings)
	return slices.DeleteFunc(tasks, func(t task.Task) bool {
		call, _ := t.Spec.Reporter()
		return !scan.Answers(call)
	}), err
}

// splitAhead divides tasks whose findings are not in the commit tip. Those that another clone
// queued from a commit which tip does not have yet are ahead, and the others' findings are gone.
func (q *Queue) splitAhead(ctx context.Context, vanished []task.Task, tip string) (gone, ahead []task.Task) {
	if !q.shared {
		return vanished, nil
	}
	inHistory := map[string]bool{tip: true}
	has := func(commit string) bool {
		if _, known := inHistory[commit]; !known {
			inHistory[commit], _ = q.repo.IsAncestor(ctx, commit, tip) // git fails on a commit that it has never seen
		}
		return inHistory[commit]
	}
	for _, t := range vanished {
		if t.Lease == 0 && !has(t.Base) {
			ahead = append(ahead, t)
		} else {
			gone = append(gone, t)
		}
	}
	return gone, ahead
}

// offer works out all that the store needs to know of a scan, so that its transaction calls no rule and no git.
func (q *Queue) offer(
	ctx context.Context, scan check.Scan, wanted []check.Finding, gone []task.Task, branch string,
) (task.Scan, error) {
	// The scan has lost the failing tests that another task covers, and wanted may still have them.
	found := check.IDs(scan.Findings)
	covered := func(f check.Finding) bool { return f.Type == suite.FailingTest && !found[f.ID] }
	wanted = slices.DeleteFunc(check.Distinct(wanted), covered)
	wanted, err := q.withoutMergedFixes(ctx, wanted, scan.Tree.Commit)
	if err != nil {
		return task.Scan{}, err
	}
	batches, err := q.batches(ctx, scan, wanted, branch)
	if err != nil {
		return task.Scan{}, err
	}
	groups := map[task.Group][]check.Finding{}
	for _, f := range wanted {
		groups[task.GroupOf(f)] = append(groups[task.GroupOf(f)], f)
	}
	drafts := map[task.Group]task.Task{}
	for group, findings := range groups {
		drafts[group] = q.draft(scan, findings, branch)
	}
	return task.Scan{
		Commit: scan.Tree.Commit, Defects: scan.Count(check.Defect),
		Gone: gone, Wanted: wanted, Batches: batches, Drafts: drafts, Limits: q.config.Work,
	}, nil
}
