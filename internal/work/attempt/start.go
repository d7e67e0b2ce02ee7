package attempt

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/work/task"
)

// An Origin is where work starts: a commit, and the full name of the branch that it is meant for.
type Origin struct {
	Commit string `json:"commit"`
	Branch string `json:"branch"`
}

// Origin returns the one that is pinned, or else HEAD and the current branch.
func (r *Runner) Origin(ctx context.Context) (o Origin, err error) {
	if r.Pinned != nil {
		return *r.Pinned, nil
	}
	if o.Commit, err = r.Repo.Head(ctx); err != nil {
		return o, err
	}
	o.Branch, err = r.Repo.Branch(ctx)
	return o, err
}

// start returns the origin with the verified work that the task builds on: its
// dependencies, earlier tasks on its file, and the other tracks of its project.
func (r *Runner) start(ctx context.Context, t task.Task) (Origin, error) {
	// Read before HEAD, a task that lands meanwhile is seen twice, which is harmless, and never missed.
	beneath, err := r.Store.Beneath(ctx, t)
	if err != nil {
		return Origin{}, err
	}
	o, err := r.Origin(ctx)
	if err != nil {
		return o, err
	}
	elsewhere, err := task.Gather(ctx, r.Repo, r.Workspaces, o.Commit, beneath)
	if err != nil {
		return o, err
	}
	head, needed := o.Commit, task.InOrder(beneath, func(other task.Task) bool { return slices.Contains(t.DependsOn, other.ID) })
	for _, other := range beneath {
		is := func(t task.Task) bool { return t.ID == other.ID }
		isNeeded := slices.ContainsFunc(needed, is)
		if slices.ContainsFunc(elsewhere, is) {
			if isNeeded {
				return o, stopf(task.Blocked, "the commit of its dependency %s is only in another clone: land it there, push, and retry this task", other.ID)
			}
			continue
		}
		if other.Status == task.Accepted {
			if lacks, err := r.Repo.Lacks(ctx, other.Commit, o.Commit); err != nil {
				return o, err
			} else if !lacks {
				continue
			}
		}
		next, err := r.Repo.Replay(ctx, other.Commit, o.Commit, false)
		switch {
		case err == nil:
			o.Commit = next
		case !git.IsConflict(err):
			return o, err
		case !isNeeded:
			// It is no dependency, and will be sent back when someone accepts it.
		case o.Commit == head:
			o.Commit = other.Commit
		default:
			return o, stopf(task.Blocked, "its dependency %s does not combine with the others: %v", other.ID, err)
		}
	}
	return o, nil
}
