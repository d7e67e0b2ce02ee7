package task

import (
	"context"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/sys/db"
)

// An Outcome is how an attempt ended.
type Outcome string

const (
	// Underway attempts have not ended.
	Underway Outcome = "running"
	// Passed attempts satisfied the referee.
	Passed Outcome = "completed"
	// Refused attempts did not. They alone spend a retry.
	Refused Outcome = "failed"
	// GaveUp attempts ended with the agent saying that it cannot do the task.
	GaveUp Outcome = "blocked"
	// Interrupted attempts were stopped by a person, a limit or a provider's fault.
	Interrupted Outcome = "interrupted"
	// Lost attempts died with their holder.
	Lost Outcome = "lost"
)

// A Verdict is the end of an attempt.
type Verdict struct {
	Outcome Outcome          `json:"outcome"`
	Detail  string           `json:"detail"`
	Receipt *referee.Receipt `json:"receipt"`
}

// An Attempt is one try at a task: one run of an agent, and one judgement.
type Attempt struct {
	Number int `json:"number"`
	Verdict
	Agent     string   `json:"agent"`
	Actor     string   `json:"actor"`
	Commit    string   `json:"commit"`
	CostUSD   *float64 `json:"cost_usd"`
	Tokens    int64    `json:"tokens"`
	StartedAt Stamp    `json:"started_at"`
	EndedAt   Stamp    `json:"ended_at"`

	round int
}

// Attempts returns a task's attempts in order.
func (s *Store) Attempts(ctx context.Context, id string) ([]Attempt, error) {
	return read(ctx, s, func(x tx) ([]Attempt, error) { return x.attempts(id), nil })
}

// MadeFor reports whether a commit is the work of an attempt on one of a project's tracks.
func (s *Store) MadeFor(ctx context.Context, project, commit string) (bool, error) {
	return read(ctx, s, func(x tx) (bool, error) {
		return db.Value[int](x.Tx, "count_made_for", x.repo, project, commit) > 0, nil
	})
}

func (x tx) attempts(id string) []Attempt {
	return db.Rows(x.Tx, func(a *Attempt) []any {
		return []any{&a.Number, &a.round, &a.Agent, &a.Actor, &a.Outcome, &a.Detail, &a.Commit, db.JSON(&a.Receipt),
			&a.CostUSD, &a.Tokens, db.Time(&a.StartedAt.Time), db.Time(&a.EndedAt.Time)}
	}, "attempts", id)
}

func (x tx) endAttempt(id string, v Verdict) {
	x.Exec("end_attempt", id, v.Outcome, v.Detail, db.JSON(&v.Receipt), db.Time(&x.now))
}

// An Allowance is what a task may still use.
type Allowance struct {
	// Share is what is left of the lease's reservation.
	Share Spend
	// ShareSpent means that the lease can buy no more, and BudgetSpent that the task cannot.
	ShareSpent, BudgetSpent bool
	// Refusals counts the agents' refused attempts since a person last reopened the task.
	Refusals int
}

// Allowance returns what the task may still use.
func (l *Lease) Allowance(ctx context.Context) (Allowance, error) {
	return read(ctx, l.store, func(x tx) (Allowance, error) {
		t, err := l.current(x)
		left := Allowance{
			Share:       t.reserved,
			ShareSpent:  l.claim.exhausts(t.reserved),
			BudgetSpent: l.claim.exhausts(x.ownBudget(t, l.claim)),
		}
		for _, a := range x.attempts(t.ID) {
			if a.round == t.round && a.Outcome == Refused && a.Agent != Builtin {
				left.Refusals++
			}
		}
		return left, err
	})
}

// Begin opens an attempt and returns its number.
func (l *Lease) Begin(ctx context.Context) (number int, err error) {
	_, err = l.update(ctx, func(x tx, t *Task) {
		number = db.Value[int](x.Tx, "insert_attempt",
			t.ID, t.round, t.Lease, t.payer(), t.Agent, t.Actor, db.Time(&x.now), x.repo)
	})
	return number, err
}

// Charge records what an attempt cost, and takes it from the lease's share.
// The attempt's own bill is the one thing that a lost lease may still write,
// since the money is gone either way and the budgets must know.
func (l *Lease) Charge(ctx context.Context, attempt int, costUSD *float64, tokens int64) error {
	return l.store.write(context.WithoutCancel(ctx), func(x tx) error {
		bill := l.bill(x, attempt, costUSD, tokens)
		if t, err := l.current(x); err == nil {
			left := t.reserved.minus(bill)
			t.reserved = Spend{max(0, left.USD), max(0, left.Tokens)}
			x.save(t)
		}
		return nil
	})
}

// bill stores an attempt's spend so far, and returns what it counts for.
func (l *Lease) bill(x tx, attempt int, costUSD *float64, tokens int64) Spend {
	// A CLI that is stopped never says what it cost. Taking that for nothing
	// would let a run of timeouts spend without end, so it is priced high.
	const usdPerToken = 25.0 / 1e6
	bill := Spend{Tokens: tokens}
	if costUSD != nil {
		bill = Spend{USD: *costUSD}
	} else if l.claim.ReportsCost {
		bill = Spend{USD: float64(tokens) * usdPerToken}
	}
	x.Exec("set_attempt_spend", l.Task.ID, attempt, costUSD, tokens, bill.USD, bill.Tokens)
	return bill
}

// Conclude ends the open attempt without completing the task.
func (l *Lease) Conclude(ctx context.Context, v Verdict) error {
	_, err := l.update(ctx, func(x tx, t *Task) {
		x.endAttempt(t.ID, v)
		t.DraftReady = false
		if v.Outcome == Refused {
			t.Receipt = v.Receipt
			x.Exec("score_actor", x.repo, t.Actor, 0.0)
		}
	})
	return err
}
