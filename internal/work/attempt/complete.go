package attempt

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/work/task"
)

// errOvertaken means that another machine has completed a track of the same project first.
var errOvertaken = errors.New("another track was completed first")

// complete gives a verified commit its branch, and only then completes the
// task. beside holds the tracks of its project as they stood when it was judged.
func (a *Attempt) complete(ctx context.Context, receipt referee.Receipt, beside ...task.Task) error {
	ctx = context.WithoutCancel(ctx)
	r := a.runner
	prefix := task.BranchPrefix
	// Git cannot have both a branch "dojo" and branches under "dojo/".
	rival := strings.TrimSuffix(prefix, "/")
	if r.publishes() {
		rival = r.workspaces.Remote().Tracking(rival)
	}
	taken, err := r.repo.Resolve(ctx, rival)
	if err != nil {
		return err
	}
	if taken != "" {
		prefix = task.SpareBranchPrefix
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
		if err := r.workspaces.Remote().Push(ctx, ref, commit); err == nil || try == tries {
			return err
		}
		time.Sleep(time.Duration(try) * time.Second)
	}
}
