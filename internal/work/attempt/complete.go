package attempt

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/work/replay"
	"github.com/dojo/dojo/internal/work/task"
)

// errOvertaken means that another machine has completed a track of the same project first.
var errOvertaken = errors.New("another track was completed first")

// complete gives a verified commit its branch, and only then completes the
// task. beside holds the tracks of its project as they stood when it was judged.
func (a *Attempt) complete(ctx context.Context, receipt referee.Receipt, beside ...task.Task) error {
	ctx = context.WithoutCancel(ctx)
	r := a.runner
	var remote *git.Remote
	if r.publishes() {
		remote = r.workspaces.Remote()
	}
	prefix, err := replay.BranchPrefix(ctx, r.repo, remote)
	if err != nil {
		return err
	}
	branch := a.task.Ref(prefix)
	if err := a.setBranch(ctx, branch, receipt.Head); err != nil {
		return err
	}
	t, err := a.lease.Complete(ctx, strings.TrimPrefix(branch, "refs/heads/"), receipt, beside...)
	switch {
	case err != nil:
		return err
	case t.Status != task.Completed:
		return errOvertaken
	case t.Project == "" || r.publishes():
		return nil
	}
	return a.moveProjectBranch(ctx, task.ProjectBranch(prefix, t.Project), receipt.Head)
}

// setBranch writes the lease's own branch, which no other holder shares, here or on the remote.
func (a *Attempt) setBranch(ctx context.Context, ref, commit string) error {
	const tries = 3
	r := a.runner
	for try := 1; ; try++ {
		if err := a.lease.Beat(ctx); err != nil {
			return err
		}
		if !r.publishes() {
			_, err := r.repo.Run(ctx, "update-ref", ref, commit)
			return err
		}
		a.report(Step, "pushing")
		err := r.workspaces.Remote().Push(ctx, ref, commit)
		if err == nil || try == tries {
			return err
		}
		time.Sleep(time.Duration(try) * time.Second)
	}
}

// moveProjectBranch moves a project's branch to a commit, unless the user has it checked out, or has committed to it.
func (a *Attempt) moveProjectBranch(ctx context.Context, ref, commit string) error {
	repo := a.runner.repo
	checkedOutIn, err := repo.Line(ctx, "for-each-ref", "--format=%(worktreepath)", ref)
	if err != nil {
		return err
	}
	old, err := repo.Resolve(ctx, ref)
	if err != nil {
		return err
	}
	ours, err := a.runner.store.MadeFor(ctx, a.task.Project, old)
	if err != nil {
		return err
	}
	hasUsersCommits := old != "" && !ours
	if checkedOutIn != "" || hasUsersCommits {
		a.report(Warning, "%s is checked out or has commits of yours, so it was not moved; the combined work is at %s",
			ref, git.Short(commit))
		return nil
	}
	_, err = repo.Run(ctx, "update-ref", ref, commit, old)
	return err
}
