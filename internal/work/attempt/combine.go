package attempt

import (
	"context"
	"errors"
	"slices"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/work/task"
)

// errSentBack ends a lease that has already returned its task to the queue.
var errSentBack = errors.New("the task was sent back")

// combine puts a verified track on top of the project's others, and completes
// it only if every track's acceptance command passes there. A project's tracks
// do this one at a time.
func (a *Attempt) combine(ctx context.Context, receipt referee.Receipt) (referee.Receipt, error) {
	r := a.runner
	a.report(Step, "combining with the other tracks")
	lock, err := r.Workspaces.Lock(ctx, "project-"+a.task.Project)
	if err != nil {
		return receipt, err
	}
	defer lock.Close()
	// The lock holds only in this clone, so a worker may have to go again.
	for {
		if combined, err := a.combineOnce(ctx, receipt); !errors.Is(err, errOvertaken) {
			return combined, err
		}
	}
}

func (a *Attempt) combineOnce(ctx context.Context, receipt referee.Receipt) (referee.Receipt, error) {
	r := a.runner
	tracks, err := r.Store.OfProject(ctx, a.task.Project)
	if err != nil {
		return receipt, err
	}
	origin, err := r.start(ctx, a.task)
	if err != nil {
		return receipt, err
	}
	tip := origin.Commit
	commit, err := r.Repo.Replay(ctx, receipt.Head, tip, false)
	switch {
	case git.IsConflict(err):
		return receipt, a.sendBack(ctx, err.Error(), "Other tracks have finished meanwhile, and "+err.Error()+".")
	case err != nil:
		return receipt, err
	case commit == tip:
		return receipt, stopf(task.Blocked, "another track has made the same change")
	}

	opts, err := a.combinedOptions(ctx, tip, tracks)
	if err != nil {
		return receipt, err
	}
	together, err := r.Judge(ctx, tip, commit, opts)
	if err != nil {
		return receipt, err
	}
	moved, err := r.Repo.Diff(ctx, a.base, tip)
	if err != nil {
		return receipt, err
	}
	verdict := referee.Passf("on top of the project's other tracks, the gates and every acceptance command (%d) pass", len(opts.Acceptance))
	switch {
	case !together.Passed && len(moved) > 0:
		return receipt, a.sendBack(ctx, "it fails together with the other tracks. "+together.Objection(),
			"Other tracks have finished meanwhile, and with this change on top of them the referee says:\n\n"+together.Feedback())
	case !together.Passed:
		verdict = referee.Failf("it breaks another track. %s\n%s", together.Objection(), together.Feedback())
	}
	verdict.Name = "combined"
	receipt.Gates, receipt.Passed = append(slices.Clone(receipt.Gates), verdict), together.Passed
	if !receipt.Passed {
		return receipt, nil
	}
	receipt.Base, receipt.Head, receipt.Untested = tip, commit, receipt.Untested || together.Untested
	if err := a.saveDraft(context.WithoutCancel(ctx), commit, true); err != nil {
		return receipt, err
	}
	return receipt, a.complete(ctx, receipt, tracks...)
}

// combinedOptions asks for the acceptance command of every track whose work is in tip.
func (a *Attempt) combinedOptions(ctx context.Context, tip string, tracks []task.Task) (referee.Options, error) {
	opts := a.task.Spec.Options()
	opts.Replayed = true
	for _, other := range tracks {
		command := other.Spec.Acceptance
		if other.Status != task.Completed && other.Status != task.Accepted || command == "" || slices.Contains(opts.Acceptance, command) {
			continue
		}
		if lacks, err := a.runner.Repo.Lacks(ctx, other.Commit, tip); err != nil {
			return opts, err
		} else if lacks {
			continue
		}
		if err := a.runner.trusts(other); err != nil {
			return opts, err
		}
		opts.Acceptance = append(opts.Acceptance, command)
	}
	return opts, nil
}

// trusts returns an error unless the acceptance command of a verified track may run
// here. One that was verified in this clone had to be trusted before it ran.
func (r *Runner) trusts(track task.Task) error {
	if r.Workspaces.Remote == nil {
		return nil
	}
	return r.Trust.Require("task "+track.ID, track.Spec.Trust())
}

// Trusts returns an error unless every acceptance command that work on a task would run is trusted.
func (r *Runner) Trusts(ctx context.Context, t task.Task) error {
	if err := r.Trust.Require("task "+t.ID, t.Spec.Trust()); err != nil || t.Project == "" {
		return err
	}
	tracks, err := r.Store.OfProject(ctx, t.Project)
	for _, other := range tracks {
		if err == nil && (other.Status == task.Completed || other.Status == task.Accepted) {
			err = r.trusts(other)
		}
	}
	return err
}

func (a *Attempt) sendBack(ctx context.Context, reason, evidence string) error {
	a.report(Milestone, "back in the queue: %s", reason)
	if _, err := a.lease.SendBack(context.WithoutCancel(ctx), reason, evidence); err != nil {
		return err
	}
	return errSentBack
}

// moveProjectBranch leaves the branch where it is if the user has it checked out, or has committed to it.
func (a *Attempt) moveProjectBranch(ctx context.Context, ref, commit string) error {
	repo := a.runner.Repo
	theirs, err := repo.Line(ctx, "for-each-ref", "--format=%(worktreepath)", ref)
	if err != nil {
		return err
	}
	old, err := repo.Resolve(ctx, ref)
	if err != nil {
		return err
	}
	ours, err := a.runner.Store.MadeFor(ctx, a.task.Project, old)
	if err != nil {
		return err
	}
	if theirs != "" || old != "" && !ours {
		a.report(Warning, "%s is checked out or has commits of yours, so it was not moved; the combined work is at %s", ref, git.Short(commit))
		return nil
	}
	_, err = repo.Run(ctx, "update-ref", ref, commit, old)
	return err
}
