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
	// Unproven attempts passed without their proof, and were sent back for it.
	Unproven Outcome = "unproven"
	// FailedExam attempts passed the gates, and were sent back with a test of the exam.
	FailedExam Outcome = "examined"
	// Needless attempts ended with the agent saying that the task needs no change.
	Needless Outcome = "obsolete"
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

	// key is the number of its row, which is negative for an examiner's run.
	key, round int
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

func (x tx) attempts(id string) []Attempt { return x.runs("attempts", id) }

func (x tx) runs(query, id string) []Attempt {
	return db.Rows(x.Tx, func(a *Attempt) []any {
		return []any{&a.key, &a.Number, &a.round, &a.Agent, &a.Actor, &a.Outcome, &a.Detail, &a.Commit, db.JSON(&a.Receipt),
			&a.CostUSD, &a.Tokens, db.Time(&a.StartedAt.Time), db.Time(&a.EndedAt.Time)}
	}, query, id)
}

func (x tx) endAttempt(id string, v Verdict) {
	x.Exec("end_attempt", id, v.Outcome, v.Detail, db.JSON(&v.Receipt), db.Time(&x.now))
}

// endRuns ends all that was under way on a task whose lease is over: an attempt, and an examiner's run beside it.
func (x tx) endRuns(id string, v Verdict) {
	x.endAttempt(id, v)
	x.Exec("end_exam_run", id, v.Outcome, v.Detail, db.Time(&x.now))
}

// SentBack reports whether the attempt passed the gates, and was sent back all the same.
func (a Attempt) SentBack() bool { return a.Outcome == Unproven || a.Outcome == FailedExam }

// An Allowance is what a task may still use.
type Allowance struct {
	// Share is what is left of the lease's reservation.
	Share Spend
	// ShareSpent means that the lease can buy no more, and BudgetSpent that the task cannot.
	ShareSpent, BudgetSpent bool
	// Refusals counts the agents' refused attempts since a person last reopened the task.
	Refusals int
	// AskedForProof and ShownExam mean that an attempt since then has been sent back for its proof, and with a test of the exam.
	AskedForProof, ShownExam bool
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
			switch {
			case a.round != t.round:
			case a.Outcome == Refused && a.Agent != Builtin:
				left.Refusals++
			case a.SentBack():
				left.AskedForProof = left.AskedForProof || a.Receipt.Advice != ""
				left.ShownExam = left.ShownExam || a.Receipt.Shown != ""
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

// Conclude ends the open attempt without completing the task.
func (l *Lease) Conclude(ctx context.Context, v Verdict) error {
	_, err := l.update(ctx, func(x tx, t *Task) {
		x.endAttempt(t.ID, v)
		t.DraftReady = false
		if v.Outcome == Refused {
			t.Receipt = v.Receipt
			x.Exec("score_actor", x.repo, t.Actor, 0.0)
		}
		// The tasks that depend on a needless one build on what it would have.
		if v.Outcome == Needless {
			for _, dependant := range db.Column[string](x.Tx, "dependants", t.ID) {
				for _, id := range t.DependsOn {
					x.Exec("insert_dependency", dependant, id)
				}
			}
		}
	})
	return err
}
