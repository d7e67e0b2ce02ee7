package attempt

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

// UnderWay returns a task whose agent is at work in this clone, and the settings
// that it was claimed under, which that agent cannot touch.
func UnderWay(
	ctx context.Context, store *task.Store, workspaces *workspace.Manager, id string,
) (task.Task, config.Config, error) {
	t, err := store.Get(ctx, id)
	if err != nil {
		return task.Task{}, config.Config{}, err
	}
	if t.Status != task.Running || !workspaces.Has(t.Ref("")) {
		const idle = "task %s is %s, and no agent is at work on it in this clone"
		return task.Task{}, config.Config{}, fault.Input("status", idle, t.ID, t.Status)
	}
	cfg, err := store.ClaimedUnder(ctx, t.ID)
	return t, cfg, err
}

// InCheckout returns the id of the task whose checkout lies at root, or "".
func InCheckout(workspaces *workspace.Manager, root string) string {
	name := strings.TrimPrefix(filepath.Base(root), workspaces.Mark(""))
	id, _ := task.ParseRef("/" + name)
	return id
}

// A Preview looks at the work so far on a running task, and records nothing. It reads
// a snapshot, since running git in the checkout would trust a .git file that the agent can rewrite.
type Preview struct {
	task       task.Task
	repo       *git.Repo
	trees      *tree.Source
	workspaces *workspace.Manager
	checks     *check.Set
	referee    *referee.Referee
}

// NewPreview returns the preview of a task that is [UnderWay].
func NewPreview(
	t task.Task, repo *git.Repo, trees *tree.Source, workspaces *workspace.Manager, checks *check.Set, judge *referee.Referee,
) *Preview {
	return &Preview{task: t, repo: repo, trees: trees, workspaces: workspaces, checks: checks, referee: judge}
}

// snapshot returns a commit of the work so far, which no ref names, and what that leaves out.
func (p *Preview) snapshot(ctx context.Context) (string, workspace.LeftOut, error) {
	work, err := p.workspaces.Peek(ctx, p.task.Ref(""))
	if err != nil {
		return "", work.LeftOut, err
	}
	commit, err := p.repo.AsDojo().Commit(ctx, work.Tree, p.task.Base, "Work in progress on task "+p.task.ID)
	return commit, work.LeftOut, err
}

// Judge returns what the referee would say of the work.
func (p *Preview) Judge(ctx context.Context) (referee.Receipt, error) {
	commit, left, err := p.snapshot(ctx)
	if err != nil {
		return referee.Receipt{}, err
	}
	opts := p.task.Options()
	opts.Author = referee.Author{LeftOut: left} // the rest was said of an earlier draft
	return p.referee.Judge(ctx, p.task.Base, commit, opts)
}

// Check returns what the rules of some types, or the usual ones, find in the work under some paths.
func (p *Preview) Check(ctx context.Context, typeNames, paths []string) (check.Report, error) {
	types, err := p.checks.Types(typeNames, task.Types()...)
	if err != nil {
		return check.Report{}, err
	}
	commit, _, err := p.snapshot(ctx)
	if err != nil {
		return check.Report{}, err
	}
	files, err := p.trees.Commit(ctx, commit)
	if err != nil {
		return check.Report{}, err
	}
	if err := files.Require(paths...); err != nil {
		return check.Report{}, err
	}
	scan, err := p.checks.Scan(ctx, files, p.checks.ForScan(types...), check.ScanOptions{Paths: paths})
	return scan.Report, err
}
