package attempt

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/repo/trust"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/trace"
	"github.com/dojo/dojo/internal/work/exam"
	"github.com/dojo/dojo/internal/work/replay"
	"github.com/dojo/dojo/internal/work/task"
)

// A ToolServer serves dojo's tools to the agent of a task, on a socket under dir, until stop is called.
type ToolServer func(ctx context.Context, taskID, dir string) (tools agent.Tools, stop func(), err error)

// Deps are what a [Runner] uses.
type Deps struct {
	Repo       *git.Repo
	Trees      *tree.Source
	Workspaces *workspace.Manager
	Trust      trust.Store
	Config     config.Config
	Store      *task.Store
	Checks     *check.Set
	Lab        *lab.Lab
	Referee    *referee.Referee
	// Fleet is nil except on a worker, where it is the origin of the run. Work then starts
	// there in place of HEAD, and each verified branch goes to the remote in place of this clone.
	Fleet *Origin
	// Lessons returns what the repository's retrospectives have taught.
	Lessons func() (string, error)
	// Tools is nil if agents get none of dojo's.
	Tools ToolServer
	// Report is told what happens, from many goroutines.
	Report func(Event)
}

// A Runner makes attempts in one repository. It is safe for concurrent use.
type Runner struct {
	repo       *git.Repo
	trees      *tree.Source
	workspaces *workspace.Manager
	trust      trust.Store
	config     config.Config
	store      *task.Store
	checks     *check.Set
	lab        *lab.Lab
	referee    *referee.Referee
	exams      *exam.Writer
	fleet      *Origin
	lessons    func() (string, error)
	tools      ToolServer
	report     func(Event)
}

// NewRunner returns a runner.
func NewRunner(deps Deps) *Runner {
	return &Runner{
		repo: deps.Repo, trees: deps.Trees, workspaces: deps.Workspaces, trust: deps.Trust,
		config: deps.Config, store: deps.Store, checks: deps.Checks, lab: deps.Lab, referee: deps.Referee,
		exams: exam.NewWriter(deps.Lab, deps.Config),
		fleet: deps.Fleet, lessons: deps.Lessons, tools: deps.Tools, report: deps.Report,
	}
}

// publishes reports whether verified branches go to the remote.
func (r *Runner) publishes() bool { return r.fleet != nil }

// A Crew is who works on a task.
type Crew struct {
	// Agent is nil if the built-in fixer does the task.
	Agent agent.Adapter
	// Examiners are those who may write its exam, the best first.
	Examiners []agent.Adapter
}

// Do works on the task until its lease ends, with the built-in fixer if the
// lease is the fixer's and else with the agent. It returns the task as it then
// stands. An error is one that other tasks would meet too.
func (r *Runner) Do(ctx context.Context, lease *task.Lease, crew Crew) (task.Task, error) {
	attrs := trace.Attrs{Agent: cmp.Or(lease.Task.Actor, task.Builtin), Task: lease.Task.ID, Mode: lease.Task.Posture}
	ctx, finish := trace.Activity(ctx, attrs)
	t, err := r.hold(ctx, lease, func(ctx context.Context) error { return r.do(ctx, lease, crew) })
	finish(strings.TrimSuffix(string(t.Status)+": "+t.Reason, ": "), err)
	return t, err
}

// hold keeps the lease alive during some work. If that returns an error, it ends the lease accordingly.
func (r *Runner) hold(ctx context.Context, lease *task.Lease, work func(context.Context) error) (task.Task, error) {
	kept, stop := lease.Keep(ctx)
	err := work(kept)
	if errors.Is(err, errSentBack) {
		err = nil
	}
	ending, stopped := errors.AsType[*Stop](err)
	if err != nil && !stopped && kept.Err() != nil {
		err = context.Cause(kept)
	}
	stop()

	finishing := context.WithoutCancel(ctx)
	switch {
	case err == nil || errors.Is(err, task.ErrLeaseLost):
		// The lease goes on, or has ended already.
	case stopped:
		_, err = lease.End(finishing, ending.Status, ending.Reason)
	case ctx.Err() != nil:
		_, err = lease.End(finishing, task.Pending, "it was interrupted, and goes on from where it stopped")
	default:
		_, endErr := lease.End(finishing, task.Pending, err.Error())
		if !errors.Is(endErr, task.ErrLeaseLost) {
			err = errors.Join(err, endErr)
		}
	}
	if errors.Is(err, task.ErrLeaseLost) {
		r.report(Event{Warning, lease.Task, "it was cancelled or given to another process, so this one's work on it is dropped"})
		err = nil
	}
	t, getErr := r.store.Get(finishing, lease.Task.ID)
	return t, errors.Join(err, getErr)
}

func (r *Runner) do(ctx context.Context, lease *task.Lease, crew Crew) (err error) {
	ctx = workspace.TellWaits(ctx, func(text string) { r.report(Event{Milestone, lease.Task, text}) })
	a, err := r.Prepare(ctx, lease)
	if err != nil {
		return err
	}
	defer func() {
		if errors.Is(errors.Join(err, context.Cause(ctx)), task.ErrLeaseLost) {
			a.unsaved = false // the work is no longer wanted
		}
		if err := a.Close(ctx); err != nil {
			a.report(Warning, "%v", err)
		}
	}()
	if a.checkout == nil {
		return a.fix(ctx)
	}
	if err := a.startExam(ctx, crew.Examiners); err != nil {
		return err
	}

	ready := a.task.DraftReady && a.brief.Resumed
	for {
		if ready {
			// A draft that was finished but never judged costs nothing to judge again.
			a.report(Milestone, "judging the commit that an earlier run left")
			_, err = lease.Begin(ctx)
		} else {
			err = a.Run(ctx, crew.Agent)
		}
		var judged Judgement
		if err == nil {
			judged, err = a.Judge(ctx)
		}
		if err != nil || judged.Completed {
			return a.fallBack(ctx, err)
		}
		ready = false
	}
}

// RequireTrust returns an error unless every acceptance command that work on a task would run is trusted.
func (r *Runner) RequireTrust(ctx context.Context, t task.Task) error {
	if err := r.trust.Require("task "+t.ID, t.Spec.Trust()); err != nil || t.Project == "" {
		return err
	}
	tracks, err := r.store.OfProject(ctx, t.Project)
	if err != nil {
		return err
	}
	for _, other := range tracks {
		if !other.Status.Verified() {
			continue
		}
		if err := replay.RequireTrust(r.trust, r.workspaces, other); err != nil {
			return err
		}
	}
	return nil
}
