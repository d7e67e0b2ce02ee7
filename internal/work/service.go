package work

import (
	"context"
	"errors"
	"time"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/repo/trust"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/land"
	"github.com/dojo/dojo/internal/work/pull"
	"github.com/dojo/dojo/internal/work/task"
)

// Deps are what a [Service] uses.
type Deps struct {
	Repo        *git.Repo
	Trees       *tree.Source
	Workspaces  *workspace.Manager
	Trust       trust.Store
	Config      config.Config
	Store       *task.Store
	Checks      *check.Set
	Queue       *Queue
	Runner      *attempt.Runner
	Maintenance *land.Maintenance
	Pulls       *pull.Service
	Now         func() time.Time
	// Report is told what happens, from many goroutines.
	Report func(attempt.Event)
}

// A Service runs the tasks of one repository, whose commands are trusted.
type Service struct {
	repo        *git.Repo
	trees       *tree.Source
	workspaces  *workspace.Manager
	trust       trust.Store
	config      config.Config
	store       *task.Store
	checks      *check.Set
	queue       *Queue
	claimer     *Claimer
	runner      *attempt.Runner
	maintenance *land.Maintenance
	pulls       *pull.Service
	now         func() time.Time
	report      func(attempt.Event)
}

// NewService returns a service.
func NewService(deps Deps) *Service {
	return &Service{
		repo: deps.Repo, trees: deps.Trees, workspaces: deps.Workspaces, trust: deps.Trust, config: deps.Config,
		store: deps.Store, checks: deps.Checks, queue: deps.Queue, claimer: NewClaimer(deps.Store, deps.Checks, deps.Config),
		runner: deps.Runner, maintenance: deps.Maintenance, pulls: deps.Pulls,
		now: deps.Now, report: deps.Report,
	}
}

// Run does the work in this process. An agent is chosen only when a task
// first needs one. Run returns what it did even beside an error.
func (s *Service) Run(ctx context.Context, opts Options, agents Chooser) (result Result, err error) {
	defer s.maintenance.Tidy(ctx)
	r, err := s.newRun(ctx, opts, nil)
	if err != nil {
		return Result{}, err
	}
	holder, err := s.workspaces.Enter(ctx)
	if err != nil {
		return Result{}, err
	}
	defer holder.Close()

	d := s.newDispatcher(r, holder.Name, agents)
	failure := d.loop(ctx)
	result, err = r.result(context.WithoutCancel(ctx), holder.Name)
	result.lackedAgent = d.agent.lacking()
	return result, errors.Join(failure, err)
}

// RunOn is like [Service.Run], and has a fleet do the tasks. If ctx ends, the fleet goes on with what it has.
func (s *Service) RunOn(ctx context.Context, opts Options, fleet Fleet) (result Result, err error) {
	defer func() {
		s.maintenance.Tidy(ctx)
		if ctx.Err() == nil {
			s.maintenance.TidyRemote(ctx)
		}
	}()
	r, err := s.newRun(ctx, opts, new(fleet.Origin()))
	if err != nil {
		return Result{}, err
	}
	failure := newFollower(r, fleet).loop(ctx)
	result, err = r.result(context.WithoutCancel(ctx), fleet.Run())
	return result, errors.Join(failure, err)
}

// Ready returns the ids of the unfinished tasks that wait for no other task, and for nobody to name them.
func Ready(ctx context.Context, store *task.Store) ([]string, error) {
	unfinished, err := store.List(ctx, task.Pending, task.Claimed, task.Running)
	var ids []string
	for _, t := range unfinished {
		if !t.Held && !t.Waiting {
			ids = append(ids, t.ID)
		}
	}
	return ids, err
}
