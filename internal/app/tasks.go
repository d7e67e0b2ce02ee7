package app

import (
	"context"
	"os"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/db"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/work/land"
	"github.com/dojo/dojo/internal/work/task"
)

// Tasks returns the task store, after recovering from any dojo that died. In
// a clone that has never had a task it is empty, and nothing is created.
func (r *Repository) Tasks(ctx context.Context) (*task.Store, error) {
	return r.tasks(ctx, false, true)
}

func (r *Repository) tasks(ctx context.Context, create, mend bool) (store *task.Store, err error) {
	shared, path := r.app.getenv(db.URLVariable) != "", r.workspaces.Path("dojo.db")
	if _, err := os.Stat(path); err != nil && !create {
		path = db.Memory
	}
	if r.store != nil && (shared || path == r.storePath || path == db.Memory) {
		return r.store, nil
	}
	if shared {
		store, err = r.sharedTasks(ctx)
	} else {
		store, err = task.Open(ctx, path, r.app.Now)
	}
	if err != nil {
		return nil, err
	}
	// The empty stand-in gives way to the real store, but stays open for whoever has it.
	r.held = append(r.held, store)
	if r.store, r.storePath = store, path; mend {
		err = r.lander().Recover(ctx)
	}
	return store, err
}

func (r *Repository) lander() *land.Service {
	return &land.Service{Repo: r.Git, Store: r.store, Workspaces: r.workspaces, Trust: r.Trust, Warn: r.app.Warn}
}

// TokenVariable holds the token of `dojo serve`, with which anyone can accept a change.
const TokenVariable = "DOJO_TOKEN"

// childEnv is the environment of whatever dojo starts, which has no way into its database or its dashboard.
func (a *App) childEnv() []string {
	if a.getenv(db.URLVariable) == "" {
		return proc.Without(a.Env, TokenVariable)
	}
	return proc.Without(a.Env, TokenVariable, db.URLVariable, "PGPASSWORD", "PGPASSFILE", "PGSSLPASSWORD")
}

// Connect opens PostgreSQL, if the tasks are there, so that the apps which [App.Fresh] makes share its connections.
func (a *App) Connect(ctx context.Context) (err error) {
	if a.getenv(db.URLVariable) != "" {
		_, err = a.database(ctx)
	}
	return err
}

// database returns the PostgreSQL database that the environment names.
func (a *App) database(ctx context.Context) (_ *task.Shared, err error) {
	url := a.getenv(db.URLVariable)
	if url == "" {
		return nil, fault.Input("config", "a fleet shares its tasks on PostgreSQL: set %s to a postgres:// URL, the same on every machine", db.URLVariable)
	}
	if a.shared == nil {
		a.shared, err = task.Connect(ctx, url)
		a.connected = err == nil
	}
	return a.shared, err
}

// sharedTasks returns the repository's store on PostgreSQL, where it is known by its remote.
func (r *Repository) sharedTasks(ctx context.Context) (*task.Store, error) {
	// A person may be asked for the passphrase of a key. A worker has nobody to ask.
	repo := r.Git
	if r.app.serving == nil {
		repo = repo.Attended()
	}
	remote, err := repo.Remote(ctx)
	if err != nil {
		return nil, err
	} else if remote == nil {
		return nil, noRemote(r.Git)
	}
	shared, err := r.app.database(ctx)
	if err != nil {
		return nil, err
	}
	r.workspaces.Remote = remote
	return shared.Store(remote.Key), nil
}

func noRemote(repo *git.Repo) error {
	return fault.Input("remote", "%s has no remote named origin, and on PostgreSQL a repository is known by that remote's URL: add one with `git remote add origin URL`, or unset %s", repo.Root, db.URLVariable)
}

// Decisions returns the service that rejects and cancels tasks, which runs none of the repository's commands.
func (r *Repository) Decisions(ctx context.Context) (*land.Service, error) {
	_, err := r.Tasks(ctx)
	return r.lander(), err
}

// Landing returns the service that also accepts tasks, provided that the repository's commands are trusted.
func (r *Repository) Landing(ctx context.Context) (*land.Service, error) {
	judge, err := r.Referee(ctx)
	if err != nil {
		return nil, err
	}
	// This keeps other processes from sweeping away the checkout that the gates reuse.
	holder, err := r.workspaces.Enter(ctx)
	if err != nil {
		return nil, err
	}
	r.held = append(r.held, holder)
	service, err := r.Decisions(ctx)
	service.Referee = judge
	return service, err
}
