package land

import (
	"context"
	"fmt"
	"slices"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/replay"
	"github.com/dojo/dojo/internal/work/task"
)

// A batch is what one accept is to land.
type batch struct {
	// tasks are in the order that they land.
	tasks []task.Task
	// waiting holds all the verified tasks, in the batch or not.
	waiting []task.Task
	// unread means that the person asked for all that wait, and may have read none.
	unread bool
}

// choose returns the batch that the options ask for, and notes in the result what it leaves out.
func (l *Lander) choose(ctx context.Context, opts Options, result *Result) (batch, error) {
	waiting, err := l.store.Verified(ctx)
	if err != nil {
		return batch{}, err
	}
	named, err := l.named(ctx, opts)
	if err != nil {
		return batch{}, err
	}
	wanted := task.InOrder(waiting, func(t task.Task) bool {
		return opts.All && t.Status == task.Completed || slices.Contains(named, t.ID)
	})
	elsewhere, err := replay.Gather(ctx, l.repo, l.workspaces, "HEAD", wanted)
	if err != nil {
		return batch{}, err
	}

	var chosen []task.Task
	for _, t := range wanted {
		// A task cannot land if its commit, or that of a dependency, is only in another clone.
		far := slices.IndexFunc(elsewhere, func(other task.Task) bool {
			return other.ID == t.ID || slices.Contains(t.DependsOn, other.ID)
		})
		if far >= 0 {
			if !opts.All {
				return batch{}, outOfReach(elsewhere[far])
			}
			elsewhere = append(elsewhere, t)
			if t.Status == task.Completed {
				result.leaveOut(t, outOfReach(elsewhere[far]).Error())
			}
			continue
		}
		reason, err := l.whyNot(ctx, t, chosen, opts)
		switch {
		case err != nil:
			return batch{}, err
		case reason != "":
			result.leaveOut(t, reason)
		default:
			chosen = append(chosen, t)
		}
	}
	// Keep an accepted task only if one that is landing depends on it.
	chosen = task.InOrder(chosen, func(t task.Task) bool { return t.Status == task.Completed })
	return batch{tasks: chosen, waiting: waiting, unread: opts.All}, nil
}

// named returns the full ids of the tasks that the options name, all of which have to wait for review.
func (l *Lander) named(ctx context.Context, opts Options) ([]string, error) {
	ids, err := l.store.Expand(ctx, opts.IDs, task.Completed)
	if err != nil {
		return nil, err
	}
	for i, id := range ids {
		t, err := l.store.Get(ctx, id)
		if err != nil {
			return nil, err
		}
		if t.Status != task.Completed {
			return nil, task.WrongStatus(t, "accepted", task.Completed)
		}
		ids[i] = t.ID
	}
	return ids, opts.Seen.require(ctx, l.store, ids...)
}

// whyNot returns the reason to leave a task out of a batch, or "". An error stops the whole accept.
func (l *Lander) whyNot(ctx context.Context, t task.Task, chosen []task.Task, opts Options) (string, error) {
	if t.Status == task.Accepted {
		return "", nil
	}
	if opts.Seen.lacks(t) {
		return "", fault.Refused("stale",
			"nothing landed, because task %s would land too, and its commit %s is not among those that you saw. Review it first",
			t.ID, git.Short(t.Commit))
	}
	obstacle, err := l.unmetDependency(ctx, t, chosen)
	switch {
	case err != nil:
		return "", err
	case obstacle != "" && !opts.All:
		return "", fault.Refused("dependency", "task %s cannot land: %s", t.ID, obstacle)
	case obstacle != "":
		return obstacle, nil
	case opts.All && t.Agent != task.Builtin && t.Receipt.Untested:
		return fmt.Sprintf("it changes code and was not tested; read it, then run `dojo accept %s`", t.ID), nil
	case opts.All && t.Receipt.Doubt != "":
		return fmt.Sprintf("%s; read it, then run `dojo accept %s`", t.Receipt.Doubt, t.ID), nil
	}
	return "", nil
}

// unmetDependency describes a dependency that has not landed and is not about to.
func (l *Lander) unmetDependency(ctx context.Context, t task.Task, chosen []task.Task) (string, error) {
	for _, id := range t.DependsOn {
		dependency, err := l.store.Get(ctx, id)
		if err != nil {
			return "", err
		}
		if dependency.Status != task.Accepted && !task.Contains(chosen, id) {
			return fmt.Sprintf("it depends on %s, which is %s and is not landing", id, dependency.Status), nil
		}
	}
	return "", nil
}
