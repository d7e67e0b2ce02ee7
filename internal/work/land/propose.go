package land

import (
	"context"
	"errors"
	"slices"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/githook"
	"github.com/dojo/dojo/internal/work/pull"
	"github.com/dojo/dojo/internal/work/task"
)

// isRevision reports whether a task waits with a new commit for a pull request that is open.
func isRevision(t task.Task) bool { return t.Status == task.Completed && t.HasOpenProposal() }

// withoutRevisions divides a batch into its revisions, which go to their pull requests, and the rest.
// A revision takes its dependencies along. A task that builds on any of those waits for the next accept,
// when it is known what became of them.
func withoutRevisions(b batch, result *Result) (rest batch, revisions []task.Task) {
	revised := task.InOrder(b.tasks, isRevision)
	goesFirst := func(t task.Task) bool { return t.Status == task.Completed && task.Contains(revised, t.ID) }
	var kept []task.Task
	for _, t := range b.tasks {
		if t.Status != task.Completed {
			continue
		}
		beneath := task.InOrder(b.tasks, func(other task.Task) bool { return other.ID == t.ID })
		isFirstRevision := slices.IndexFunc(beneath, isRevision) == len(beneath)-1
		switch at := slices.IndexFunc(beneath, goesFirst); {
		case at < 0:
			kept = append(kept, t)
		case isFirstRevision:
			revisions = append(revisions, t)
		case goesFirst(t) && !slices.ContainsFunc(beneath, isRevision):
			// It goes along with the revision that depends on it.
		default:
			result.leaveOut(t, "it builds on "+beneath[at].ID+", which goes to its pull request first; then accept this again")
		}
	}
	rest = b
	rest.tasks = task.InOrder(b.tasks, func(t task.Task) bool { return task.Contains(kept, t.ID) })
	return rest, revisions
}

// leaves returns the tasks that no other among them depends on. Each gets a pull request, which holds its dependencies too.
func leaves(tasks []task.Task) []task.Task {
	return slices.DeleteFunc(slices.Clone(tasks), func(leaf task.Task) bool {
		return slices.ContainsFunc(tasks, func(t task.Task) bool { return slices.Contains(t.DependsOn, leaf.ID) })
	})
}

// proposeAll opens or updates the pull request of each of some tasks in a batch. A refusal of one holds up no other.
func (l *Lander) proposeAll(ctx context.Context, b batch, tasks []task.Task, result *Result) error {
	var refusals error
	for _, last := range tasks {
		one := b
		one.tasks = task.InOrder(b.tasks, func(t task.Task) bool { return t.ID == last.ID })
		err := l.catchUp(ctx, one, result)
		if err == nil {
			err = l.propose(ctx, one, result)
		}
		if isFailure(err) {
			return err
		}
		refusals = errors.Join(refusals, err)
	}
	return refusals
}

// catchUp takes note, in the batch of one pull request, of the dependencies that have just gone out with another.
// It refuses the batch if a task has moved on in any other way, as when it was rejected or done again.
func (l *Lander) catchUp(ctx context.Context, b batch, result *Result) error {
	last := b.last()
	for i, chosen := range b.tasks {
		now, err := l.store.Get(ctx, chosen.ID)
		isDependency := chosen.ID != last.ID
		switch {
		case err != nil:
			return err
		case !hasMovedOn(chosen, now):
			continue
		case isDependency && now.Status.Delivered():
			b.tasks[i] = now
			continue
		case isDependency:
			result.leaveOut(last, "it depends on "+now.ID+", which has moved on")
		}
		return fault.Refused("stale",
			"nothing was pushed for task %s, because task %s has moved on, and is now %s", last.ID, now.ID, now.Status)
	}
	return nil
}

// propose delivers the last task of a batch, with the others beneath it.
func (l *Lander) propose(ctx context.Context, b batch, result *Result) error {
	last := b.last()
	delivery, ended, err := l.pulls.Prepare(ctx, last, result.Branch)
	if err != nil {
		result.Tasks = append(result.Tasks, ended...)
		return err
	}
	p, err := l.planPush(ctx, delivery, b)
	if err != nil {
		return err
	}
	for _, t := range p.conflicts {
		if !p.canRedo(t) {
			return p.refuseApart("conflict", t.Reason, result)
		}
	}
	if len(p.stuck()) > 0 {
		return l.sendBack(ctx, p, result)
	}
	if err := l.acceptPresent(ctx, p, result); err != nil {
		return err
	}
	if steps := p.stack.Steps; len(steps) == 0 || steps[len(steps)-1].Task.ID != last.ID {
		return nil // the target has its change already
	}
	if err := l.fold(ctx, delivery, p, result); err != nil {
		return err
	}
	return l.withHooks(ctx, p, func(hooks *githook.Runner) error { return l.push(ctx, delivery, p, hooks, result) })
}

// planPush replays a batch onto the target of its pull request.
func (l *Lander) planPush(ctx context.Context, delivery *pull.Delivery, b batch) (*plan, error) {
	p, err := l.plan(ctx, delivery.Base(), b)
	if err != nil {
		return nil, err
	}
	differences, err := l.repo.Diff(ctx, "HEAD", delivery.Base())
	if len(differences) > 0 {
		p.apartFrom = delivery.Target()
	}
	return p, err
}

// acceptPresent accepts the waiting tasks whose changes the target has already.
func (l *Lander) acceptPresent(ctx context.Context, p *plan, result *Result) error {
	var tasks []task.Task
	var landings []task.Landing
	for _, step := range p.present {
		if step.Task.Status == task.Completed {
			tasks = append(tasks, step.Task)
			landings = append(landings, task.Landing{Task: step.Task.ID, Commit: step.Commit, Reason: alreadyThere})
		}
	}
	return l.unlessTurnedDown(ctx, tasks, func() error {
		accepted, err := l.store.Accept(ctx, landings)
		result.Tasks = append(result.Tasks, accepted...)
		return err
	})
}

// push takes a plan past the user's hooks, the gates and the search for secrets, and then to its pull request.
func (l *Lander) push(ctx context.Context, delivery *pull.Delivery, p *plan, hooks *githook.Runner, result *Result) error {
	last := p.batch.last()
	if err := l.finish(ctx, p, hooks); err != nil {
		return err
	}
	secret, err := l.secretIn(ctx, p)
	if err != nil {
		return err
	}
	if secret != "" {
		result.leaveOut(last, secret)
		return fault.Refused("secret", "could not open the pull request of task %s", last.ID)
	}
	if p.folded {
		if err := l.regrade(ctx, delivery, p, result); err != nil {
			return err
		}
	}
	recheck, err := l.recheckPush(ctx, delivery, p, result)
	if err != nil {
		return err
	}

	push, err := delivery.Outgoing(ctx, p.stack.Tip())
	if err != nil {
		return err
	}
	if err := hooks.Push(ctx, push.Remote, push.Branch, push.Old, push.New); err != nil {
		return refusedByHook(err, last)
	}
	var pushed []task.Task
	for _, step := range p.stack.Steps {
		pushed = append(pushed, step.Task)
	}
	return l.unlessTurnedDown(ctx, pushed, func() error {
		proposed, err := delivery.Send(ctx, push, p.stack, recheck)
		result.Tasks = append(result.Tasks, proposed...)
		return err
	})
}

// recheckPush is [Lander.recheck] for a pull request. It returns the receipt, if the gates had to run.
func (l *Lander) recheckPush(ctx context.Context, delivery *pull.Delivery, p *plan, result *Result) (*referee.Receipt, error) {
	if p.folded && len(p.stack.Steps) == 1 {
		return nil, nil // it has just been graded
	}
	earlier := result.Recheck
	err := l.recheck(ctx, p, result)
	recheck := result.Recheck
	if recheck == earlier {
		return nil, err // the gates did not run
	}
	if !recheck.Passed {
		err = errors.Join(err, l.restart(ctx, delivery, "it fails. "+recheck.Objection(), result))
	}
	return recheck, err
}
