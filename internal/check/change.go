package check

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/tree"
)

// A Change leads from one tree to another.
type Change struct {
	Base, Head *tree.Tree
	// Renames maps paths in Base to those in Head.
	Renames map[string]string
}

// Introduced returns the findings of Head that Base did not have. A finding does not count as new
// if it only moved within its file, moved with a renamed file, or was latent in Base.
func (c Change) Introduced(ctx context.Context, before, after []Finding) ([]Finding, error) {
	known := map[string][]Finding{}
	for _, f := range before {
		moved := f
		moved.Path = cmp.Or(c.Renames[f.Path], f.Path)
		known[moved.Fingerprint(0)] = append(known[moved.Fingerprint(0)], f)
	}
	excess := map[string]int{}
	for _, f := range after {
		excess[f.Fingerprint(0)]++
	}
	for id := range excess {
		excess[id] -= len(known[id])
	}

	// Of findings that are alike, the new ones are those on reworded lines, and failing that the last.
	isNew := make([]bool, len(after))
	for _, byWording := range []bool{true, false} {
		for i, f := range slices.Backward(after) {
			id := f.Fingerprint(0)
			if isNew[i] || excess[id] <= 0 {
				continue
			}
			if byWording {
				seen, err := c.sameWording(ctx, known[id], f)
				if err != nil {
					return nil, err
				}
				if seen {
					continue
				}
			}
			isNew[i] = true
			excess[id]--
		}
	}
	introduced := []Finding{}
	for i, f := range after {
		if isNew[i] && (f.Latent == nil || !f.Latent(c.Base)) {
			introduced = append(introduced, f)
		}
	}
	return introduced, nil
}

// IntroducedFirst is [Change.Introduced] for a repository's first commit, which has no base.
// It drops the findings that can be latent, so that a first commit is not blamed for what is merely missing.
func IntroducedFirst(findings []Finding) []Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return f.Latent != nil })
}

// sameWording reports whether a finding's line has the same text as the line of one of the old findings.
func (c Change) sameWording(ctx context.Context, old []Finding, f Finding) (bool, error) {
	for _, o := range old {
		was, wasErr := lineOf(ctx, c.Base, o)
		is, isErr := lineOf(ctx, c.Head, f)
		if err := cmp.Or(wasErr, isErr); err != nil || was == is {
			return true, err
		}
	}
	return false, nil
}

func lineOf(ctx context.Context, t *tree.Tree, f Finding) (string, error) {
	lines, err := tree.Once(t, "lines of "+f.Path, func() ([]string, error) {
		content, err := t.Read(ctx, f.Path)
		if tree.Unreadable(err) {
			return nil, nil
		}
		return strings.Split(string(content), "\n"), err
	})
	if f.Line < 1 || f.Line > len(lines) {
		return "", err
	}
	return strings.TrimSpace(lines[f.Line-1]), nil
}
