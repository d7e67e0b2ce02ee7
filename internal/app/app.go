// Package app builds dojo's services from its settings, each only when it is
// asked for, and holds the lists of rules, gates and agent adapters.
package app

import (
	"context"
	"errors"
	"time"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/work/task"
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
	Tools func(ctx context.Context, a *App, taskID string) (tools agent.Tools, stop func(), err error)

	repository *Repository
	// shared is the PostgreSQL database. connected means that this app opened it, and did not inherit it.
	shared    *task.Shared
	connected bool
	// serving is set in a worker's clone.
	serving *serving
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
	return &App{Dir: a.Dir, Env: a.Env, Now: a.Now, Warn: a.Warn, Tools: a.Tools, shared: a.shared, serving: a.serving}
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

// NotARepository reports whether err says that the directory is in no repository.
func NotARepository(err error) bool {
	e, ok := errors.AsType[*fault.Error](err)
	return ok && e.Code == "repository"
}
