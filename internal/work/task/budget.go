package task

import (
	"context"
	"math"
	"time"

	"github.com/dojo/dojo/internal/sys/db"
	"github.com/dojo/dojo/internal/sys/display"
)

// day is the sliding span of the daily budgets. A budget that renewed at
// midnight could be spent twice in one night.
const day = 24 * time.Hour

// Spend is money, and the tokens of runs that report no cost.
type Spend struct {
	USD    float64 `json:"usd"`
	Tokens int64   `json:"tokens"`
}

func (s Spend) minus(o Spend) Spend { return Spend{s.USD - o.USD, s.Tokens - o.Tokens} }
func (s Spend) least(o Spend) Spend { return Spend{min(s.USD, o.USD), min(s.Tokens, o.Tokens)} }

// Less returns what is left of an amount after another, which is never below nothing.
func (s Spend) Less(o Spend) Spend { return Spend{max(0, s.USD-o.USD), max(0, s.Tokens-o.Tokens)} }

// Part returns a fraction of an amount.
func (s Spend) Part(fraction float64) Spend {
	return Spend{s.USD * fraction, int64(math.Ceil(float64(s.Tokens) * fraction))}
}

// reserve works out the task's share: what is left of its own budget, or of
// the day's or the run's once every running task has spent all that it may.
func (x tx) reserve(t Task, running []Task, c Claim) (Spend, *Denial) {
	limits := c.Config.Work
	today := Spend{limits.BudgetUSDPerDay, limits.TokensPerDay}.minus(x.spentInDay())
	run := Spend{math.MaxFloat64, math.MaxInt64}
	if c.BudgetUSD > 0 {
		run.USD = c.BudgetUSD - x.spent("spent_since", x.repo, c.Since.UnixMilli(), c.payer()).USD
	}
	switch {
	case c.exhausts(run):
		return Spend{}, Deny(AgentsStopped, "this run's budget of %s is spent", display.USD(c.BudgetUSD))
	case today.Tokens <= 0:
		return Spend{}, atLimit(AgentsPaused, "the budget for 24 hours is spent", "tokens_per_day", limits.TokensPerDay)
	case c.exhausts(today):
		return Spend{}, atLimit(AgentsPaused, "the budget for 24 hours is spent", "budget_usd_per_day", limits.BudgetUSDPerDay)
	}
	for _, other := range running {
		today = today.minus(other.reserved)
		if other.payer() == c.payer() {
			run = run.minus(other.reserved)
		}
	}
	free := today.least(run)
	if c.exhausts(free) {
		return Spend{}, Deny(AgentsBusy, "running tasks have reserved the rest of the budget")
	}
	share := free.least(x.ownBudget(t, c))
	if !c.ReportsCost && !c.ExaminerReportsCost {
		share.USD = 0
	}
	return Spend{max(0, share.USD), max(0, share.Tokens)}, nil
}

// ownBudget is what is left of a task's budget, over all its leases since a person last reopened it.
func (x tx) ownBudget(t Task, c Claim) Spend {
	limits := c.Config.Work
	return Spend{limits.BudgetUSDPerTask, limits.TokensPerTask}.minus(x.spent("spent_in_round", t.ID, t.round))
}

// exhausts reports whether the claim's agent can do nothing with so little.
func (c Claim) exhausts(left Spend) bool {
	const rounding = 1e-6
	return left.Tokens <= 0 || c.ReportsCost && left.USD < rounding
}

func (x tx) spent(query string, args ...any) Spend {
	if rows := db.Rows(x.Tx, func(s *Spend) []any { return []any{&s.USD, &s.Tokens} }, query, args...); len(rows) > 0 {
		return rows[0]
	}
	return Spend{}
}

// SpentBy returns what one holder, or one run, has spent since it began.
func (s *Store) SpentBy(ctx context.Context, holder string, since time.Time) (Spend, error) {
	return read(ctx, s, func(x tx) (Spend, error) { return x.spent("spent_since", x.repo, since.UnixMilli(), holder), nil })
}

// SpentOnExams returns the part of [Store.SpentBy] that examiners took.
func (s *Store) SpentOnExams(ctx context.Context, holder string, since time.Time) (Spend, error) {
	return read(ctx, s, func(x tx) (Spend, error) { return x.spent("spent_on_exams", x.repo, since.UnixMilli(), holder), nil })
}

// SpentInDay returns what the last 24 hours have cost.
func (s *Store) SpentInDay(ctx context.Context) (Spend, error) {
	return read(ctx, s, func(x tx) (Spend, error) { return x.spentInDay(), nil })
}

func (x tx) spentInDay() Spend {
	return x.spent("spent_since", x.repo, x.now.Add(-day).UnixMilli(), "")
}
