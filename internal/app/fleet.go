package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/warning"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/fleet"
)

// Fleet returns what hands the tasks of a run to the workers.
func (r *Repository) Fleet(ctx context.Context, opts work.Options, flags AgentFlags) (work.Fleet, error) {
	shared, err := r.app.database(ctx)
	if err != nil {
		return nil, err
	}
	cfg, err := r.Config()
	if err != nil {
		return nil, err
	}
	opened, err := r.openTasks(ctx, toWrite)
	if err != nil {
		return nil, err
	}
	deps := fleet.RunDeps{Shared: shared, Repo: r.Git, Remote: opened.workspaces.Remote(), Limits: cfg.Work, Now: r.app.Now}
	return fleet.Begin(ctx, deps, opts, r.app.preferences(cfg, flags))
}

// WorkerOptions say what a worker serves.
type WorkerOptions struct {
	// Repos are URLs, or paths of the operator's own clones. With none, it is the repository here.
	Repos []string
	// Agents are names. The first also takes the tasks of a run that names none.
	Agents   []string
	Parallel int
	// Ready is told the repositories' keys and the agents, once the worker takes tasks.
	Ready  func(repos, agents []string)
	Report func(attempt.Event)
}

// Worker returns all that [fleet.Serve] needs, with a clone of each repository, which closing a closes.
func (a *App) Worker(ctx context.Context, opts WorkerOptions) (fleet.WorkerDeps, error) {
	shared, err := a.database(ctx)
	if err != nil {
		return fleet.WorkerDeps{}, err
	}
	cfg, err := a.Config(ctx)
	if err != nil {
		return fleet.WorkerDeps{}, err
	}
	if len(opts.Repos) == 0 {
		if a.repository == nil {
			return fleet.WorkerDeps{}, fault.Input("usage", "say what to serve: give --repo URL, or start the worker in a clone")
		}
		opts.Repos = []string{a.Dir}
	}
	if len(opts.Agents) == 0 {
		opts.Agents = []string{cmp.Or(a.preferences(cfg, AgentFlags{}).Named.Agent, agent.None)}
	}
	agents := slices.DeleteFunc(slices.Clone(opts.Agents), func(name string) bool { return name == agent.None })

	var clones []*fleet.Clone
	for _, typed := range opts.Repos {
		clone, err := a.workerClone(ctx, typed, agents, opts.Report)
		if err != nil {
			return fleet.WorkerDeps{}, err
		}
		clones = append(clones, clone)
	}
	return fleet.WorkerDeps{
		Shared: shared, Clones: clones, Agents: agents,
		Parallel: cmp.Or(opts.Parallel, cfg.Work.MaxConcurrentAgents, 1),
		Ready:    func(repos []string) { opts.Ready(repos, agents) },
		Report:   opts.Report,
		Warn:     warning.Sparingly(a.Warn, a.Now),
	}, nil
}

// A workerScope is what the app of a worker's own clone needs besides its folder.
type workerScope struct {
	// operator is the git directory of a clone whose trust counts here too, or "".
	operator string
	// origin is that of the run being served, whose commit's settings are in force. It is nil outside a run.
	origin *attempt.Origin
}

// fleetOrigin returns the origin of the run being served. It is nil in an app that is no worker's.
func (w *workerScope) fleetOrigin() *attempt.Origin {
	if w == nil {
		return nil
	}
	return w.origin
}

// view returns a worker's clone under the settings of its run.
func (w *workerScope) view(ctx context.Context, r *Repository) (*Repository, error) {
	at, _, err := r.At(ctx, w.origin.Commit)
	if err != nil {
		return nil, err
	}
	at.Trust.Also = w.operator
	at.Trust.Flags = fmt.Sprintf("-C %s --base %s", r.Git.Root, git.Short(w.origin.Commit))
	return at, nil
}

// workerClone clones a repository if this machine has not yet, and checks that its tasks can be done here.
func (a *App) workerClone(ctx context.Context, typed string, agents []string, report func(attempt.Event)) (*fleet.Clone, error) {
	dirs, err := a.dirs()
	if err != nil {
		return nil, err
	}
	source, err := fleet.Locate(ctx, typed, a.Dir, a.childEnv())
	if err != nil {
		return nil, err
	}
	own := a.Fresh()
	own.worker = &workerScope{}
	if source.Operator != nil {
		own.worker.operator = source.Operator.Common
	}
	if own.Dir, err = source.Clone(ctx, filepath.Join(dirs.State, "clones")); err != nil {
		return nil, err
	}
	a.closers = append(a.closers, own.Close)

	workspaces, err := own.readyToServe(ctx, agents)
	if err != nil {
		return nil, err
	}
	clone, err := fleet.NewClone(ctx, workspaces, func(ctx context.Context, terms fleet.Terms) (*fleet.Session, error) {
		return own.session(ctx, terms, agents, report)
	})
	if err != nil {
		return nil, err
	}
	a.closers = append(a.closers, clone.Close)
	return clone, nil
}

// readyToServe checks what every task in a worker's clone needs, so that a worker fails at its start and not on each task.
func (a *App) readyToServe(ctx context.Context, agents []string) (*workspace.Manager, error) {
	r, err := a.Repository(ctx)
	if err != nil {
		return nil, err
	}
	opened, err := r.openTasks(ctx, toRead)
	if err != nil {
		return nil, err
	}
	for _, name := range agents {
		chooser, err := a.Chooser(ctx, AgentFlags{Agent: name}, nil)
		if err != nil {
			return nil, err
		}
		if _, err := chooser.Choose(ctx); err != nil {
			return nil, err
		}
	}
	return opened.workspaces, r.Git.CheckIdentity(ctx)
}

// session builds the services of a worker's clone for one run. served are the worker's agents.
func (a *App) session(ctx context.Context, terms fleet.Terms, served []string, report func(attempt.Event)) (_ *fleet.Session, err error) {
	run := a.Fresh()
	run.worker = &workerScope{operator: a.worker.operator, origin: &terms.Origin}
	defer func() {
		if err != nil {
			err = errors.Join(err, run.Close(ctx))
		}
	}()
	r, err := run.Repository(ctx)
	if err != nil {
		return nil, err
	}
	cfg, err := r.Config()
	if err != nil {
		return nil, err
	}
	cfg, lowered := cfg.Under(terms.Limits)
	w, err := r.withConfig(cfg).workParts(ctx, report)
	if err != nil {
		return nil, err
	}

	preferences, err := terms.Preferences(served, cfg.Work.Cast)
	if err != nil {
		return nil, err
	}
	chooser, err := run.chooser(cfg, preferences, nil)
	if err != nil {
		return nil, err
	}
	return &fleet.Session{
		Claimer: work.NewClaimer(w.tasks.store, w.parts.checks, cfg),
		Runner:  w.runner, Agent: chooser, Lowered: lowered,
		Close: func(ctx context.Context) {
			w.tasks.maintenance.Tidy(ctx)
			if err := run.Close(ctx); err != nil {
				run.Warn(err.Error())
			}
		},
	}, nil
}
