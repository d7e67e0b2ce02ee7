package tree

import (
	"context"
	"errors"
	"path"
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

// Grep finds the lines that held any of the words in a past commit, in the
// project's own files with the given extensions: not in what is vendored or built,
// nor in examples. It searches a directory or, given "", the files that the commit
// changed. It finds nothing where the clone lacks a blob.
func (t *Tree) Grep(ctx context.Context, commit, dir string, extensions, words []string) ([]git.Match, error) {
	// A commit that changes more files than this is an import or a reformatting.
	const most = 300
	var specs []string
	if dir == "" {
		touched, err := t.source.repo.Touched(ctx, commit)
		if err != nil || len(touched) > most {
			return nil, err
		}
		for _, name := range touched {
			if slices.Contains(extensions, path.Ext(name)) {
				specs = append(specs, ":(literal)"+name)
			}
		}
	} else {
		for _, ext := range extensions {
			specs = append(specs, ":(glob)"+path.Join(dir, "**", "*"+ext))
		}
	}
	if len(specs) == 0 {
		return nil, nil
	}
	// Leaving out the largest folders here spares git reading them.
	for _, other := range []string{"vendor", "node_modules", ".yarn", "dist", "docs", "website", "example", "examples"} {
		specs = append(specs, ":(exclude,glob)**/"+other+"/**")
	}
	matches, err := t.source.repo.Grep(ctx, commit, words, specs)
	if git.Exited(err, 128) {
		return nil, nil
	}
	return slices.DeleteFunc(matches, func(m git.Match) bool { return isVendored(m.Path) || isOutput(m.Path) || IsFixture(m.Path) }), err
}
