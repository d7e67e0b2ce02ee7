package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/dojo/dojo/internal/sys/fault"
)

// Resolve returns the commit that rev names, or "" if it names none.
func (r *Repo) Resolve(ctx context.Context, rev string) (string, error) {
	id, err := r.Line(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", rev+"^{commit}")
	if Exited(err, 1) {
		return "", nil
	}
	return id, err
}

// Head returns the commit at HEAD, and an error if there is none yet.
func (r *Repo) Head(ctx context.Context) (string, error) {
	id, err := r.Resolve(ctx, "HEAD")
	if err == nil && id == "" {
		return "", fault.Input("repository", "this repository has no commits yet, and dojo works from a commit: make one with `git commit`")
	}
	return id, err
}

// Branch returns the full name of the current branch, or "" if HEAD is detached.
func (r *Repo) Branch(ctx context.Context) (string, error) {
	ref, err := r.Line(ctx, "symbolic-ref", "--quiet", "HEAD")
	if Exited(err, 1) {
		return "", nil
	}
	return ref, err
}

// InProgress names the merge, rebase, cherry-pick or revert that this working tree is in the middle of, or is "".
func (r *Repo) InProgress() string {
	for _, sign := range [][2]string{
		{"rebase-merge", "rebase"}, {"rebase-apply", "rebase"},
		{"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
	} {
		if _, err := os.Stat(filepath.Join(r.Dir, sign[0])); err == nil {
			return sign[1]
		}
	}
	return ""
}

// Merging returns the commits that a merge in progress brings in, which will be the next commit's other parents.
func (r *Repo) Merging() ([]string, error) {
	heads, err := os.ReadFile(filepath.Join(r.Dir, "MERGE_HEAD"))
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	return strings.Fields(string(heads)), err
}

// Config returns a setting, or "" if it is not set.
func (r *Repo) Config(ctx context.Context, name string, flags ...string) (string, error) {
	value, err := r.Line(ctx, append(append([]string{"config"}, flags...), "--get", name)...)
	if Exited(err, 1) {
		return "", nil
	}
	return value, err
}

// IsAncestor reports whether commit is tip or one of its ancestors.
func (r *Repo) IsAncestor(ctx context.Context, commit, tip string) (bool, error) {
	_, err := r.Run(ctx, "merge-base", "--is-ancestor", commit, tip)
	if Exited(err, 1) {
		return false, nil
	}
	return err == nil, err
}

// Refs maps the full names of the refs under the prefixes to their objects.
func (r *Repo) Refs(ctx context.Context, prefixes ...string) (map[string]string, error) {
	out, err := r.Run(ctx, append([]string{"for-each-ref", "--format=%(refname) %(objectname)"}, prefixes...)...)
	refs := map[string]string{}
	for line := range strings.Lines(string(out)) {
		name, id, _ := strings.Cut(strings.TrimSpace(line), " ")
		refs[name] = id
	}
	return refs, err
}

// Short abbreviates a commit id for people.
func Short(id string) string { return id[:min(len(id), 10)] }
