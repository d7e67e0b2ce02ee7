package site

import (
	"context"
	"path"
	"strings"

	"github.com/dojo/dojo/internal/repo/tree"
)

// withExtension returns the page that a path names but for its extension, or "".
func (m *Map) withExtension(name string) string {
	if tree.IsMarkdown(name) {
		return ""
	}
	for _, page := range suffixed(name, ".md", ".markdown", ".mdx") {
		if m.tree.Has(page) {
			return page
		}
	}
	return ""
}

// mayDropExtensions reports whether a page seems written for a wiki or for GitHub Pages,
// which find a page without its extension. GitHub's view of a repository does not.
func (m *Map) mayDropExtensions(ctx context.Context, page string) (bool, error) {
	top, _, nested := strings.Cut(page, "/")
	if !nested {
		top = "."
	}
	// Such a site needs no configuration, and these are all that may show of it.
	for _, dir := range []string{path.Dir(page), top} {
		if m.tree.Has(path.Join(dir, "CNAME")) || m.tree.Has(path.Join(dir, "Home.md")) || strings.Contains(strings.ToLower(dir), "wiki") {
			return true, nil
		}
	}
	return tree.Once(m.tree, "drops extensions "+top, func() (bool, error) {
		const habit = 3
		with, without := 0, 0
		for _, f := range m.tree.Under(top) {
			if !f.Regular() || !tree.IsMarkdown(f.Path) || !nested && path.Dir(f.Path) != "." {
				continue
			}
			doc, err := m.Page(ctx, f.Path)
			if tree.Unreadable(err) {
				continue
			} else if err != nil {
				return false, err
			}
			for _, link := range doc.Links {
				name, _, _ := strings.Cut(link.Dest, "#")
				file := path.Join(path.Dir(f.Path), unescape(name))
				if tree.IsMarkdown(file) && m.tree.Has(file) {
					with++
				} else if !m.tree.IsDir(file) && m.withExtension(file) != "" {
					without++
				}
			}
		}
		return without >= habit && without > with, nil
	})
}
