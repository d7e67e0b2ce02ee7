// Package app builds dojo's services from its settings, each only when it is asked for,
// and holds the lists of rules, gates, toolchains and agent adapters. It only wires: a builder may
// refuse, for example when commands are not trusted, but what a service does belongs in the folder that owns it.
package app

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/db"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/work/task"
)

// TokenVariable holds the token of `dojo serve`, with which anyone can accept a change.
const TokenVariable = "DOJO_TOKEN"

// An App is dojo as seen from one directory. It is for one goroutine; the services it builds are for many.
type App struct {
	// Dir is the directory to act in, and Env the whole environment.
	Dir string
	Env []string
	Now func() time.Time
	// Warn is told what the user should know that is no reason to stop.
	Warn func(string)
	// Tools, if set, serves dojo's tools to each agent that works on a task.
	Tools func(ctx context.Context, a *App, taskID, dir string) (tools agent.Tools, stop func(), err error)
	// ExtraRules are those of a program that embeds dojo.
	ExtraRules []check.Rule

	// worker is set in a worker's own clone.
	worker *workerScope
	// temporary is set in an app that [App.Fresh] made. Closing one skips [App.restrictRecords], which its parent does once.
	temporary bool

	// The rest is opened when it is first needed.
	repository *Repository
	// shared is the PostgreSQL database. ownsShared means that this app opened it, and did not inherit it.
	shared     *task.Shared
	ownsShared bool
	// others are the apps in the repositories of projects that belong elsewhere, by root.
	others map[string]*App
	// closers release what else the app has opened. They are called in reverse order.
	closers []func(context.Context) error
}

// Close releases whatever the services hold.
func (a *App) Close(ctx context.Context) (err error) {
	for _, release := range slices.Backward(a.closers) {
		err = errors.Join(err, release(ctx))
	}
	for _, other := range a.others {
		err = errors.Join(err, other.Close(ctx))
	}
	if a.repository != nil {
		err = errors.Join(err, a.repository.close())
	}
	if !a.temporary {
		a.restrictRecords()
	}
	if a.ownsShared {
		err = errors.Join(err, a.shared.Close())
	}
	return err
}

// Fresh returns an app in the same place that remembers nothing, and so reads the
// settings again. It may be called from many goroutines. The caller closes the result.
func (a *App) Fresh() *App {
	return &App{
		Dir: a.Dir, Env: a.Env, Now: a.Now, Warn: a.Warn, Tools: a.Tools, ExtraRules: a.ExtraRules,
		worker: a.worker, shared: a.shared, temporary: true,
	}
}

// WithFreshRepository does a job in a's repository with a fresh app, which it then closes. It may be called from many goroutines.
func WithFreshRepository[T any](ctx context.Context, a *App, job func(*Repository) (T, error)) (result T, err error) {
	fresh := a.Fresh()
	r, err := fresh.Repository(ctx)
	if err == nil {
		result, err = job(r)
	}
	return result, errors.Join(err, fresh.Close(ctx))
}

// Hosted returns an app that keeps its files under home and is in no repository,
// wherever its host happens to run. The caller closes it.
func (a *App) Hosted(home string) *App {
	return &App{Dir: "/", Env: append(slices.Clone(a.Env), "DOJO_HOME="+home), Now: a.Now, Warn: a.Warn}
}

// DataDir returns the folder that holds the user's projects and thinking sessions.
func (a *App) DataDir() (string, error) {
	dirs, err := a.dirs()
	return dirs.Data, err
}

func (a *App) getenv(name string) string { return proc.Getenv(a.Env, name) }

func (a *App) dirs() (config.Dirs, error) { return config.FindDirs(a.getenv("DOJO_HOME")) }

// childEnv is the environment of whatever dojo starts. It lacks the credentials of the database and the dashboard.
func (a *App) childEnv() []string {
	if !a.sharesTasks() {
		return proc.Without(a.Env, TokenVariable)
	}
	return proc.Without(a.Env, TokenVariable, db.URLVariable, "PGPASSWORD", "PGPASSFILE", "PGSSLPASSWORD")
}
