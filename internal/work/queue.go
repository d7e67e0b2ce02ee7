package work

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/work/task"
)

// QueueDeps are what a [Queue] uses.
type QueueDeps struct {
	Repo   *git.Repo
	Trees  *tree.Source
	Config config.Config
	Store  *task.Store
	// Shared means that other clones have the same store.
	Shared bool
	Warn   func(string)
}

// A Queue makes tasks of findings and requests. It runs nothing, and so needs no trust.
type Queue struct {
	repo   *git.Repo
	trees  *tree.Source
	config config.Config
	store  *task.Store
	shared bool
	warn   func(string)
}

// NewQueue returns a queue.
func NewQueue(deps QueueDeps) *Queue {
	return &Queue{
		repo: deps.Repo, trees: deps.Trees, config: deps.Config,
		store: deps.Store, shared: deps.Shared, warn: deps.Warn,
	}
}

// AddAll adds tasks that come from elsewhere: see [task.Store.AddAll].
func (q *Queue) AddAll(ctx context.Context, tasks []task.Task) ([]task.Task, error) {
	return q.store.AddAll(ctx, tasks)
}

// Offer queues some of the findings in a scan of the whole of HEAD, as far as the
// throttle allows, and retires the tasks whose findings it shows to be gone.
func (q *Queue) Offer(ctx context.Context, scan check.Scan, wanted []check.Finding) (task.Queued, error) {
	branch, err := q.repo.Branch(ctx)
	if err != nil {
		return task.Queued{}, err
	}
	vanished, err := q.vanished(ctx, scan)
	if err != nil {
		return task.Queued{}, err
	}
	gone, _ := q.splitAhead(ctx, vanished, scan.Tree.Commit)
	return q.store.Queue(ctx, q.offer(scan, wanted, gone, branch))
}

// vanished returns the waiting tasks whose rules have answered in a scan, and no longer report their findings.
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
func (q *Queue) offer(scan check.Scan, wanted []check.Finding, gone []task.Task, branch string) task.Scan {
	drafts := map[task.Group]task.Task{}
	for _, f := range wanted {
		if _, drafted := drafts[task.GroupOf(f)]; !drafted {
			drafts[task.GroupOf(f)] = q.draft(scan, f, branch)
		}
	}
	return task.Scan{
		Commit: scan.Tree.Commit, Defects: scan.Count(check.Defect),
		Gone: gone, Wanted: wanted, Drafts: drafts, Limits: q.config.Work,
	}
}
