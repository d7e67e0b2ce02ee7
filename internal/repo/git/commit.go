package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/dojo/dojo/internal/sys/fault"
)

// CheckIdentity returns an error unless the user has told git who they are.
func (r *Repo) CheckIdentity(ctx context.Context) error {
	for _, role := range []string{"GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"} {
		// Left to itself, git makes up an address from the host's name.
		if _, err := r.WithConfig("user.useConfigOnly=true").Run(ctx, "var", role); Exited(err, 128) {
			return fault.Input("identity", "git has no identity here, and dojo commits under yours: set one with "+
				"`git config --global user.name \"Your Name\"` and `git config --global user.email you@example.com`")
		} else if err != nil {
			return err
		}
	}
	return nil
}

// AsDojo returns a copy of r whose commits need no identity of the user's. It
// is for commits that are only ever looked at by dojo.
func (r *Repo) AsDojo() *Repo {
	return r.WithEnv("GIT_AUTHOR_NAME=dojo", "GIT_AUTHOR_EMAIL=dojo@localhost",
		"GIT_COMMITTER_NAME=dojo", "GIT_COMMITTER_EMAIL=dojo@localhost")
}

// Commit stores an unsigned commit of tree on top of parent. It moves no ref.
func (r *Repo) Commit(ctx context.Context, tree, parent, message string) (string, error) {
	out, err := r.Feed(ctx, []byte(message), "commit-tree", tree, "-p", parent)
	return strings.TrimSpace(string(out)), err
}

// Tree returns the id of a commit's tree.
func (r *Repo) Tree(ctx context.Context, commit string) (string, error) {
	return r.Line(ctx, "rev-parse", commit+"^{tree}")
}

// WriteBlob stores content exactly as it is, and returns its id.
func (r *Repo) WriteBlob(ctx context.Context, content []byte) (string, error) {
	out, err := r.Feed(ctx, content, "hash-object", "-w", "--stdin", "--no-filters")
	return strings.TrimSpace(string(out)), err
}

// WithIndex returns a copy of r that uses the index file at path, whole and
// self-contained however the user's own index is split or sparse.
func (r *Repo) WithIndex(path string) *Repo {
	return r.WithEnv("GIT_INDEX_FILE="+path).WithConfig("core.sparseCheckout=false", "index.sparse=false",
		"core.splitIndex=false", "core.untrackedCache=false", "core.ignoreStat=false")
}

// EditTree returns the tree of base with the given entries put in, or taken
// out where they do not exist. No working tree takes part.
func (r *Repo) EditTree(ctx context.Context, base string, entries []Entry) (string, error) {
	dir, err := os.MkdirTemp("", "dojo-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	private := r.WithIndex(filepath.Join(dir, "index"))
	if _, err := private.Run(ctx, "read-tree", base); err != nil {
		return "", err
	}
	lines := make([]string, len(entries))
	for i, e := range entries {
		lines[i] = fmt.Sprintf("%s %s\t%s", e.Mode, e.Object, e.Path)
	}
	if _, err := private.Feed(ctx, Join(lines), "update-index", "-z", "--add", "--replace", "--index-info"); err != nil {
		return "", err
	}
	return private.Line(ctx, "write-tree", "--missing-ok")
}

// A ConflictError is a commit that does not apply.
type ConflictError struct{ Paths []string }

func (e *ConflictError) Error() string { return "it conflicts in " + strings.Join(e.Paths, ", ") }

// IsConflict reports whether err is a [ConflictError].
func IsConflict(err error) bool {
	var e *ConflictError
	return errors.As(err, &e)
}

// Replay applies the change that one commit makes on top of another, as a
// cherry-pick would but with no working tree, and returns the new commit. That
// is commit itself if it already sits on onto, and onto if the change is already there.
func (r *Repo) Replay(ctx context.Context, commit, onto string) (string, error) {
	c, err := r.ReadCommit(ctx, commit)
	if err != nil {
		return "", err
	}
	if len(c.Parents) == 0 {
		return "", fmt.Errorf("commit %s has no parent, and so makes no change to replay", Short(commit))
	}
	if c.Parents[0] == onto {
		return commit, nil
	}
	ontoTree, err := r.Tree(ctx, onto)
	if err != nil {
		return "", err
	}
	if c.Tree, err = r.mergeOnto(ctx, commit, c.Parents[0], ontoTree); err != nil {
		return "", err
	}
	if c.Tree == ontoTree {
		return onto, nil
	}
	c.Parents = []string{onto}
	return r.WriteCommit(ctx, c, false)
}

// Squash returns one commit on top of from that has the files of to. It is only for dojo to look at.
func (r *Repo) Squash(ctx context.Context, from, to string) (string, error) {
	return r.AsDojo().Commit(ctx, to+"^{tree}", from, "Squash")
}

// Carry returns the tree of onto with the difference between two commits applied to it.
func (r *Repo) Carry(ctx context.Context, from, to, onto string) (string, error) {
	change, err := r.Squash(ctx, from, to)
	if err != nil {
		return "", err
	}
	return r.mergeOnto(ctx, change, from, onto+"^{tree}")
}

func (r *Repo) mergeOnto(ctx context.Context, commit, parent, ontoTree string) (string, error) {
	// Before git 2.40 merge-tree picks the merge base itself. Giving both sides
	// the same parent leaves it one choice.
	side, err := r.AsDojo().Commit(ctx, ontoTree, parent, "Side of a replay")
	if err != nil {
		return "", err
	}
	fields, err := r.List(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", side, commit)
	if Exited(err, 1) && len(fields) > 0 {
		return "", &ConflictError{fields[1:]}
	} else if err != nil {
		return "", err
	}
	return fields[0], nil
}

// CopyIndex copies an index file. It keeps the index's time, by which git knows to reread the files
// that changed in the same second as it was written.
func CopyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, content, 0o644), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// Lacks is [Repo.Adds] for a change that has landed. If that no longer applies, it has been built on since.
func (r *Repo) Lacks(ctx context.Context, commit, onto string) (bool, error) {
	adds, err := r.Adds(ctx, commit, onto)
	if IsConflict(err) {
		return false, nil
	}
	return adds, err
}

// Adds reports whether the change that commit makes would add anything to onto. One that git has
// collected adds nothing. The error is a [ConflictError] if the change does not apply.
func (r *Repo) Adds(ctx context.Context, commit, onto string) (bool, error) {
	if found, err := r.Resolve(ctx, commit); found == "" {
		return false, err
	}
	if merged, err := r.IsAncestor(ctx, commit, onto); merged || err != nil {
		return false, err
	}
	replayed, err := r.AsDojo().Replay(ctx, commit, onto)
	return err == nil && replayed != onto, err
}
