package work

import (
	"context"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/work/attempt"
)

// A runAgent is the agent of one run, which is chosen when a task first needs it.
type runAgent struct {
	chooser Chooser
	// budgeted means that the run has a budget in money.
	budgeted bool
	report   func(attempt.Event)

	choice *agent.Choice
}

// Choose implements [Chooser].
func (a *runAgent) Choose(ctx context.Context) (agent.Choice, error) {
	if a.choice != nil {
		return *a.choice, nil
	}
	choice, err := a.chooser.Choose(ctx)
	if err != nil {
		return agent.Choice{}, err
	}
	a.choice = &choice
	for _, warning := range choice.Warnings {
		a.report(attempt.Event{Kind: attempt.Warning, Text: warning})
	}
	for _, adapter := range choice.All() {
		if a.budgeted && !adapter.ReportsCost() {
			const limits = "work.tokens_per_task, work.tokens_per_day and work.timeout"
			text := adapter.Name() + " reports no cost, so --budget cannot hold it; " + limits + " do"
			a.report(attempt.Event{Kind: attempt.Warning, Text: text})
		}
	}
	return choice, nil
}

// lacking reports whether an agent was asked for, and there was none.
func (a *runAgent) lacking() bool { return a.choice != nil && a.choice.Adapter == nil }
