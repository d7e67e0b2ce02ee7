package app

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"sync"

	"github.com/dojo/dojo/internal/app/status"
	"github.com/dojo/dojo/internal/check/capability"
	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/repo/trust"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
)

// A Repository builds the services of one clone under one source of settings, which
// never changes. For other settings there is another Repository: see [Repository.At].
type Repository struct {
	Git   *git.Repo
	Trees *tree.Source
	Trust trust.Store

	app   *App
	clone *clone
	// commit is the one whose capabilities are in force, or nil for the working tree's.
	commit *tree.Tree

	// These are read when they are first needed.
	config       *config.Config
	capabilities *capability.Set
	laboratory   *lab.Lab
}

// A clone holds what is open in a repository, under whichever settings.
type clone struct {
	workspaces *workspace.Manager
	// tasks is nil until a store is opened.
	tasks *openStore
	// closers are closed with the repository.
	closers []io.Closer
}

// Repository opens the repository that holds the app's directory, under the settings in
// its working tree. In a worker's clone they are those of the commit that the run is at.
func (a *App) Repository(ctx context.Context) (*Repository, error) {
	if a.repository != nil {
		return a.repository, nil
	}
	dirs, err := a.dirs()
	if err != nil {
		return nil, err
	}
	repo, err := git.Open(ctx, a.Dir, a.childEnv())
	if err != nil {
		return nil, err
	}
	workspaces := workspace.NewManager(repo, filepath.Join(dirs.State, "worktrees"), Toolchains())
	r := &Repository{
		Git: repo, Trees: tree.NewSource(repo),
		Trust: trust.Store{Dir: filepath.Join(dirs.Data, "trust"), Clone: repo.Common, Everything: a.getenv("DOJO_TRUST") == "1"},
		app:   a,
		clone: &clone{workspaces: workspaces.Withholding(sync.OnceValue(a.allVariables), dirs.Config, dirs.Data, dirs.State)},
	}
	if a.worker == nil || a.worker.origin == nil {
		a.repository = r
		return r, nil
	}
	if a.repository, err = a.worker.view(ctx, r); err != nil {
		return nil, errors.Join(err, r.close())
	}
	return a.repository, nil
}

// repositoryIfAny is like [App.Repository], and returns nil outside a repository.
func (a *App) repositoryIfAny(ctx context.Context) (*Repository, error) {
	r, err := a.Repository(ctx)
	if NotARepository(err) {
		return nil, nil
	}
	return r, err
}

// NotARepository reports whether err says that the directory is in no repository.
func NotARepository(err error) bool { return fault.HasCode(err, "repository") }

func (r *Repository) close() (err error) {
	for _, closer := range r.clone.closers {
		err = errors.Join(err, closer.Close())
	}
	return errors.Join(err, r.Trees.Close())
}

// Paths turns paths or globs as the user typed them into ones from the repository's root.
func (r *Repository) Paths(typed ...string) ([]string, error) {
	paths := make([]string, len(typed))
	for i, name := range typed {
		var err error
		if paths[i], err = r.Git.Relative(r.app.Dir, name); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// Status returns the overview of the repository here and of a project, the active one if id is "". Either may be missing.
func (a *App) Status(ctx context.Context, id string) (status.Overview, error) {
	r, err := a.repositoryIfAny(ctx)
	if err != nil {
		return status.Overview{}, err
	}
	var here *status.Clone
	if r != nil {
		cfg, err := r.Config()
		if err != nil {
			return status.Overview{}, err
		}
		store, err := r.Tasks(ctx)
		if err != nil {
			return status.Overview{}, err
		}
		here = &status.Clone{Repo: r.Git, Tasks: store, Trusted: r.Trust.Trusted(cfg.Commands), Warm: r.Warm()}
	}
	projects, err := a.Projects(ctx)
	if err != nil {
		return status.Overview{}, err
	}
	return status.Of(ctx, here, projects, id)
}
