package attempt

import (
	"context"
	"errors"
	"slices"

	"github.com/dojo/dojo/internal/referee"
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
		combined, err := a.combineOnce(ctx, receipt)
		if !errors.Is(err, errOvertaken) {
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
	judged := a.task
	judged.Receipt = &receipt
	switch result, err := stack.Add(ctx, judged, receipt.Head); {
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
	commands := len(a.task.Spec.Options().Acceptance) + len(theirs)
	combined := referee.Combined(receipt, together, commands)
	if !combined.Passed {
		return combined, a.sendBackIfMoved(ctx, together)
	}
	if err := a.saveDraft(context.WithoutCancel(ctx), combined.Head, true); err != nil {
		return receipt, err
	}
	return combined, a.complete(ctx, combined, tracks...)
}

// sendBackIfMoved deals with a track that passes alone and fails with the others. If they have
// changed since it began, it goes back to the queue. Otherwise the attempt is to be refused.
func (a *Attempt) sendBackIfMoved(ctx context.Context, together referee.Receipt) error {
	moved, err := a.runner.repo.Diff(ctx, a.base, together.Base)
	if err != nil || len(moved) == 0 {
		return err
	}
	return a.sendBack(ctx, replay.TracksFinished().Refusal(together))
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

func (a *Attempt) sendBack(ctx context.Context, why task.Setback) error {
	a.report(Milestone, "back in the queue: %s", why.Reason)
	if _, err := a.lease.SendBack(context.WithoutCancel(ctx), why); err != nil {
		return err
	}
	return errSentBack
}
