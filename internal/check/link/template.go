package link

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/tree"
)

// isTemplate reports whether a page is there to be copied and filled in. On a site, a folder of that name is a subject like any other.
func (v view) isTemplate(ctx context.Context, page string) (bool, error) {
	named := func(name string) bool {
		words := Words(name)
		return len(words) > 0 && slices.Contains([]string{"template", "skeleton", "boilerplate"}, words[len(words)-1])
	}
	name := strings.TrimSuffix(path.Base(page), path.Ext(page))
	if named(name) || strings.HasPrefix(name, "TEMPLATE") {
		return true, nil
	}
	if !slices.ContainsFunc(strings.Split(path.Dir(page), "/"), func(dir string) bool { return named(strings.TrimSuffix(dir, "s")) }) {
		return false, nil
	}
	built, err := v.sites.Built(ctx, page)
	return !built, err
}

// isPlaceholder reports whether a template's dead link may be one for its user to
// fill in. It is not if it asks for something that the repository has, or once had.
func (v view) isPlaceholder(ctx context.Context, d dead) (bool, error) {
	if d.target.File != "" && d.target.File != d.page {
		return false, nil
	}
	history, err := v.tree.History(ctx)
	if err != nil && !tree.NoHistory(err) {
		return false, err
	}
	if d.target.File == d.page {
		to, err := v.findAnchor(ctx, history, d, d.page, d.target.Anchor)
		return to.file == "", err
	}
	if history != nil && wasTracked(history, d.target.Missing) {
		return false, nil
	}
	to, err := v.findMoved(ctx, history, d)
	return to.file == "", err
}
