package task

import (
	"context"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/sys/db"
)

// An Exam is a task's exam, with what all of its examiners' runs have used.
type Exam struct {
	referee.Exam
	// CostUSD is nil if none of them reported a cost.
	CostUSD *float64 `json:"cost_usd"`
	Tokens  int64    `json:"tokens"`
}

// Exam returns a task's exam, or nil if none has been written. It is not for the task's agent to see.
func (s *Store) Exam(ctx context.Context, t Task) (*Exam, error) {
	return read(ctx, s, func(x tx) (*Exam, error) {
		found := db.Rows(x.Tx, func(e *Exam) []any { return []any{db.JSON(&e.Exam)} }, "exam", t.ID)
		if len(found) == 0 || !t.Examinable() {
			return nil, nil
		}
		exam := &found[0]
		exam.CostUSD = t.ExamCostUSD
		for _, run := range x.runs("exam_runs", t.ID) {
			exam.Tokens += run.Tokens
		}
		return exam, nil
	})
}

// RecordExaminer begins the record of an examiner's run, which goes on beside the task's attempts.
func (l *Lease) RecordExaminer(ctx context.Context, examiner agent.Adapter) (*Recorder, error) {
	r := &Recorder{lease: l, reportsCost: examiner.ReportsCost()}
	_, err := l.update(ctx, func(x tx, t *Task) {
		r.attempt = db.Value[int](x.Tx, "insert_exam_run", t.ID, t.round, t.Lease, t.payer(), examiner.Name(), db.Time(&x.now), x.repo)
	})
	return r, err
}

// EndExaminer ends that record. If final is set the exam is the task's from now on, and otherwise another may be written.
func (l *Lease) EndExaminer(ctx context.Context, exam referee.Exam, final bool) error {
	_, err := l.update(ctx, func(x tx, t *Task) {
		outcome := Interrupted
		if final {
			outcome = Passed
			x.Exec("set_exam", t.ID, db.JSON(&exam))
		}
		x.Exec("end_exam_run", t.ID, outcome, exam.Missing, db.Time(&x.now))
	})
	return err
}
