package link

import (
	"context"
	"path"
	"strings"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
)

// findText follows a removed page that git does not call renamed, because it was rewritten as it moved or was merged into another.
func (v view) findText(ctx context.Context, history *tree.History, paths []string) (place, error) {
	for _, name := range paths {
		removal, removed := history.Removal(name)
		if !removed || removal.Path != name || removal.Commit == "" || !tree.IsMarkdown(name) {
			continue
		}
		heir, err := tree.Once(v.tree, "text heir "+name, func() (string, error) { return v.textHeir(ctx, history, removal) })
		if heir == "" || err != nil {
			return place{}, err
		}
		if !v.tree.Has(heir) {
			move, err := history.Successor(ctx, heir)
			if move.To == "" {
				return place{}, err
			}
			heir = move.To
		}
		return v.ifStillHolds(ctx, heir, removal)
	}
	return place{}, nil
}

// textHeir returns the one page that gained a removed page's text in the same commit, or "".
func (v view) textHeir(ctx context.Context, history *tree.History, removal tree.Event) (string, error) {
	// Less text than this may be shared by chance, and a commit with more changes is moving whole folders.
	const fewestWords, mostChanges = 20, 200
	changes := history.Alongside(removal)
	text, err := v.bodyOf(ctx, removal.Old)
	if err != nil || len(text) < fewestWords || len(changes) > mostChanges {
		return "", err
	}
	heir := ""
	for _, e := range changes {
		if !tree.IsMarkdown(e.Path) || e.New == "" || tree.IsDated(e.Path) {
			continue
		}
		before, err := v.bodyOf(ctx, e.Old)
		if err != nil {
			return "", err
		}
		after, err := v.bodyOf(ctx, e.New)
		if err != nil {
			return "", err
		}
		enough := renamedLikeness
		if e.Old == "" && strings.EqualFold(path.Base(e.Path), path.Base(removal.Path)) {
			enough = sameNameLikeness
		}
		if Kept(text, after)-Kept(text, before) < enough {
			continue
		}
		if heir != "" {
			return "", nil
		}
		heir = e.Path
	}
	return heir, nil
}

// sameNameLikeness is how much of its text a page must keep, under its old name, to count as the same page.
const sameNameLikeness = 0.4

// ifStillHolds returns the page that gained a removed one's text, unless it has since lost that text, or lacks a word of its title.
func (v view) ifStillHolds(ctx context.Context, heir string, removal tree.Event) (place, error) {
	text, err := v.bodyOf(ctx, removal.Old)
	if err != nil {
		return place{}, err
	}
	now, err := v.tree.Read(ctx, heir)
	if tree.Unreadable(err) {
		return place{}, nil
	} else if err != nil || Kept(text, body(now)) < movedLikeness {
		return place{}, err
	}
	// Pages on different subjects share much text if they were written from one template.
	old, err := v.past(ctx, removal.Path, removal.Old)
	if err != nil || !hasWords(heir+" "+string(now), old.title()) {
		return place{}, err
	}
	return place{file: heir, proof: "its text moved in " + git.Short(removal.Commit)}, nil
}

// bodyOf is [body] for a blob.
func (v view) bodyOf(ctx context.Context, blob string) ([]string, error) {
	src, err := v.tree.Version(ctx, blob)
	return body(src), err
}

// body returns the pairs of words in a page's text.
func body(src []byte) []string { return pairs(textWords(src)) }
