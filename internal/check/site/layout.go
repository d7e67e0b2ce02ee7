package site

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	fixedID = lazy.New(`\bid=["']?([\w.:-]+)["'\s>]`)
	// computedAnchor matches a heading or an anchor whose id a template fills in.
	computedAnchor = lazy.New(`<(?:h[1-6]|a|section)\s[^>]*\b(?:id|name)=["']?[^"'\s>]*\{[{%]`)
)

// layouts is what the templates around a site's pages add to their anchors.
type layouts struct {
	// ids are those that any of them writes out.
	ids map[string]bool
	// computing lists those that compute others, by their paths in a folder of layouts.
	computing []string
}

// layoutMayGive reports whether the template around a page may give it an id.
func (m *Map) layoutMayGive(ctx context.Context, s *site, page, id string) (bool, error) {
	if len(s.layoutDirs) == 0 {
		return false, nil
	}
	all, err := m.layoutsOf(ctx, s)
	if err != nil || all.ids[id] {
		return true, err
	}
	front, err := m.front(ctx, page)
	_, rel, _ := s.mountOf(page)
	section, _, _ := strings.Cut(stem(rel), "/")
	return slices.ContainsFunc(all.computing, func(layout string) bool {
		name := stem(path.Base(layout))
		isList := name == "list" || name == "section"
		return name == front.Layout || s.isHugo() && path.Dir(layout) == section && isList == (stem(path.Base(page)) == "_index")
	}), err
}

func (m *Map) layoutsOf(ctx context.Context, s *site) (layouts, error) {
	return tree.Once(m.tree, "layouts "+s.config, func() (layouts, error) {
		all := layouts{ids: map[string]bool{}}
		for _, dir := range s.layoutDirs {
			for _, f := range m.tree.Under(dir) {
				rel, _ := within(dir, f.Path)
				if path.Ext(rel) != ".html" || strings.Contains(rel, "shortcodes/") {
					continue
				}
				src, err := m.tree.Read(ctx, f.Path)
				if err != nil && !tree.Unreadable(err) {
					return layouts{}, err
				}
				for _, id := range fixedID.FindAllSubmatch(src, -1) {
					all.ids[string(id[1])] = true
				}
				if computedAnchor.Match(src) {
					all.computing = append(all.computing, rel)
				}
			}
		}
		return all, nil
	})
}
