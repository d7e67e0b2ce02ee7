package tree

import (
	"context"
	"errors"
	"slices"

	"github.com/dojo/dojo/internal/git"
)

// Revisions lists the changes to some paths, or with none to all, from a time
// on and newest first. Each call is a walk of history, so ask about many paths
// at once. [NoHistory] may hold for its error.
func (t *Tree) Revisions(ctx context.Context, since int64, paths ...string) ([]git.Revision, error) {
	if err := t.HistoryErr(); err != nil {
		return nil, err
	}
	revisions, err := t.source.repo.Revisions(ctx, t.Commit, since, paths)
	if err != nil && ctx.Err() == nil && t.source.partial(ctx) {
		return nil, ErrTreeless
	}
	return revisions, err
}

// Version returns the content of a revision's blob, or nil if it cannot be had:
// there is none, it is too large, or it is missing from a partial clone.
func (t *Tree) Version(ctx context.Context, blob string) ([]byte, error) {
	if blob == "" {
		return nil, nil
	}
	content, err := t.source.read(ctx, blob)
	if errors.Is(err, git.ErrMissing) || errors.Is(err, git.ErrTooLarge) {
		return nil, nil
	}
	return content, err
}

// Versions returns a file's content on either side of a revision, as [Tree.Version] does.
func (t *Tree) Versions(ctx context.Context, rev git.Revision) (before, after []byte, err error) {
	if before, err = t.Version(ctx, rev.Old); err == nil {
		after, err = t.Version(ctx, rev.New)
	}
	return before, after, err
}

// Grep finds the lines that held any of the words in a past commit, outside
// vendored and built files. It searches a directory or, given "", the files that
// the commit changed. It finds nothing where the clone lacks a blob.
func (t *Tree) Grep(ctx context.Context, commit, dir string, words []string) ([]git.Match, error) {
	// A commit that changes more files than this is an import or a reformatting.
	const most = 300
	foreign := func(name string) bool { return isVendored(name) || isOutput(name) }
	paths := []string{dir}
	if dir == "" {
		touched, err := t.source.repo.Touched(ctx, commit)
		paths = slices.DeleteFunc(touched, func(name string) bool { return foreign(name) || IsProse(name) })
		if len(paths) == 0 || len(paths) > most {
			return nil, err
		}
	}
	matches, err := t.source.repo.Grep(ctx, commit, words, paths)
	if git.Exited(err, 128) {
		return nil, nil
	}
	return slices.DeleteFunc(matches, func(m git.Match) bool { return foreign(m.Path) }), err
}
