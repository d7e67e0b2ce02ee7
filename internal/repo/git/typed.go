package git

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/fault"
)

// Relative turns a path or glob that the user typed in the folder dir into one from the repository's root.
func (r *Repo) Relative(dir, typed string) (string, error) {
	name := typed
	if filepath.IsAbs(typed) {
		dir, name = filepath.Split(filepath.Clean(typed))
	}
	// Git reports the root with its symlinks resolved.
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	rel, err := filepath.Rel(r.Root, filepath.Join(dir, name))
	if err != nil || !filepath.IsLocal(rel) {
		return "", fault.Input("usage", "%s is outside the repository %s", typed, r.Root)
	}
	return filepath.ToSlash(rel), nil
}

// RequireCommit returns the commit that the user means by rev, or an error that says how to find it.
func (r *Repo) RequireCommit(ctx context.Context, rev string) (string, error) {
	if rev == "HEAD" {
		return r.Head(ctx)
	}
	commit, err := r.Resolve(ctx, rev)
	if err == nil && commit == "" {
		return "", fault.Input("revision", "%q names no commit here; %s", rev, r.howToFind(ctx, rev))
	}
	return commit, err
}

// howToFind advises on a revision that is missing, from the remotes that there are.
func (r *Repo) howToFind(ctx context.Context, rev string) string {
	listed, _ := r.Line(ctx, "remote") // without the list, the advice is only less apt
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
