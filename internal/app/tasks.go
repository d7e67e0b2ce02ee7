package app

import (
	"context"

	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/db"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/fleet"
	"github.com/dojo/dojo/internal/work/land"
	"github.com/dojo/dojo/internal/work/task"
)

// An openStore is a task store, with the parts that depend on where it is kept.
type openStore struct {
	store *task.Store
	// path is the store's SQLite file or [db.Memory], and "" on PostgreSQL.
	path string
	// workspaces knows the remote, if other clones share the store.
	workspaces  *workspace.Manager
	maintenance *land.Maintenance
}

// An access is what a store is opened for.
type access int

const (
	// toRead recovers from any dojo that died. A clone that has never had a task gets an empty store in memory.
	toRead access = iota
	// toWrite is like toRead, and creates the store if there is none.
	toWrite
	// toDryRun is like toRead, and does not even recover.
	toDryRun
)

// Tasks returns the task store, after recovering from any dojo that died. In
// a clone that has never had a task it is empty, and nothing is created.
func (r *Repository) Tasks(ctx context.Context) (*task.Store, error) {
	opened, err := r.openTasks(ctx, toRead)
	if err != nil {
		return nil, err
	}
	return opened.store, nil
}

// Maintenance returns what recovers from dead processes, and tidies up after tasks.
func (r *Repository) Maintenance(ctx context.Context) (*land.Maintenance, error) {
	opened, err := r.openTasks(ctx, toRead)
	if err != nil {
		return nil, err
	}
	return opened.maintenance, nil
}

func (r *Repository) openTasks(ctx context.Context, purpose access) (*openStore, error) {
	path := r.storePath(purpose)
	if opened := r.clone.tasks; opened != nil && (path == opened.path || path == db.Memory) {
		return opened, nil // a store that is open is never replaced by an empty one
	}

	r.app.restrictFolders()
	opened := &openStore{path: path, workspaces: r.clone.workspaces}
	var err error
	if r.app.sharesTasks() {
		opened.store, opened.workspaces, err = r.sharedStore(ctx)
	} else {
		if r.clone.tasks == nil {
			r.warnOfLoss(ctx)
		}
		opened.store, err = task.Open(ctx, path, r.app.Now)
	}
	if err != nil {
		return nil, err
	}
	opened.maintenance = land.NewMaintenance(r.Git, opened.workspaces, opened.store, r.app.Warn)

	// If this replaces a store in memory, that one stays open, since a service may still use it.
	r.clone.tasks = opened
	r.clone.closers = append(r.clone.closers, opened.store)
	if purpose == toDryRun {
		return opened, nil
	}
	return opened, opened.maintenance.Recover(ctx)
}

func (r *Repository) storePath(purpose access) string {
	if r.app.sharesTasks() {
		return ""
	}
	if purpose != toWrite && !db.Exists(r.databaseFile()) {
		return db.Memory
	}
	return r.databaseFile()
}

// sharedStore returns the repository's store on PostgreSQL, where it is known by its remote.
func (r *Repository) sharedStore(ctx context.Context) (*task.Store, *workspace.Manager, error) {
	// A person may be asked for the passphrase of a key. A worker has nobody to ask.
	repo := r.Git
	if r.app.worker == nil {
		repo = repo.Attended()
	}
	remote, err := fleet.RemoteOf(ctx, repo)
	if err != nil {
		return nil, nil, err
	}
	shared, err := r.app.database(ctx)
	if err != nil {
		return nil, nil, err
	}
	return shared.Store(remote.Key), r.clone.workspaces.WithRemote(remote), nil
}

// sharesTasks reports whether the tasks are on PostgreSQL.
func (a *App) sharesTasks() bool { return a.getenv(db.URLVariable) != "" }

// Connect opens PostgreSQL, if the tasks are there, so that the apps which [App.Fresh] makes share its connections.
func (a *App) Connect(ctx context.Context) (err error) {
	if a.sharesTasks() {
		_, err = a.database(ctx)
	}
	return err
}

// database returns the PostgreSQL database that the environment names.
func (a *App) database(ctx context.Context) (_ *task.Shared, err error) {
	if !a.sharesTasks() {
		return nil, fault.Input("config",
			"a fleet shares its tasks on PostgreSQL: set %s to a postgres:// URL, the same on every machine", db.URLVariable)
	}
	if a.shared == nil {
		a.shared, err = task.Connect(ctx, a.getenv(db.URLVariable))
		a.ownsShared = err == nil
	}
	return a.shared, err
}
