package work

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/sys/config"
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
	Lease *task.Lease
	// Adapter is nil if the built-in fixer does the task.
	Adapter agent.Adapter
	Denial  *task.Denial
}

// Claim leases a task to the built-in fixer or, failing that, to an agent, which is chosen only then.
func (c *Claimer) Claim(ctx context.Context, t task.Task, claim task.Claim, agents Chooser) (Assignment, error) {
	if denial := c.foreign(t); denial != nil {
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
		claim.Agent, claim.ReportsCost = choice.Adapter.Name(), choice.Adapter.ReportsCost()
	case t.Fixable:
		claim.Agent = task.Builtin
	default:
		return Assignment{Denial: task.Deny(task.AgentsStopped, "%s", choice.WhyNone)}, nil
	}
	assigned, err := c.lease(ctx, t, claim)
	assigned.Adapter = choice.Adapter
	return assigned, err
}

// claimFor leases a task to the connected agent that the claim names.
func (c *Claimer) claimFor(ctx context.Context, t task.Task, claim task.Claim) (Assignment, error) {
	if denial := c.foreign(t); denial != nil {
		return Assignment{Denial: denial}, nil
	}
	return c.lease(ctx, t, claim)
}

func (c *Claimer) lease(ctx context.Context, t task.Task, claim task.Claim) (Assignment, error) {
	claim.Config = c.config
	lease, denial, err := c.store.Claim(ctx, t.ID, claim)
	return Assignment{Lease: lease, Denial: denial}, err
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

// foreign denies a task whose findings came from a rule that only another program has.
func (c *Claimer) foreign(t task.Task) *task.Denial {
	if call, reported := t.Spec.Reporter(); reported && c.checks.Foreign(call) {
		return task.Deny(task.Unrunnable, "only the program that has the rule %s can run it", t.Type)
	}
	return nil
}
