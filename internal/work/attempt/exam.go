package attempt

import (
	"context"
	"errors"
	"fmt"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/work/exam"
	"github.com/dojo/dojo/internal/work/launch"
	"github.com/dojo/dojo/internal/work/task"
)

// examShare is the part of a lease's budget that its examiners may take together.
const examShare = 0.25

// An examination gets a task its exam, while the task's own agent is at work.
type examination struct {
	runner *Runner
	lease  *task.Lease
	order  exam.Order

	cancel context.CancelFunc
	// done is closed once exam is set.
	done chan struct{}
	exam referee.Exam
}

// startExam loads the task's exam. If it has none yet, the examiners are asked in the background, one after another.
func (a *Attempt) startExam(ctx context.Context, examiners []agent.Adapter) error {
	stored, err := a.runner.store.Exam(ctx, a.task)
	if err != nil {
		return err
	}
	canWrite := len(examiners) > 0 && a.task.Examinable()
	if stored == nil && !canWrite {
		return nil
	}
	left, err := a.lease.Allowance(ctx)
	if err != nil {
		return err
	}
	order := exam.Order{
		Name: a.task.Ref(""), Base: a.base, Brief: a.brief,
		Env: []string{"DOJO_TASK=" + a.task.ID}, Budget: left.Share.Part(examShare),
	}
	e := &examination{runner: a.runner, lease: a.lease, order: order, done: make(chan struct{})}
	// A connected agent's examiner outlives the call that began it.
	ctx, e.cancel = context.WithCancel(context.WithoutCancel(ctx))
	a.examination = e
	if stored != nil {
		e.exam = stored.Exam
		close(e.done)
		return nil
	}
	go func() {
		defer close(e.done)
		e.exam = e.write(ctx, examiners)
	}()
	return nil
}

// write returns the exam, or one with no files that says why. An examiner's failure never fails the task.
func (e *examination) write(ctx context.Context, examiners []agent.Adapter) referee.Exam {
	obstacle, err := e.runner.exams.Obstacle(ctx, e.order.Base)
	if err != nil {
		return referee.NoExam("", display.OneLine(err.Error()))
	}
	if obstacle != "" {
		return referee.NoExam("", obstacle)
	}
	var result exam.Result
	for _, examiner := range examiners {
		if result, err = e.ask(ctx, examiner); err != nil {
			result = exam.Result{Exam: referee.NoExam(examiner.Name(), display.OneLine(err.Error()))}
		}
		if result.Final || ctx.Err() != nil {
			break
		}
		e.report(Warning, "%s wrote no exam: %s", examiner.Name(), result.Exam.Missing)
	}
	return result.Exam
}

func (e *examination) ask(ctx context.Context, examiner agent.Adapter) (exam.Result, error) {
	name := examiner.Name()
	if pause, err := e.lease.Paused(ctx, name); err != nil || pause != "" {
		return exam.Result{Exam: referee.NoExam(name, pause)}, err
	}
	if !launch.Affords(examiner, e.order.Budget) {
		return exam.Result{Exam: referee.NoExam(name, "no budget is left for an examiner")}, nil
	}
	recorder, err := e.lease.RecordExaminer(ctx, examiner)
	if err != nil {
		return exam.Result{}, err
	}
	e.report(Milestone, "%s writes the exam, from the request alone", name)

	finishing := context.WithoutCancel(ctx)
	order := e.order
	order.Examiner = examiner
	order.OnTurn = func(turn agent.Turn) {
		if errors.Is(recorder.Add(finishing, turn), task.ErrLeaseLost) {
			e.cancel()
		}
	}
	result, err := e.runner.exams.Write(ctx, order)
	err = errors.Join(err, recorder.Charge(finishing, result.Run.CostUSD, result.Run.Tokens))
	e.order.Budget = e.order.Budget.Less(recorder.Charged())
	if fault := result.Run.Fault; fault != nil {
		err = errors.Join(err, e.lease.Pause(finishing, name, *fault))
	}
	return result, errors.Join(err, e.lease.EndExaminer(finishing, result.Exam, result.Final))
}

func (e *examination) report(kind EventKind, format string, args ...any) {
	e.runner.report(Event{kind, e.lease.Task, fmt.Sprintf(format, args...)})
}

// underWay reports whether an examiner may still be at work. e may be nil.
func (e *examination) underWay() bool {
	if e == nil {
		return false
	}
	select {
	case <-e.done:
		return false
	default:
		return true
	}
}

// stop ends the examiner's run, if there is one. e may be nil.
func (e *examination) stop() {
	if e != nil {
		e.cancel()
		<-e.done
	}
}

// awaitExam returns the task's exam once it is written, or nil if no examiner was asked.
func (a *Attempt) awaitExam(ctx context.Context) (*referee.Exam, error) {
	e := a.examination
	if e == nil {
		return nil, nil
	}
	if e.underWay() {
		a.report(Step, "waiting for the exam")
	}
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-e.done:
	}
	// An agent that is not confined could have read the exam.
	written := e.exam
	connected := a.brief.Worktree != ""
	written.Blind = written.Blind && !connected && a.checkout.Policy() != nil
	return &written, nil
}
