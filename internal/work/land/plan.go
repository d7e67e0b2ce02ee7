package land

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/replay"
	"github.com/dojo/dojo/internal/work/task"
)

// A plan is a batch replayed onto a commit. Making one changes no ref, file or task.
type plan struct {
	batch batch
	// stack has the tasks that add a commit, and present those whose change its base already has.
	stack   *replay.Stack
	present []replay.Step
	// conflicts go back to the queue. deferred stay as they are.
	conflicts, deferred []task.Task
	// folded means that the last commit has gained edits that people pushed to its pull request.
	folded bool
	// apartFrom names the remote branch that the stack is on, if its files are not those of HEAD.
	apartFrom string
}

// canRedo reports whether a task that is sent back would be done again on the plan's base, where its agent can see
// what is wrong. A revision starts from its pull request's target, and new work from HEAD.
func (p *plan) canRedo(t task.Task) bool { return p.apartFrom == "" || t.HasOpenProposal() }

// refuseApart leaves out a pull request for a fault that its agent would not see, and so sends nothing back.
func (p *plan) refuseApart(code, problem string, result *Result) error {
	last := p.batch.last()
	result.leaveOut(last, problem+" on "+p.apartFrom+"; bring that and your branch together first")
	return fault.Refused(code, "could not open the pull request of task %s", last.ID)
}

// stuck returns the tasks that cannot land, each with the reason.
func (p *plan) stuck() []task.Task { return slices.Concat(p.conflicts, p.deferred) }

// alreadyThere is the reason of a task that was accepted without adding a commit.
const alreadyThere = "its change was already on the branch"

func (p *plan) landings() []task.Landing {
	var all []task.Landing
	for _, step := range p.present {
		all = append(all, task.Landing{Task: step.Task.ID, Commit: step.Commit, Reason: alreadyThere})
	}
	for _, step := range p.stack.Steps {
		all = append(all, task.Landing{Task: step.Task.ID, Commit: step.Commit})
	}
	return all
}

func (l *Lander) plan(ctx context.Context, base string, b batch) (*plan, error) {
	p := &plan{batch: b, stack: replay.Onto(l.repo, base)}
	for _, t := range b.tasks {
		stuck := p.stuck()
		if at := slices.IndexFunc(stuck, func(other task.Task) bool { return slices.Contains(t.DependsOn, other.ID) }); at >= 0 {
			t.Reason = "a task that it depends on did not land"
			if stuck[at].Status.Delivered() {
				t.Reason = stuck[at].Reason
			}
			p.deferred = append(p.deferred, t)
			continue
		}
		if err := l.addToPlan(ctx, p, t); err != nil {
			return nil, fmt.Errorf("replaying task %s: %w", t.ID, err)
		}
	}
	return p, nil
}

func (l *Lander) addToPlan(ctx context.Context, p *plan, t task.Task) error {
	// A dependency that has been delivered comes along only if this branch lacks it.
	has, err := p.stack.HasDelivered(ctx, t)
	if err != nil || has {
		return err
	}
	if !t.Status.Delivered() {
		if err := l.warnOfUnverified(ctx, t); err != nil {
			return err
		}
	}

	// The user may have merged or picked the branch themselves.
	landed, err := replay.LandedIn(ctx, l.repo, t, p.stack.Base, "--not", t.Base)
	if err != nil {
		return err
	}
	if landed != "" {
		p.present = append(p.present, replay.Step{Task: t, Commit: landed})
		return nil
	}

	commit := t.Commit
	if examined, ok := p.batch.examined[t.ID]; ok {
		commit, t.Spec.Scope = examined.Commit, examined.Spec.Scope
	}
	switch result, err := p.stack.Add(ctx, t, commit); {
	case err != nil:
		return err
	case result.Status == replay.Present:
		p.present = append(p.present, replay.Step{Task: t, Commit: p.stack.Tip()})
	case result.Status == replay.Conflicted && t.Status.Delivered():
		return l.deferDependency(ctx, p, t, result.Conflict)
	case result.Status == replay.Conflicted && commit != t.Commit:
		t.Reason = "with its exam " + result.Conflict + "; accept it without --exam"
		p.deferred = append(p.deferred, t)
	case result.Status == replay.Conflicted:
		p.setAside(t, result.Conflict)
	}
	return nil
}

// deferDependency holds up the tasks that build on a proposed one that conflicts, unless the batch is a revision that has it inside.
func (l *Lander) deferDependency(ctx context.Context, p *plan, t task.Task, conflict string) error {
	if last := p.batch.last(); isRevision(last) {
		if absorbed, err := replay.Absorbs(ctx, l.repo, last.Commit, t); absorbed || err != nil {
			return err
		}
	}
	t.Reason = replay.DependencyConflict(t, conflict)
	p.deferred = append(p.deferred, t)
	return nil
}

func (l *Lander) warnOfUnverified(ctx context.Context, t task.Task) error {
	tip, err := l.repo.Resolve(ctx, "refs/heads/"+t.Branch)
	if tip != "" && tip != t.Commit {
		l.warn(t.Branch + " has commits that dojo did not verify. Only the verified one lands, and the branch stays")
	}
	return err
}

// setAside marks a task that conflicts, to be sent back. It only defers the task if the cause
// may be an earlier change to the same file, which still waits for review.
func (p *plan) setAside(t task.Task, conflict string) {
	for _, other := range p.batch.waiting {
		earlier := other.Status == task.Completed && other.CompletedAt.Before(t.CompletedAt.Time)
		if t.Overlaps(other) && earlier && !task.Contains(p.batch.tasks, other.ID) {
			t.Reason = fmt.Sprintf("it builds on %s, which you have to accept or reject first", other.ID)
			p.deferred = append(p.deferred, t)
			return
		}
	}
	t.Reason = conflict
	p.conflicts = append(p.conflicts, t)
}

// sendBack returns the tasks that conflict to the queue, and refuses if any task is stuck.
func (l *Lander) sendBack(ctx context.Context, p *plan, result *Result) error {
	var ids []string
	for _, t := range p.conflicts {
		sent, err := l.store.SendBack(ctx, t.ID, replay.BranchMoved().Conflict(t.Reason))
		if err != nil {
			return err
		}
		result.Tasks = append(result.Tasks, sent)
		ids = append(ids, t.ID)
	}
	for _, t := range p.deferred {
		if t.Status.Delivered() {
			continue // the tasks that build on it have its reason
		}
		result.leaveOut(t, t.Reason)
		ids = append(ids, t.ID)
	}
	if len(ids) > 0 {
		return fault.Refused("conflict", "could not land %s", strings.Join(ids, ", "))
	}
	return nil
}
