package attempt

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/work/replay"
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
	lock, err := r.workspaces.Lock(ctx, "project-"+a.task.Project, "another track of the project to be judged")
	if err != nil {
		return receipt, err
	}
	defer lock.Close()
	// The lock covers only this clone. If a worker elsewhere completes a track first, combine again.
	for {
		if combined, err := a.combineOnce(ctx, receipt); !errors.Is(err, errOvertaken) {
			return combined, err
		}
	}
}

func (a *Attempt) combineOnce(ctx context.Context, receipt referee.Receipt) (referee.Receipt, error) {
	r := a.runner
	tracks, err := r.store.OfProject(ctx, a.task.Project)
	if err != nil {
		return receipt, err
	}
	others, err := r.start(ctx, a.task)
	if err != nil {
		return receipt, err
	}

	stack := replay.Onto(r.repo, others.Commit)
	switch result, err := stack.Add(ctx, a.task, receipt.Head); {
	case err != nil:
		return receipt, err
	case result.Status == replay.Conflicted:
		return receipt, a.sendBack(ctx, replay.TracksFinished().Conflict(result.Conflict))
	case result.Status == replay.Present:
		return receipt, stopf(task.Blocked, "another track has made the same change")
	}

	theirs, err := a.acceptanceOfOthers(ctx, stack.Base, tracks)
	if err != nil {
		return receipt, err
	}
	together, err := stack.Judge(ctx, r.referee, theirs...)
	if err != nil {
		return receipt, err
	}
	if !together.Passed {
		return a.failTogether(ctx, receipt, together)
	}

	commands := len(a.task.Spec.Options().Acceptance) + len(theirs)
	const passed = "on top of the project's other tracks, the gates and every acceptance command (%d) pass"
	receipt = withCombined(receipt, referee.Passf(passed, commands))
	receipt.Base, receipt.Head = stack.Base, stack.Tip()
	receipt.Untested = receipt.Untested || together.Untested
	receipt.Doubt = cmp.Or(receipt.Doubt, together.Doubt)
	if err := a.saveDraft(context.WithoutCancel(ctx), receipt.Head, true); err != nil {
		return receipt, err
	}
	return receipt, a.complete(ctx, receipt, tracks...)
}

// failTogether deals with a track that passes alone and fails with the others. If they have
// changed since it began, it goes back to the queue. Otherwise the attempt is refused.
func (a *Attempt) failTogether(ctx context.Context, alone, together referee.Receipt) (referee.Receipt, error) {
	moved, err := a.runner.repo.Diff(ctx, a.base, together.Base)
	if err != nil {
		return alone, err
	}
	if len(moved) > 0 {
		return alone, a.sendBack(ctx, replay.TracksFinished().Refusal(together))
	}
	return withCombined(alone, referee.Failf("it breaks another track. %s\n%s", together.Objection(), together.Feedback())), nil
}

// withCombined adds to a passing receipt the verdict on its change together with the other tracks.
func withCombined(receipt referee.Receipt, verdict referee.Verdict) referee.Receipt {
	verdict.Name = "combined"
	receipt.Gates = append(slices.Clone(receipt.Gates), verdict)
	receipt.Passed = verdict.Result == referee.Pass
	return receipt
}

// acceptanceOfOthers returns the acceptance commands of the other tracks whose work is in tip.
func (a *Attempt) acceptanceOfOthers(ctx context.Context, tip string, tracks []task.Task) ([]string, error) {
	r := a.runner
	var commands []string
	for _, other := range tracks {
		command := other.Spec.Acceptance
		known := command == "" || command == a.task.Spec.Acceptance || slices.Contains(commands, command)
		if known || !other.Status.Verified() {
			continue
		}
		lacks, err := r.repo.Lacks(ctx, other.Commit, tip)
		if err != nil {
			return nil, err
		}
		if lacks {
			continue
		}
		if err := replay.RequireTrust(r.trust, r.workspaces, other); err != nil {
			return nil, err
		}
		commands = append(commands, command)
	}
	return commands, nil
}

// RequireTrust returns an error unless every acceptance command that work on a task would run is trusted.
func (r *Runner) RequireTrust(ctx context.Context, t task.Task) error {
	if err := r.trust.Require("task "+t.ID, t.Spec.Trust()); err != nil || t.Project == "" {
		return err
	}
	tracks, err := r.store.OfProject(ctx, t.Project)
	if err != nil {
		return err
	}
	for _, other := range tracks {
		if !other.Status.Verified() {
			continue
		}
		if err := replay.RequireTrust(r.trust, r.workspaces, other); err != nil {
			return err
		}
	}
	return nil
}

func (a *Attempt) sendBack(ctx context.Context, why task.Setback) error {
	a.report(Milestone, "back in the queue: %s", why.Reason)
	if _, err := a.lease.SendBack(context.WithoutCancel(ctx), why); err != nil {
		return err
	}
	return errSentBack
}

// moveProjectBranch leaves the branch where it is if the user has it checked out, or has committed to it.
func (a *Attempt) moveProjectBranch(ctx context.Context, ref, commit string) error {
	repo := a.runner.repo
	theirs, err := repo.Line(ctx, "for-each-ref", "--format=%(worktreepath)", ref)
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
	if theirs != "" || old != "" && !ours {
		a.report(Warning, "%s is checked out or has commits of yours, so it was not moved; the combined work is at %s",
			ref, git.Short(commit))
		return nil
	}
	_, err = repo.Run(ctx, "update-ref", ref, commit, old)
	return err
}
