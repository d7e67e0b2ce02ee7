package site

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var themeImage = lazy.New(`(?i)icon|^/logo\.`)

// mayAddAsset reports whether a link is to a kind of file that the site's theme or its build may add.
func (s *site) mayAddAsset(name string) bool {
	switch {
	case tree.IsMarkdown(name):
		return false
	case IsImage(name):
		return path.IsAbs(name) && s.openAssets
	}
	// Builds make feeds, archives and API references that no page's source accounts for.
	return isAsset(name) && (path.IsAbs(name) || s.openAssets)
}

// mayBeSupplied reports whether a theme or the build may supply an asset that the tree lacks at a URL.
// It does not if the asset would be a stranger in a folder of its kind, or if git shows that it moved.
func (m *Map) mayBeSupplied(ctx context.Context, s *site, url string) (bool, error) {
	config, err := m.configText(ctx, s)
	// Builds put feeds and lists at the top of a site, and themes put their icons there.
	atTop := path.Dir(url) == "/" && (!IsImage(url) || themeImage.MatchString(url))
	if err != nil || atTop || strings.Contains(config, path.Base(url)) {
		return true, err
	}
	hasNamesake := false
	for _, f := range m.tree.Files() {
		if strings.HasSuffix(f.Path, url) {
			return true, nil // in a theme, or in another folder of static files
		}
		hasNamesake = hasNamesake || stem(path.Base(f.Path)) == stem(path.Base(url))
	}
	sources := s.sourcesOf(url)
	if hasNamesake {
		moved, err := m.anyMoved(ctx, sources)
		return !moved, err
	}
	return !slices.ContainsFunc(sources, m.hasWrittenNeighbours), nil
}
