package land

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/work/task"
)

// A Review shows a person what waits, and carries out the decisions that land
// nothing. It runs none of the repository's commands, and so needs no trust.
type Review struct {
	repo        *git.Repo
	workspaces  *workspace.Manager
	store       *task.Store
	maintenance *Maintenance
	warn        func(string)
}

// NewReview returns the review of a clone's tasks.
func NewReview(
	repo *git.Repo, workspaces *workspace.Manager, store *task.Store, maintenance *Maintenance, warn func(string),
) *Review {
	return &Review{repo: repo, workspaces: workspaces, store: store, maintenance: maintenance, warn: warn}
}

// Tasks returns the named tasks or else those that wait, in the order that they would land, each project's together.
func (r *Review) Tasks(ctx context.Context, names []string) ([]task.Task, error) {
	ids, err := r.store.Expand(ctx, names, task.Completed)
	if err != nil {
		return nil, err
	}
	tasks := make([]task.Task, len(ids))
	for i, id := range ids {
		if tasks[i], err = r.store.Get(ctx, id); err != nil {
			return nil, err
		}
	}
	if len(ids) == 0 {
		if tasks, err = r.store.List(ctx, task.Completed); err != nil {
			return nil, err
		}
	}
	tasks = task.InOrder(tasks, func(task.Task) bool { return true })
	slices.SortStableFunc(tasks, func(a, b task.Task) int { return strings.Compare(a.Project, b.Project) })
	return tasks, nil
}

// Diff returns the patch of a task's verified commit or, if it has none, of the latest work on it.
func (r *Review) Diff(ctx context.Context, t task.Task) (string, error) {
	commit := cmp.Or(t.Commit, t.Draft)
	if commit == "" {
		return "", nil
	}
	if t.Status == task.Completed {
		if err := fetch(ctx, r.repo, r.workspaces, t); err != nil {
			r.warn(err.Error())
		}
	}
	patch, err := r.repo.Patch(ctx, commit+"^", commit)
	if err != nil {
		// Git may have collected the commit of a task that was decided long ago.
		if found, resolveErr := r.repo.Resolve(ctx, commit+"^"); found == "" {
			return "", resolveErr
		}
	}
	return patch, err
}

// Exam returns a task's exam, or nil if it has none.
func (r *Review) Exam(ctx context.Context, t task.Task) (*task.Exam, error) {
	return r.store.Exam(ctx, t)
}

// ProjectBranch returns the branch that has a track together with the others of its project, or "" if this clone has none.
func (r *Review) ProjectBranch(ctx context.Context, t task.Task) (string, error) {
	folder, _, _ := strings.Cut(t.Branch, "/")
	if t.Project == "" || folder == "" {
		return "", nil
	}
	branch := task.ProjectBranch(folder+"/", t.Project)
	tip, err := r.repo.Resolve(ctx, "refs/heads/"+branch)
	if tip == "" {
		return "", err
	}
	return branch, nil
}

// Reject turns tasks down and deletes their branches.
func (r *Review) Reject(ctx context.Context, why string, ids []string, seen Seen) (tasks []task.Task, err error) {
	err = r.maintenance.turningDown(ctx, func() error {
		if ids, err = r.store.Expand(ctx, ids, task.Completed); err != nil {
			return err
		}
		if err := seen.require(ctx, r.store, ids...); err != nil {
			return err
		}
		tasks, err = r.store.Reject(ctx, strings.TrimSpace(why), ids...)
		return err
	})
	if err == nil {
		r.warnOfWhatIsLeft(ctx, tasks)
	}
	return tasks, err
}

// warnOfWhatIsLeft names the pull requests of tasks that were turned down, and the tasks that now have nothing to build on.
func (r *Review) warnOfWhatIsLeft(ctx context.Context, tasks []task.Task) {
	for _, t := range tasks {
		if t.PullRequest != "" {
			r.warn("dojo leaves " + t.PullRequest + " open: close it if you do not want it")
		}
		dependants, err := r.store.Dependants(ctx, t.ID)
		if err != nil {
			r.warn(err.Error())
		}
		for _, d := range dependants {
			title, _, _ := strings.Cut(d.Title, "\n")
			const stuck = "task %s (%.80s) builds on %s, and cannot land without it: retry %[3]s, or cancel %[1]s"
			r.warn(fmt.Sprintf(stuck, d.ID, title, t.ID))
		}
	}
}

// Revise sends a task back to its agent with a note, and deletes its branch. Its commit is kept as the draft.
func (r *Review) Revise(ctx context.Context, id, note string, seen Seen) (t task.Task, err error) {
	err = r.maintenance.turningDown(ctx, func() error {
		if err := seen.require(ctx, r.store, id); err != nil {
			return err
		}
		t, err = r.store.Revise(ctx, id, note)
		return err
	})
	return t, err
}

// Cancel calls tasks off and deletes their branches.
func (r *Review) Cancel(ctx context.Context, why string, ids []string) (tasks []task.Task, err error) {
	err = r.maintenance.turningDown(ctx, func() error {
		tasks, err = r.store.Cancel(ctx, strings.TrimSpace(why), ids...)
		return err
	})
	if err == nil {
		r.warnOfWhatIsLeft(ctx, tasks)
	}
	return tasks, err
}

// Retry reopens tasks, with a note for their agents.
func (r *Review) Retry(ctx context.Context, note string, ids []string) ([]task.Task, error) {
	return r.store.Retry(ctx, note, ids...)
}
