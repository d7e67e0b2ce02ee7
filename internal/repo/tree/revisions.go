package tree

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/dojo/dojo/internal/repo/git"
)

// Revisions lists the changes to some paths, or with none to all, from a time
// on and newest first. Each call is a walk of history, so ask about many paths
// at once. [NoHistory] may hold for its error.
func (t *Tree) Revisions(ctx context.Context, since int64, paths ...string) ([]git.Revision, error) {
	if err := t.HistoryErr(); err != nil {
		return nil, err
	}
	revisions, err := t.revisions(ctx, since, paths)
	if err != nil && ctx.Err() == nil && t.source.partial(ctx) {
		return nil, ErrTreeless
	}
	return slices.Clone(revisions), err
}

// revisions keeps each walk of the whole history, and extends it by later commits.
// A merge can make git pass over changes that it showed before, and so takes a new walk.
func (t *Tree) revisions(ctx context.Context, since int64, paths []string) ([]git.Revision, error) {
	s, name := t.source, fmt.Sprintf("revisions %q", paths)
	if since != 0 {
		return s.repo.Revisions(ctx, t.Commit, since, paths)
	}
	return keep(s, name, t.Commit, func() ([]git.Revision, error) {
		tip, older := latest[[]git.Revision](s, name)
		if tip == "" || !s.repo.Follows(ctx, t.Commit, tip) {
			return s.repo.Revisions(ctx, t.Commit, 0, paths)
		}
		newer, err := s.repo.Revisions(ctx, tip+".."+t.Commit, 0, paths)
		return append(newer, older...), err
	})
}

// Version returns the content of a revision's or an event's blob, or nil if it cannot be had:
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
		touched, err := keep(t.source, "touched", commit, func() ([]string, error) { return t.source.repo.Touched(ctx, commit) })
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
	matches, err := keep(t.source, fmt.Sprintf("grep %q %q", specs, words), commit+t.source.fetched(), func() ([]git.Match, error) {
		return t.source.repo.Grep(ctx, commit, words, specs)
	})
	if git.Exited(err, 128) {
		return nil, nil
	}
	notOwn := func(m git.Match) bool { return isVendored(m.Path) || isOutput(m.Path) || IsFixture(m.Path) }
	return slices.DeleteFunc(slices.Clone(matches), notOwn), err
}
