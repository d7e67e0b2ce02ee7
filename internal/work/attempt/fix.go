package attempt

import (
	"context"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/work/task"
)

// fix makes the repairs that need no agent. They face the same gates as an agent's,
// and what does not pass is left for one.
func (a *Attempt) fix(ctx context.Context) error {
	repair, err := a.repair(ctx)
	if err != nil {
		return err
	}
	if repair.Tree == "" {
		return a.handOver(ctx, repair.WhyNot)
	}

	a.task.Spec.Findings = repair.Fixed
	a.progress = repair
	if _, err := a.lease.Begin(ctx); err != nil {
		return err
	}
	receipt, err := a.submit(ctx, repair.Tree)
	if err != nil || receipt.Passed {
		return err
	}
	refusal := task.Verdict{Outcome: task.Refused, Detail: receipt.Objection(), Receipt: &receipt}
	if err := a.lease.Conclude(ctx, refusal); err != nil {
		return err
	}
	return a.handOver(ctx, "it was refused by "+receipt.Objection())
}

func (a *Attempt) repair(ctx context.Context) (check.Repair, error) {
	r := a.runner
	base, err := r.trees.Commit(ctx, a.base)
	if err != nil {
		return check.Repair{}, err
	}
	rule, call := a.rule()
	if rule.Costly {
		a.report(Step, "running the fix command")
	}
	return r.checks.Fix(ctx, r.repo, r.trees, base, call, a.task.Spec.Findings)
}

func (a *Attempt) handOver(ctx context.Context, whyNot string) error {
	_, err := a.lease.HandOver(ctx, "it needs an agent, as the automatic fix does not serve: "+whyNot)
	return err
}
