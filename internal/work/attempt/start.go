package attempt

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/work/pull"
	"github.com/dojo/dojo/internal/work/replay"
	"github.com/dojo/dojo/internal/work/task"
)

// An Origin is where work starts: a commit, and the full name of the branch that it is meant for.
type Origin struct {
	Commit string `json:"commit"`
	Branch string `json:"branch"`
}

// Head returns HEAD and the current branch.
func Head(ctx context.Context, repo *git.Repo) (Origin, error) {
	commit, err := repo.Head(ctx)
	if err != nil {
		return Origin{}, err
	}
	branch, err := repo.Branch(ctx)
	return Origin{Commit: commit, Branch: branch}, err
}

// origin returns where a task starts. A revision starts from its pull request's target, which the user may not have pulled.
func (r *Runner) origin(ctx context.Context, t task.Task) (Origin, error) {
	if p := t.Proposal; t.HasOpenProposal() {
		target := "refs/heads/" + p.Target
		absent, err := r.workspaces.Obtain(ctx, []string{p.Base, p.Tip}, append(task.BranchPrefixes(), target)...)
		if err == nil && len(absent) > 0 {
			err = stopf(task.Blocked,
				"this clone lacks the commits of its pull request: fetch %s and %s, and retry the task", p.Target, p.Branch)
		}
		return Origin{Commit: p.Base, Branch: target}, err
	}
	if r.fleet != nil {
		return *r.fleet, nil
	}
	return Head(ctx, r.repo)
}

// start returns the origin with the verified work that the task builds on: its
// dependencies, earlier tasks on its file, and the other tracks of its project.
func (r *Runner) start(ctx context.Context, t task.Task) (Origin, error) {
	// Read these before HEAD. A task that lands meanwhile is then seen twice, which is harmless, and never missed.
	beneath, err := r.store.Beneath(ctx, t)
	if err != nil {
		return Origin{}, err
	}
	origin, err := r.origin(ctx, t)
	if err != nil {
		return Origin{}, err
	}
	elsewhere, err := replay.Gather(ctx, r.repo, r.workspaces, origin.Commit, beneath)
	if err != nil {
		return Origin{}, err
	}

	dependencies := task.InOrder(beneath, func(other task.Task) bool { return slices.Contains(t.DependsOn, other.ID) })
	stack := replay.Onto(r.repo, origin.Commit)
	for _, other := range beneath {
		needed := task.Contains(dependencies, other.ID)
		if task.Contains(elsewhere, other.ID) {
			if needed {
				return Origin{}, stopf(task.Blocked,
					"the commit of its dependency %s is only in another clone: land it there, push, and retry this task",
					other.ID)
			}
			continue
		}
		result, err := stack.AddVerified(ctx, other)
		switch {
		case err != nil:
			return Origin{}, err
		case result.Status != replay.Conflicted:
			// The stack has its change now.
		case !needed:
			// It is no dependency, and will be sent back when someone accepts it.
		case other.Status == task.Proposed && t.HasOpenProposal():
			if err := r.requireAbsorbed(ctx, t, other, result.Conflict); err != nil {
				return Origin{}, err
			}
		case stack.Tip() == origin.Commit:
			// It does not fit the branch any more, so the work starts from the dependency as it was verified.
			stack = replay.Onto(r.repo, other.Commit)
		default:
			return Origin{}, stopf(task.Blocked,
				"its dependency %s does not combine with the others: %s", other.ID, result.Conflict)
		}
	}
	origin.Commit = stack.Tip()
	return origin, nil
}

// requireAbsorbed blocks a revision whose proposed dependency conflicts with the target, unless the
// work that its agent is given has that dependency in it. The built-in fixer is given no earlier work.
func (r *Runner) requireAbsorbed(ctx context.Context, t, dependency task.Task, conflict string) error {
	earlier, err := r.earlierWork(ctx, t)
	if err != nil {
		return err
	}
	absorbed, err := replay.Absorbs(ctx, r.repo, earlier, dependency)
	if err != nil || absorbed && t.Agent != task.Builtin {
		return err
	}
	return stopf(task.Blocked, "%s, and then this task", replay.DependencyConflict(dependency, conflict))
}

// earlierWork returns a task's draft or else what its pull request holds, as one commit. It is "" if there is neither.
func (r *Runner) earlierWork(ctx context.Context, t task.Task) (string, error) {
	// A draft may have stayed on another machine, or git may have collected one that never got its ref.
	absent, err := r.workspaces.Obtain(ctx, []string{t.Draft}, task.BranchPrefixes()...)
	switch {
	case err != nil:
		return "", err
	case t.Draft != "" && len(absent) == 0:
		return t.Draft, nil
	case t.HasOpenProposal():
		return pull.Draft(ctx, r.repo, *t.Proposal)
	}
	return "", nil
}
