package work

import (
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/work/task"
)

// Lease claims a task for the built-in fixer or, failing that, for the agent, which is asked for only then.
func (s *Service) Lease(ctx context.Context, t task.Task, claim task.Claim, choose Chooser) (*task.Lease, *task.Denial, error) {
	if denial := s.unjudgeable(t); denial != nil {
		return nil, denial, nil
	}
	claim.Agent, claim.Config = task.Builtin, s.Config
	if t.Fixable {
		// The fixer cannot read what a person has said about its work, so an agent takes over if there is one.
		notes, err := s.Store.Notes(ctx, t)
		if err != nil {
			return nil, nil, err
		}
		if !slices.ContainsFunc(notes, func(n task.Note) bool { return n.Task == t.ID && n.Kind != task.Conflict }) {
			return s.Store.Claim(ctx, t.ID, claim)
		}
	}
	switch adapter, whyNone, err := choose(ctx); {
	case err != nil:
		return nil, nil, err
	case adapter != nil:
		claim.Agent, claim.ReportsCost = adapter.Name(), adapter.ReportsCost()
	case !t.Fixable:
		return nil, &task.Denial{Reason: whyNone, General: true, Final: true}, nil
	}
	return s.Store.Claim(ctx, t.ID, claim)
}

// unjudgeable denies a task whose findings came from a rule that only another
// program has. Here they would seem to be gone, as those of a disabled rule are.
func (s *Service) unjudgeable(t task.Task) *task.Denial {
	if len(t.Spec.Findings) == 0 || t.Spec.Call != nil ||
		slices.ContainsFunc(s.Rules, func(rule check.Rule) bool { return rule.Type == t.Type }) ||
		slices.ContainsFunc(s.Config.Check.Disable, func(name string) bool { return strings.EqualFold(name, t.Type) }) {
		return nil
	}
	return &task.Denial{Reason: "only the program that has the rule " + t.Type + " can run it", Final: true}
}
