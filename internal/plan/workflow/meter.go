package workflow

import (
	"context"
	"errors"

	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/llm"
)

// A meter adds up one run of a skill, which has the budget of one task for all its calls.
type meter struct {
	limits config.Work
	// usd is nil until a call reports its cost. tokens counts the calls that do not.
	usd    *float64
	tokens int64
}

func (m *meter) left() (usd float64, tokens int64) {
	usd = m.limits.BudgetUSDPerTask
	if m.usd != nil {
		usd -= *m.usd
	}
	return usd, m.limits.TokensPerTask - m.tokens
}

// metered is a model that answers only while the budget lasts.
type metered struct {
	llm.Model
	spent  *meter
	report func(string)
}

func (m metered) Complete(ctx context.Context, req llm.Request) (llm.Completion, error) {
	if usd, tokens := m.spent.left(); usd <= 0 || tokens <= 0 {
		return llm.Completion{}, errors.New("the budget is spent (work.budget_usd_per_task or work.tokens_per_task)")
	}
	m.report("asking " + m.Name())
	got, err := m.Model.Complete(ctx, req)
	switch {
	case got.CostUSD == nil:
		m.spent.tokens += got.Tokens
	case m.spent.usd == nil:
		m.spent.usd = new(*got.CostUSD)
	default:
		*m.spent.usd += *got.CostUSD
	}
	return got, err
}
