package app

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/attempt"
	"github.com/dojo/dojo/internal/capability"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/config"
	"github.com/dojo/dojo/internal/db"
	"github.com/dojo/dojo/internal/fault"
	"github.com/dojo/dojo/internal/git"
	"github.com/dojo/dojo/internal/land"
	"github.com/dojo/dojo/internal/task"
	"github.com/dojo/dojo/internal/tree"
	"github.com/dojo/dojo/internal/trust"
	"github.com/dojo/dojo/internal/workspace"
)

// A Repository gives the services of the repository that the app is in.
type Repository struct {
	Git   *git.Repo
	Trees *tree.Source
	Trust trust.Store

	app        *App
	workspaces *workspace.Manager
	config     *config.Config
	store      *task.Store
	storePath  string
	// settingsTree is the commit whose settings are in force, unless the working tree's are.
	settingsTree *tree.Tree
	checks       *capability.Set
	untrusted    []*capability.Capability
	extra        []check.Rule // see AddRules
	// judged means that a referee was built, which may have left a checkout for reuse.
	judged bool
	// pinned is where the tasks of a run in the fleet start, and unattended means that this is a worker's clone.
	pinned     *attempt.Origin
	unattended bool
}

// Repository opens the repository that holds the app's directory.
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
	a.repository = &Repository{
		Git: repo, Trees: tree.NewSource(repo), app: a,
		Trust:      trust.Store{Dir: filepath.Join(dirs.Data, "trust"), Clone: repo.Common, Everything: a.getenv("DOJO_TRUST") == "1"},
		workspaces: workspace.NewManager(repo, filepath.Join(dirs.State, "worktrees")),
	}
	return a.repository, nil
}

func (r *Repository) close(ctx context.Context) (err error) {
	if r.judged {
		err = r.workspaces.Sweep(ctx, nil)
	}
	if r.store != nil {
		err = errors.Join(err, r.store.Close())
	}
	return errors.Join(err, r.Trees.Close())
}

// Path turns a path or glob as the user typed it into one from the repository's root.
func (r *Repository) Path(typed string) (string, error) {
	dir, name := r.app.Dir, typed
	if filepath.IsAbs(typed) {
		dir, name = filepath.Split(filepath.Clean(typed))
	}
	// Git reports the root with its symlinks resolved.
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	rel, err := filepath.Rel(r.Git.Root, filepath.Join(dir, name))
	if err != nil || !filepath.IsLocal(rel) {
		return "", fault.Input("usage", "%s is outside the repository %s", typed, r.Git.Root)
	}
	return filepath.ToSlash(rel), nil
}

// ConfigFile reads the settings file in the user's working tree, committed or not.
func (r *Repository) ConfigFile() (config.File, error) {
	return config.Read(func(name string) (*os.File, error) { return os.OpenInRoot(r.Git.Root, name) }, config.RepoFile)
}

// Config returns the settings in force in the user's working tree.
func (r *Repository) Config() (config.Config, error) {
	if r.config == nil {
		file, err := r.ConfigFile()
		if err != nil {
			return config.Config{}, err
		}
		if err := r.Use(file); err != nil {
			return config.Config{}, err
		}
	}
	return *r.config, nil
}

// Use puts a settings file in force, in place of the working tree's.
func (r *Repository) Use(file config.File) error {
	cfg, err := r.app.load(file)
	if err != nil {
		return err
	}
	for _, warning := range slices.Concat(cfg.Warnings, r.misspelt(cfg)) {
		r.app.Warn(warning)
	}
	for i, path := range cfg.Work.Writable {
		if rest, ok := strings.CutPrefix(path, "~/"); ok {
			cfg.Work.Writable[i] = filepath.Join(r.app.getenv("HOME"), rest)
		} else if !filepath.IsAbs(path) {
			return fault.Input("config", "work.writable: %q must start with / or ~/", path)
		}
	}
	r.config, r.checks = &cfg, nil
	return nil
}

// UseCommit puts in force the settings of the commit that rev names, and returns that commit.
func (r *Repository) UseCommit(ctx context.Context, rev string) (string, error) {
	commit, err := r.Resolve(ctx, rev)
	if err != nil {
		return "", err
	}
	t, err := r.Trees.Commit(ctx, commit)
	if err != nil {
		return "", err
	}
	content, err := t.Read(ctx, config.RepoFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fault.Input("config", "%w", err)
	}
	r.settingsTree, r.Trust.Flags = t, "--base "+rev
	return commit, r.Use(config.File{Name: config.RepoFile + " at " + rev, Content: content})
}

// Resolve returns the commit that the user means by rev.
func (r *Repository) Resolve(ctx context.Context, rev string) (string, error) {
	if rev == "HEAD" {
		return r.Git.Head(ctx)
	}
	commit, err := r.Git.Resolve(ctx, rev)
	if err == nil && commit == "" {
		return "", fault.Input("revision", "%q names no commit here; in CI, the branch may have to be fetched, or given as origin/%s", rev, rev)
	}
	return commit, err
}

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
	if r.store != nil {
		if shared || path == r.storePath || path == db.Memory {
			return r.store, nil
		}
		// The empty stand-in gives way to the real one.
		if err := r.store.Close(); err != nil {
			return nil, err
		}
	}
	if shared {
		store, err = r.sharedTasks(ctx)
	} else {
		store, err = task.Open(ctx, path, r.app.Now)
	}
	if err != nil {
		return nil, err
	}
	if r.store, r.storePath = store, path; mend {
		err = r.lander().Recover(ctx)
	}
	return store, err
}

func (r *Repository) lander() *land.Service {
	return &land.Service{Repo: r.Git, Store: r.store, Workspaces: r.workspaces, Warn: r.app.Warn}
}
