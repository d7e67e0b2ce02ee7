package task

import (
	"context"

	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/db"
)

// A Throttle is how near the work is to its limits, and what they hold back.
type Throttle struct {
	// Agents counts those at work, and Unreviewed their fixes that a person has yet to decide on.
	Agents        int `json:"agents"`
	MaxAgents     int `json:"max_agents"`
	Unreviewed    int `json:"unreviewed"`
	MaxUnreviewed int `json:"max_unreviewed"`
	// Spent and Budget cover 24 hours.
	Spent  Spend `json:"spent"`
	Budget Spend `json:"budget"`
	// Held has the reasons that agents cannot start, then those that findings were not queued.
	Held []Hold `json:"held"`
}

// Throttle returns the state of the throttle under the given settings.
func (s *Store) Throttle(ctx context.Context, cfg config.Config) (Throttle, error) {
	return read(ctx, s, func(x tx) (Throttle, error) {
		limits := cfg.Work
		running := x.list(Claimed, Running)
		t := Throttle{
			Agents:        countAgents(running),
			MaxAgents:     limits.MaxConcurrentAgents,
			Unreviewed:    db.Value[int](x.Tx, "count_unreviewed", x.repo),
			MaxUnreviewed: limits.MaxUnreviewed,
			Spent:         x.spentInDay(),
			Budget:        Spend{limits.BudgetUSDPerDay, limits.TokensPerDay},
			Held:          []Hold{},
		}
		for _, p := range x.pauses() {
			if p.holds(x.now, x.now) {
				t.Held = append(t.Held, Hold{Reason: p.Provider + " is paused: " + p.Message, Until: Stamp{p.ends()}})
			}
		}
		if x.count(Filter{Statuses: []Status{Pending}}) > 0 {
			t.Held = append(t.Held, x.denials(running, cfg)...)
		}
		if scan := x.lastScan(); scan != nil {
			t.Held = append(t.Held, scan.Held...)
		}
		return t, nil
	})
}

// denials returns the reasons that a claim on a finding's task would be denied now.
// It runs the claim's own checks, so that what is shown cannot drift from what is enforced.
func (x tx) denials(running []Task, cfg config.Config) (holds []Hold) {
	next := Task{Origin: FromFinding}
	claim := Claim{Since: x.now, ReportsCost: true, Config: cfg}
	_, budget := x.reserve(next, running, claim)
	for _, denial := range []*Denial{x.checkThrottle(next, running, claim), budget} {
		if denial != nil {
			holds = append(holds, Hold{Reason: denial.Reason})
		}
	}
	return holds
}
