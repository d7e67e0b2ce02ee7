package work

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/task"
)

// A Claimer leases tasks, each to whoever is to do it.
type Claimer struct {
	store  *task.Store
	checks *check.Set
	config config.Config
}

// NewClaimer returns a claimer that goes by the limits in some settings.
func NewClaimer(store *task.Store, checks *check.Set, cfg config.Config) *Claimer {
	return &Claimer{store: store, checks: checks, config: cfg}
}

// A Chooser finds the agent of a run.
type Chooser interface {
	Choose(context.Context) (agent.Choice, error)
}

// An Assignment is what came of a claim: a lease and its agent, or else a denial.
type Assignment struct {
	Lease  *task.Lease
	Crew   attempt.Crew
	Denial *task.Denial
}

// Claim leases a task to the built-in fixer or, failing that, to an agent, which is chosen only then.
func (c *Claimer) Claim(ctx context.Context, t task.Task, claim task.Claim, agents Chooser) (Assignment, error) {
	if denial := c.denyForeignRule(t); denial != nil {
		return Assignment{Denial: denial}, nil
	}
	wantsAgent, err := c.wantsAgent(ctx, t)
	if err != nil {
		return Assignment{}, err
	}
	var choice agent.Choice
	if wantsAgent {
		if choice, err = agents.Choose(ctx); err != nil {
			return Assignment{}, err
		}
	}

	switch {
	case choice.Adapter != nil:
		return c.leaseToAgent(ctx, t, claim, choice)
	case t.Fixable:
		claim.Agent = task.Builtin
		return c.lease(ctx, t, claim, attempt.Crew{})
	}
	return Assignment{Denial: task.Deny(task.AgentsStopped, "%s", choice.WhyNone)}, nil
}

// leaseToAgent leases a task to the chosen agent or, if its quota is spent, to the first fallback that is not paused.
// If all are paused, it returns the denial that lifts first.
func (c *Claimer) leaseToAgent(ctx context.Context, t task.Task, claim task.Claim, choice agent.Choice) (Assignment, error) {
	var soonest *task.Denial
	for i, adapter := range append([]agent.Adapter{choice.Adapter}, choice.Fallback...) {
		claim.Agent, claim.ReportsCost = adapter.Name(), adapter.ReportsCost()
		assigned, err := c.lease(ctx, t, claim, attempt.Crew{Agent: adapter, Examiners: choice.Examiners(adapter)})
		denial := assigned.Denial
		if denial == nil || denial.Pause == nil {
			return assigned, err
		}
		if isChosen := i == 0; isChosen && denial.Pause.Kind != agent.Quota {
			return assigned, err // only a spent quota calls for a fallback
		}
		if soonest == nil || !denial.Kind.Final() && denial.Until.Before(soonest.Until) {
			soonest = denial
		}
	}
	return Assignment{Denial: soonest}, nil
}

// claimFor leases a task to the connected agent that the claim names.
func (c *Claimer) claimFor(ctx context.Context, t task.Task, claim task.Claim, crew attempt.Crew) (Assignment, error) {
	if denial := c.denyForeignRule(t); denial != nil {
		return Assignment{Denial: denial}, nil
	}
	return c.lease(ctx, t, claim, crew)
}

func (c *Claimer) lease(ctx context.Context, t task.Task, claim task.Claim, crew attempt.Crew) (Assignment, error) {
	claim.Config = c.config
	claim.ExaminerReportsCost = t.Examinable() && slices.ContainsFunc(crew.Examiners, agent.Adapter.ReportsCost)
	lease, denial, err := c.store.Claim(ctx, t.ID, claim)
	return Assignment{Lease: lease, Crew: crew, Denial: denial}, err
}

// wantsAgent reports whether a task is better done by an agent. The built-in fixer
// cannot read what a person has said about its work.
func (c *Claimer) wantsAgent(ctx context.Context, t task.Task) (bool, error) {
	if !t.Fixable {
		return true, nil
	}
	notes, err := c.store.Notes(ctx, t)
	fromPerson := func(n task.Note) bool { return n.Task == t.ID && n.Kind != task.Conflict }
	return slices.ContainsFunc(notes, fromPerson), err
}

// denyForeignRule denies a task whose rule is not in this binary, but in a Go program that uses dojo as a library.
func (c *Claimer) denyForeignRule(t task.Task) *task.Denial {
	if call, reported := t.Spec.Reporter(); reported && c.checks.Foreign(call) {
		return task.Deny(task.Unrunnable, "only the program that has the rule %s can run it", t.Type)
	}
	return nil
}
