package land

import (
	"context"
	"fmt"
	"slices"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/replay"
	"github.com/dojo/dojo/internal/work/task"
)

// recheck runs the gates once on the whole of a plan, unless they have seen just that already.
// If they fail, nothing lands, and the first task with which they fail goes back to the queue.
func (l *Lander) recheck(ctx context.Context, p *plan, result *Result) error {
	steps := p.stack.Steps
	judged, err := l.alreadyJudged(ctx, steps)
	if err != nil || judged {
		return err
	}
	for _, step := range steps {
		if err := replay.RequireTrust(l.trust, l.workspaces, step.Task); err != nil {
			return err
		}
	}
	receipt, err := p.stack.Judge(ctx, l.referee)
	if err != nil {
		return err
	}
	result.Recheck = &receipt

	if !receipt.Passed && len(p.batch.examined) > 0 {
		// The exam may be at fault, as when a linter dislikes it, so no task is sent back.
		return fault.Refused("recheck", "nothing landed, because the gates fail with the exam's files. "+
			"Accept without --exam to land the change alone. %s", receipt.Feedback())
	}
	if !receipt.Passed {
		culprit, refusal, err := l.bisect(ctx, p.stack, receipt)
		if err != nil {
			return err
		}
		return l.refuseBatch(ctx, p, culprit, refusal, result)
	}
	if p.batch.unread {
		return requireStillProven(steps, receipt, result)
	}
	return nil
}

// requireStillProven refuses a batch that passed the gates again, but no longer well enough to land unread.
func requireStillProven(steps []replay.Step, receipt referee.Receipt, result *Result) error {
	if len(receipt.Concerns) > 0 {
		for _, step := range steps {
			result.leaveOut(step.Task, "its batch was run again on the branch as it is now, and "+receipt.Concern())
		}
		return fault.Refused("flaky", "nothing landed: read the tasks, and accept them by id")
	}
	if receipt.Untested && slices.ContainsFunc(steps, reliedOnTests) {
		for _, step := range steps {
			result.leaveOut(step.Task, "its batch changes code and is not tested on the branch as it is now")
		}
		return fault.Refused("untested", "nothing landed: mend the verify commands, or accept the tasks by id")
	}
	return nil
}

// alreadyJudged reports whether there is nothing new for the gates to see: no step, or
// one whose files are those that were judged, under the same verify settings.
func (l *Lander) alreadyJudged(ctx context.Context, steps []replay.Step) (bool, error) {
	if len(steps) != 1 {
		return len(steps) == 0, nil
	}
	only := steps[0]
	changes, err := l.repo.Diff(ctx, only.Task.Commit, only.Commit)
	if err != nil || len(changes) > 0 {
		return false, err
	}
	then, err := l.store.ClaimedUnder(ctx, only.Task.ID)
	// As text, a list that was stored as empty equals one that is absent.
	describe := func(v config.Verify) string {
		return fmt.Sprintf("%q %v %v", [][]string{v.Setup, v.Copy, v.Commands, v.DocsCommands, v.Reports}, v.Timeout, v.MemoryGB)
	}
	return describe(then.Verify) == describe(l.config.Verify), err
}

// reliedOnTests reports whether a step is an agent's that --all takes only because the verify commands passed on it.
func reliedOnTests(step replay.Step) bool {
	t := step.Task
	isAgentsCode := t.Agent != task.Builtin && !t.Spec.Scope.DocsOnly
	return isAgentsCode && t.Receipt != nil && t.Receipt.PassedCommands()
}

// bisect is given a stack and its refusal. It returns the first task with which the gates fail, and that refusal.
func (l *Lander) bisect(ctx context.Context, stack *replay.Stack, refusal referee.Receipt) (task.Task, referee.Receipt, error) {
	// good is a number of steps that is known to pass together, and bad one that is known to fail.
	good, bad := 0, len(stack.Steps)
	for bad-good > 1 {
		middle := (good + bad) / 2
		receipt, err := stack.First(middle).Judge(ctx, l.referee)
		switch {
		case err != nil:
			return task.Task{}, referee.Receipt{}, err
		case receipt.Passed:
			good = middle
		default:
			bad, refusal = middle, receipt
		}
	}
	return stack.Steps[bad-1].Task, refusal, nil
}

// refuseBatch sends back the task that breaks a batch, and leaves the others out.
func (l *Lander) refuseBatch(ctx context.Context, p *plan, culprit task.Task, receipt referee.Receipt, result *Result) error {
	if culprit.Status.Delivered() {
		return fault.Refused("recheck",
			"nothing landed, because this branch lacks the dependency %s, which fails here. %s", culprit.ID, receipt.Objection())
	}
	if !p.canRedo(culprit) {
		return p.refuseApart("recheck", "task "+culprit.ID+" fails the gates", result)
	}
	sent, err := l.store.SendBack(ctx, culprit.ID, replay.BranchMoved().Refusal(receipt))
	if err != nil {
		return err
	}
	result.Tasks = append(result.Tasks, sent)
	for _, step := range p.stack.Steps {
		if step.Task.ID != culprit.ID {
			result.leaveOut(step.Task, "its batch did not pass, but it may land without "+culprit.ID)
		}
	}
	return fault.Refused("recheck", "nothing landed, because task %s fails the gates once it is replayed", culprit.ID)
}
