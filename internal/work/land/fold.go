package land

import (
	"context"
	"errors"
	"slices"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/pull"
	"github.com/dojo/dojo/internal/work/replay"
	"github.com/dojo/dojo/internal/work/task"
)

// fold adds to a plan's last commit what people have pushed to its pull request.
func (l *Lander) fold(ctx context.Context, delivery *pull.Delivery, p *plan, result *Result) error {
	last := &p.stack.Steps[len(p.stack.Steps)-1]
	commit, touched, err := delivery.Fold(ctx, last.Commit)
	if git.IsConflict(err) {
		refusal := fault.Refused("conflict",
			"nothing was pushed for task %s, because people have pushed to its branch, and %v", last.Task.ID, err)
		return errors.Join(refusal, l.restart(ctx, delivery, err.Error(), result))
	}
	p.folded = commit != last.Commit
	last.Commit, last.Task.Spec.TouchedByPeople = commit, touched
	return err
}

// regrade judges a plan's last commit as a new change, since what people have pushed may have taken its proof away.
func (l *Lander) regrade(ctx context.Context, delivery *pull.Delivery, p *plan, result *Result) error {
	t := &p.stack.Steps[len(p.stack.Steps)-1].Task
	if err := replay.RequireTrust(l.trust, l.workspaces, *t); err != nil {
		return err
	}
	terms, err := l.rejudgeOptions(ctx, *t)
	if err != nil {
		return err
	}
	receipt, err := l.referee.Judge(ctx, p.stack.Under(), p.stack.Tip(), terms)
	if err != nil {
		return err
	}
	result.Recheck = &receipt
	if !receipt.Passed {
		refusal := fault.Refused("recheck",
			"nothing was pushed for task %s, because it fails the gates with what people have pushed", t.ID)
		return errors.Join(refusal, l.restart(ctx, delivery, "it fails. "+receipt.Objection(), result))
	}
	worse := !receipt.Clear() && receipt.Headline() != t.Receipt.Headline()
	if p.batch.unread && worse {
		result.leaveOut(*t, "with what people have pushed to its pull request, it is "+receipt.Headline())
		return fault.Refused("recheck", "nothing was pushed for task %s: read its pull request, and accept it by id", t.ID)
	}
	t.Receipt = &receipt
	return nil
}

// restart has a revision done again on top of the commits of people, if there are any that its agent was not given.
func (l *Lander) restart(ctx context.Context, delivery *pull.Delivery, why string, result *Result) error {
	if !delivery.HasUnseenCommits() {
		return nil
	}
	t, err := delivery.Restart(ctx, why)
	result.Tasks = append(slices.DeleteFunc(result.Tasks, func(other task.Task) bool { return other.ID == t.ID }), t)
	return err
}
