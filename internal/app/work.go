package app

import (
	"context"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/plan/commission"
	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/land"
)

// Queue returns what makes tasks, and creates the store if there is none.
func (r *Repository) Queue(ctx context.Context) (*work.Queue, error) {
	return r.openQueue(ctx, toWrite)
}

// DryRunQueue returns a queue that is only for [work.Queue.DryRun], and for which nothing is created or recovered.
func (r *Repository) DryRunQueue(ctx context.Context) (*work.Queue, error) {
	return r.openQueue(ctx, toDryRun)
}

func (r *Repository) openQueue(ctx context.Context, purpose access) (*work.Queue, error) {
	cfg, err := r.Config()
	if err != nil {
		return nil, err
	}
	// A bad projects_dir would stop the work on any task, so refuse it before one is queued.
	if _, err := r.app.Projects(ctx); err != nil {
		return nil, err
	}
	opened, err := r.openTasks(ctx, purpose)
	if err != nil {
		return nil, err
	}
	return r.queue(cfg, opened), nil
}

func (r *Repository) queue(cfg config.Config, opened *openStore) *work.Queue {
	return work.NewQueue(work.QueueDeps{
		Repo: r.Git, Trees: r.Trees, Config: cfg,
		Store: opened.store, Lab: r.lab(cfg), Trust: r.Trust, Shared: opened.workspaces.Shared(), Warn: r.app.Warn,
	})
}

// workParts are the parts that make attempts.
type workParts struct {
	parts    trustedParts
	tasks    *openStore
	projects project.Store
	runner   *attempt.Runner
}

// workParts builds those parts, provided that work can be judged and committed here.
func (r *Repository) workParts(ctx context.Context, report func(attempt.Event)) (workParts, error) {
	parts, err := r.trustedParts(ctx)
	if err != nil {
		return workParts{}, err
	}
	if err := r.Git.CheckIdentity(ctx); err != nil {
		return workParts{}, err
	}
	opened, err := r.openTasks(ctx, toWrite)
	if err != nil {
		return workParts{}, err
	}
	projects, err := r.app.Projects(ctx)
	if err != nil {
		return workParts{}, err
	}
	runner := attempt.NewRunner(attempt.Deps{
		Repo: r.Git, Trees: r.Trees, Workspaces: opened.workspaces, Trust: r.Trust, Config: parts.config,
		Store: opened.store, Checks: parts.checks, Lab: parts.lab, Referee: r.referee(parts),
		Fleet:   r.app.worker.fleetOrigin(),
		Lessons: func() (string, error) { return projects.Lessons(r.Git) },
		Tools:   r.app.toolServer(),
		Report:  commission.Follow(ctx, projects, report),
	})
	return workParts{parts: parts, tasks: opened, projects: projects, runner: runner}, nil
}

func (a *App) toolServer() attempt.ToolServer {
	if a.Tools == nil {
		return nil
	}
	return func(ctx context.Context, taskID, dir string) (agent.Tools, func(), error) {
		return a.Tools(ctx, a, taskID, dir)
	}
}

// Work returns the service that runs tasks, provided that there is a commit to start from,
// that the repository's commands are trusted, and that git knows who is committing.
func (r *Repository) Work(ctx context.Context, report func(attempt.Event)) (*work.Service, error) {
	if _, err := r.Git.Head(ctx); err != nil {
		return nil, err
	}
	w, err := r.workParts(ctx, report)
	if err != nil {
		return nil, err
	}
	return work.NewService(work.Deps{
		Repo: r.Git, Trees: r.Trees, Workspaces: w.tasks.workspaces, Trust: r.Trust, Config: w.parts.config,
		Store: w.tasks.store, Checks: w.parts.checks, Queue: r.queue(w.parts.config, w.tasks),
		Runner: w.runner, Maintenance: w.tasks.maintenance, Pulls: r.pulls(w.parts.config, w.tasks),
		Now: r.app.Now, Report: commission.Follow(ctx, w.projects, report),
	}), nil
}

// Preview returns the view of the work so far on a running task, under the settings that it was claimed with.
func (r *Repository) Preview(ctx context.Context, id string) (*attempt.Preview, error) {
	store, err := r.Tasks(ctx)
	if err != nil {
		return nil, err
	}
	t, cfg, err := attempt.UnderWay(ctx, store, r.clone.workspaces, id)
	if err != nil {
		return nil, err
	}
	own, err := r.Config()
	if err != nil {
		return nil, err
	}
	cfg.Work.WarmGB = own.Work.WarmGB // this limit belongs to the machine, so no task records it
	parts, err := r.withConfig(cfg).trustedParts(ctx)
	if err != nil {
		return nil, err
	}
	return attempt.NewPreview(t, r.Git, r.Trees, r.clone.workspaces, parts.checks, r.referee(parts)), nil
}

// OwnTask returns the task whose agent started this process, or "". Some CLIs
// pass on no environment, so running in the task's checkout counts too.
func (a *App) OwnTask(ctx context.Context) string {
	if id := a.getenv("DOJO_TASK"); id != "" {
		return id
	}
	r, err := a.Repository(ctx)
	if err != nil {
		return ""
	}
	return attempt.InCheckout(r.clone.workspaces, r.Git.Root)
}

// Review returns the service that shows changes and turns them down.
func (r *Repository) Review(ctx context.Context) (*land.Review, error) {
	opened, err := r.openTasks(ctx, toRead)
	if err != nil {
		return nil, err
	}
	return land.NewReview(r.Git, opened.workspaces, opened.store, opened.maintenance, r.app.Warn), nil
}

// Lander returns the service that accepts tasks, provided that the repository's commands are trusted.
func (r *Repository) Lander(ctx context.Context) (*land.Lander, error) {
	parts, err := r.trustedParts(ctx)
	if err != nil {
		return nil, err
	}
	opened, err := r.openTasks(ctx, toRead)
	if err != nil {
		return nil, err
	}
	return land.NewLander(land.Deps{
		Repo: r.Git, Workspaces: opened.workspaces, Trust: r.Trust, Config: parts.config,
		Store: opened.store, Referee: r.referee(parts), Lab: parts.lab, Maintenance: opened.maintenance,
		Pulls: r.pulls(parts.config, opened), Warn: r.app.Warn,
	}), nil
}
