// Package app builds dojo's services from its settings, each only when it is
// asked for, and holds the lists of rules, gates and agent adapters.
package app

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/config"
	"github.com/dojo/dojo/internal/fault"
	"github.com/dojo/dojo/internal/proc"
	"github.com/dojo/dojo/internal/project"
	"github.com/dojo/dojo/internal/status"
	"github.com/dojo/dojo/internal/task"
)

// An App is dojo as seen from one directory. It is for one goroutine; the services it builds are for many.
type App struct {
	// Dir is the directory to act in, and Env the whole environment.
	Dir string
	Env []string
	Now func() time.Time
	// Warn is told what the user should know that is no reason to stop.
	Warn func(string)
	// Tools, if set, serves dojo's tools to each agent that works on a task.
	Tools func(ctx context.Context, taskID string) (tools agent.Tools, stop func(), err error)

	repository *Repository
	// shared is the PostgreSQL database. connected means that this app opened it, and did not inherit it.
	shared    *task.Shared
	connected bool
	// others are the apps in the repositories of projects that belong elsewhere, by root.
	others map[string]*App
}

// Close releases whatever the services hold, and removes the checkouts that they kept for reuse.
func (a *App) Close(ctx context.Context) (err error) {
	for _, other := range a.others {
		err = errors.Join(err, other.Close(ctx))
	}
	if a.repository != nil {
		err = errors.Join(err, a.repository.close(context.WithoutCancel(ctx)))
	}
	if a.connected {
		err = errors.Join(err, a.shared.Close())
	}
	return err
}

// Fresh returns an app in the same place that remembers nothing, and so reads the
// settings again. It may be called from many goroutines. The caller closes the result.
func (a *App) Fresh() *App {
	return &App{Dir: a.Dir, Env: a.Env, Now: a.Now, Warn: a.Warn, Tools: a.Tools, shared: a.shared}
}

// afresh does a job in the repository with a fresh app.
func afresh[T any](ctx context.Context, a *App, job func(*Repository) (T, error)) (result T, err error) {
	fresh := a.Fresh()
	r, err := fresh.Repository(ctx)
	if err == nil {
		result, err = job(r)
	}
	return result, errors.Join(err, fresh.Close(ctx))
}

func (a *App) getenv(name string) string { return proc.Getenv(a.Env, name) }

func (a *App) dirs() (config.Dirs, error) { return config.FindDirs(a.getenv("DOJO_HOME")) }

// load lays a repository's settings file over the user's.
func (a *App) load(repoFile config.File) (config.Config, error) {
	dirs, err := a.dirs()
	if err != nil {
		return config.Config{}, err
	}
	userFile, err := config.Read(os.Open, dirs.UserFile())
	if err != nil {
		return config.Config{}, err
	}
	cfg, err := config.Load(userFile, repoFile)
	if err != nil {
		return config.Config{}, err
	}
	return cfg, errors.Join(checkPostures(cfg), checkThresholds(cfg))
}

// Config returns the settings in force here, which outside a repository are the user's alone.
func (a *App) Config(ctx context.Context) (config.Config, error) {
	r, err := a.Repository(ctx)
	if NotARepository(err) {
		return a.load(config.File{})
	} else if err != nil {
		return config.Config{}, err
	}
	return r.Config()
}

// NotARepository reports whether err says that the directory is in no repository.
func NotARepository(err error) bool {
	e, ok := errors.AsType[*fault.Error](err)
	return ok && e.Code == "repository"
}

// Status returns the overview of the repository here and of a project, the active one if id is "". Either may be missing.
func (a *App) Status(ctx context.Context, id string) (status.Overview, error) {
	overview, err := a.repositoryStatus(ctx)
	if err != nil {
		return overview, err
	}
	store, err := a.Projects(ctx)
	if err != nil {
		return overview, err
	}
	switch p, err := store.View(ctx, id); {
	case err == nil:
		overview.Add(p, id != "", p.Home() != nil && (a.repository == nil || !p.In(a.repository.Git)))
	case !errors.Is(err, project.ErrNoActive):
		return overview, err
	}
	return overview, nil
}

func (a *App) repositoryStatus(ctx context.Context) (status.Overview, error) {
	r, err := a.Repository(ctx)
	if NotARepository(err) {
		return status.Overview{Next: "dojo demo"}, nil
	} else if err != nil {
		return status.Overview{}, err
	}
	cfg, err := r.Config()
	if err != nil {
		return status.Overview{}, err
	}
	store, err := r.Tasks(ctx)
	if err != nil {
		return status.Overview{}, err
	}
	return status.Of(ctx, r.Git, store, r.Trust.Trusted(cfg.Commands))
}
