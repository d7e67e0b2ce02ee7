package task

import (
	"context"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/db"
)

// A Recorder stores the conversation and the spend of one agent's run, as they happen.
type Recorder struct {
	lease       *Lease
	attempt     int
	reportsCost bool
	// actor is "" for an examiner.
	actor string
	batch int
	turns []agent.Turn
	// usesTools means that the agent reports its tool calls. Until then, what it says is all that shows what it does.
	usesTools bool
	charged   Spend
}

// Record starts the record of an attempt whose agent stands in cwd. Its work will outdate a finished draft.
func (l *Lease) Record(ctx context.Context, attempt int, cwd string) (*Recorder, error) {
	_, err := l.update(ctx, func(x tx, t *Task) {
		t.DraftReady = false
		x.Exec("move_actor", x.repo, t.Actor, cwd, "")
	})
	return &Recorder{lease: l, attempt: attempt, reportsCost: l.claim.ReportsCost, actor: l.Task.Actor}, err
}

// Add stores a turn, and the tokens used so far, so that a crash does not lose their count.
func (r *Recorder) Add(ctx context.Context, turn agent.Turn) error {
	if len(r.turns) == turnsPerMoment {
		r.batch++
		r.turns = nil
	}
	r.turns = append(r.turns, turn)
	r.usesTools = r.usesTools || turn.Kind == agent.ToolUse
	return r.lease.store.write(ctx, func(x tx) error {
		t, err := r.lease.current(x)
		if err != nil {
			return err
		}
		var action string
		if turn.Kind == agent.ToolUse || !r.usesTools {
			action = Gist(turn)
		}
		x.Exec("set_moment", t.ID, r.attempt, r.batch, db.JSON(&r.turns))
		r.bill(x, nil, turn.Tokens)
		x.Exec("move_actor", x.repo, r.actor, turn.Cwd, action)
		return nil
	})
}

// Charge records what the run cost, and takes it from the lease's share.
// The run's own bill is the one thing that a lost lease may still write,
// since the money is gone either way and the budgets must know.
func (r *Recorder) Charge(ctx context.Context, costUSD *float64, tokens int64) error {
	return r.lease.store.write(context.WithoutCancel(ctx), func(x tx) error {
		r.charged = r.bill(x, costUSD, tokens)
		if t, err := r.lease.current(x); err == nil {
			t.reserved = t.reserved.Less(r.charged)
			x.save(t)
		}
		return nil
	})
}

// Charged returns what [Recorder.Charge] took.
func (r *Recorder) Charged() Spend { return r.charged }

// bill stores the run's spend so far, and returns what it counts for.
func (r *Recorder) bill(x tx, costUSD *float64, tokens int64) Spend {
	var bill Spend
	switch {
	case costUSD != nil && *costUSD > 0:
		bill.USD = *costUSD
	case costUSD == nil && r.reportsCost:
		// A CLI that is stopped never says what it cost. Taking that for nothing
		// would let a run of timeouts spend without end, so it is priced high.
		bill.USD = float64(tokens) * agent.USDPerToken
	default:
		// A cost of zero may only mean that the CLI does not know the model's price.
		bill.Tokens = tokens
	}
	x.Exec("set_attempt_spend", r.lease.Task.ID, r.attempt, costUSD, tokens, bill.USD, bill.Tokens)
	return bill
}
