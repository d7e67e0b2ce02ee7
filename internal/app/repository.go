package app

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/capability"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/repo/trust"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/task"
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
	// held is what has to be closed with the repository.
	held []io.Closer
	// settingsTree is the commit whose settings are in force, unless the working tree's are.
	settingsTree *tree.Tree
	checks       *capability.Set
	untrusted    []*capability.Capability
	extra        []check.Rule // see AddRules
	// judged means that a referee was built, which may have left a checkout for reuse.
	judged bool
	// pinned is where the tasks of a run in the fleet start.
	pinned *attempt.Origin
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
	return a.repository, a.serving.apply(ctx, a.repository)
}

func (r *Repository) close(ctx context.Context) (err error) {
	for _, held := range r.held {
		err = errors.Join(err, held.Close())
	}
	if r.judged {
		err = errors.Join(err, r.workspaces.Sweep(ctx, nil))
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

// Resolve returns the commit that the user means by rev.
func (r *Repository) Resolve(ctx context.Context, rev string) (string, error) {
	if rev == "HEAD" {
		return r.Git.Head(ctx)
	}
	commit, err := r.Git.Resolve(ctx, rev)
	if err == nil && commit == "" {
		return "", fault.Input("revision", "%q names no commit here; %s", rev, r.howToFind(ctx, rev))
	}
	return commit, err
}

// howToFind advises on a revision that is missing, from the remotes that there are.
func (r *Repository) howToFind(ctx context.Context, rev string) string {
	listed, _ := r.Git.Line(ctx, "remote") // without the list, the advice is only less apt
	remotes := strings.Fields(listed)
	remote, _, _ := strings.Cut(rev, "/")
	switch {
	case len(remotes) == 0:
		return "this repository has no remote, so give a commit or a branch that `git branch` lists"
	case slices.Contains(remotes, remote):
		return "it may have to be fetched, with `git fetch " + remote + "`"
	case remote != "origin" && slices.Contains(remotes, "origin"):
		return "in CI, the branch may have to be fetched, or given as origin/" + rev
	}
	return "`git branch --all` lists the branches, and the remotes are " + strings.Join(remotes, ", ")
}
