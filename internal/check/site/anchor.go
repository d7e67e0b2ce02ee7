package site

import (
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	// githubAnchor matches what GitHub provides on any page.
	githubAnchor = lazy.New(`^(?:readme|L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?)$`)
	// madeAnchor matches footnotes, client-side routes and the parts of a theme.
	madeAnchor = lazy.New(`^(?:(?:user-content-)?fn(?:ref)?[-:]|footnote|_$|_top$|[/!]|__` +
		`|markdown-toc|tab-panel-|(?:main-)?content$|TableOfContents$)`)
	repeat = lazy.New(`[-_]\d$`)
)

// loosely reduces an id to the part that dojo can be sure of on a site.
func (m *Map) loosely(s *site, id string) string {
	switch {
	case s.slugs == nil:
		return strings.ReplaceAll(Fold(id), "-", "")
	case s == m.github:
		return strings.ToLower(id)
	}
	return id
}

// anchor judges a fragment on a file that s shows.
func (m *Map) anchor(ctx context.Context, s *site, file, id string) (Target, error) {
	target := Target{State: Live, File: file}
	if f, _ := m.tree.Lookup(file); id == "" || !f.Regular() || !tree.IsMarkdown(file) {
		return target, nil
	}
	if s == m.github {
		id = strings.TrimPrefix(id, "user-content-")
	}
	all, err := m.anchorsOf(ctx, s, file)
	// Repeats are counted across includes, and an unknown generator counts them in its own way.
	mayRepeat := all.joined || s.slugs == nil
	switch {
	case err != nil:
		return Target{}, err
	case all.exact[Canonical(id)]:
		target.Anchor = id
	case strings.EqualFold(id, "top"), s == m.github && githubAnchor.MatchString(id):
	case all.mayCompute(id), slices.Contains(s.addedIDs, id), madeAnchor.MatchString(id), all.loose[m.loosely(s, id)]:
		target.State = Unknown
	case mayRepeat && all.loose[m.loosely(s, repeat.ReplaceAllString(id, ""))]:
		target.State = Unknown
	case s == m.foreign && joinsTwo(id, func(part string) bool { return all.loose[m.loosely(s, part)] }):
		target.State = Unknown // some generators put the id of a heading's parent before its own
	default:
		target.State, target.Anchor = Dead, id
	}
	return target, nil
}

// joinsTwo reports whether an id is two known ones with a hyphen between them.
func joinsTwo(id string, known func(string) bool) bool {
	for i, r := range id {
		if r == '-' && known(id[:i]) && known(id[i+1:]) {
			return true
		}
	}
	return false
}
