package land

import (
	"context"
	"fmt"
	"slices"

	"github.com/dojo/dojo/internal/referee"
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
	// unread means that the person used --all, and so may have read none of the changes.
	unread bool
	// waived holds the ids of the remarks that the person has set aside.
	waived []string
	// noVerify means that the person's hooks are not asked.
	noVerify bool
	// examined holds, by id, the tasks that land with their exams. Their commits and scopes include the exam's files.
	examined map[string]task.Task
}

func (b batch) last() task.Task { return b.tasks[len(b.tasks)-1] }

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
		if len(named) > 0 {
			return slices.Contains(named, t.ID)
		}
		return opts.All && t.Status == task.Completed
	})
	elsewhere, err := replay.Gather(ctx, l.repo, l.workspaces, "HEAD", wanted)
	if err != nil {
		return batch{}, err
	}

	var chosen []task.Task
	for _, t := range wanted {
		// A task cannot land if its commit, or that of a dependency, is only in another clone.
		missing := slices.IndexFunc(elsewhere, func(other task.Task) bool {
			return other.ID == t.ID || slices.Contains(t.DependsOn, other.ID)
		})
		if missing >= 0 {
			if !opts.All {
				return batch{}, outOfReach(elsewhere[missing])
			}
			elsewhere = append(elsewhere, t)
			if t.Status == task.Completed {
				result.leaveOut(t, outOfReach(elsewhere[missing]).Error())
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
	// Keep a delivered task only if one that is landing depends on it.
	chosen = task.InOrder(chosen, func(t task.Task) bool { return t.Status == task.Completed })
	return batch{tasks: chosen, waiting: waiting, unread: opts.All, waived: opts.Waive, noVerify: opts.NoVerify}, nil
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
		if t.Status == task.Failed && t.Receipt != nil {
			const waive = "task %s is failed. To land its change in spite of an objection, " +
				"add --waive and the id that `dojo task show %[1]s` gives"
			return nil, fault.Input("status", waive, t.ID)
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
	if t.Status.Delivered() {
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
	case opts.All && len(t.Receipt.Concerns) > 0:
		return fmt.Sprintf("%s; read it, then run `dojo accept %s`", t.Receipt.Concern(), t.ID), nil
	case opts.All && hasWaivedObjection(t.Receipt):
		return fmt.Sprintf("an objection to it was waived, so it lands only by name: `dojo accept %s`", t.ID), nil
	case opts.All && !opts.Unproven && t.Receipt.Grade != referee.Proven:
		return fmt.Sprintf("it is unproven. %s Read it, then run `dojo accept %s`", t.Receipt.Proof, t.ID), nil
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
		if !dependency.Status.Delivered() && dependency.Status != task.Obsolete && !task.Contains(chosen, id) {
			return fmt.Sprintf("it depends on %s, which is %s and is not landing", id, dependency.Status), nil
		}
	}
	return "", nil
}
