package site

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// mayWork looks for a reason to think that a link which seems dead works for its readers.
func (m *Map) mayWork(ctx context.Context, s *site, page string, a address, target Target) (bool, error) {
	for _, name := range target.Missing {
		if ignored, err := m.tree.Ignored(ctx, name); ignored || err != nil {
			return true, err
		}
	}
	if a.form == ownURL {
		return m.livePublished(ctx, page, a)
	}
	if isFragment(page) {
		return true, nil
	}
	if target.File == "" && (m.builtElsewhere(s, page, a, target.Missing[0]) || m.hasOriginal(target.Missing[0])) {
		return true, nil
	}
	if s == m.github && target.Meant != "" {
		if dropped, err := m.mayDropExtensions(ctx, page); dropped || err != nil {
			return true, err
		}
	}
	// A page that has no URL of its own is shown within another, among that one's anchors.
	if a.path == "" && s.urls != nil {
		if urls, err := m.urlsOf(ctx, s, page); len(urls) == 0 {
			return true, err
		}
	}
	if live, err := m.liveInAnotherVersion(ctx, s, page, a); live || err != nil {
		return true, err
	}
	if live, err := m.liveWhereIncluded(ctx, page, a); live || err != nil {
		return true, err
	}
	if target.File == "" {
		return false, nil
	}
	if s == m.foreign && path.IsAbs(a.path) && !tree.IsMarkdown(a.path) {
		return true, nil // a URL of the site, which only by chance is a folder of the repository
	}
	if laidOut, err := m.layoutMayGive(ctx, s, target.File, target.Anchor); laidOut || err != nil {
		return true, err
	}
	if s.findsPages && a.form == plain && s.language(page) != s.language(target.File) {
		return true, nil // the template looks for a translation first
	}
	// The anchor may be written by the rules of the site that publishes its page.
	owner, err := m.siteOf(ctx, target.File)
	if err != nil || owner == s {
		return false, err
	}
	other, err := m.anchor(ctx, owner, target.File, target.Anchor)
	return other.State != Dead, err
}

// liveWhereIncluded reports whether a link may work on a page that shows its own page as a part.
func (m *Map) liveWhereIncluded(ctx context.Context, page string, a address) (bool, error) {
	hosts, err := m.hosts(ctx)
	if err != nil {
		return false, err
	}
	for _, host := range hosts[page] {
		s, err := m.siteOf(ctx, host)
		if err != nil {
			return false, err
		}
		if target, err := m.follow(ctx, s, host, a); err != nil || target.State != Dead {
			return true, err
		}
	}
	return false, nil
}

// livePublished reports whether a full URL names something that the default
// branch has gained since the tree's branch left it.
func (m *Map) livePublished(ctx context.Context, page string, a address) (bool, error) {
	fork, tip, err := m.tree.Upstream(ctx)
	if err != nil || tip == nil {
		return false, err
	}
	dead := func(t *tree.Tree) (bool, error) {
		other, err := Of(ctx, t)
		if err != nil {
			return false, err
		}
		target, err := other.follow(ctx, other.github, page, a)
		return target.State == Dead, err
	}
	if wasDead, err := dead(fork); !wasDead {
		return false, err
	}
	isDead, err := dead(tip)
	return !isDead, err
}

// isFragment reports whether a file is shown somewhere other than at its own
// path, so that its links start from an unknown place.
func isFragment(page string) bool {
	name := strings.ToLower("/" + page)
	base := path.Base(name)
	if base[0] == '_' && !strings.HasPrefix(base, "_index.") {
		return true
	}
	signs := []string{
		"issue_template", "pull_request_template", "merge_request_templates", "/{{", "includes/", "/partials/", "/_partials/",
		"/snippets/", "/_snippets/", "/_common/", "/archetypes/", "/layouts/", "/_layouts/", ".tmpl.", ".tpl.", ".template.",
	}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(name, sign) })
}

// forgePage matches a link to one of the repository's own pages on GitHub, from wherever its text is posted.
var forgePage = lazy.New(`^(?:\.\./)+(?:(?:tree|blob|commit|compare)/|(?:issues|pulls?|wiki|releases|discussions)(?:/[^.]*)?$)`)

// builtElsewhere reports whether a link that is not a path in the repository may
// be a URL on a site that dojo cannot see, or a path from the root as agents read it.
func (m *Map) builtElsewhere(s *site, page string, a address, missing string) bool {
	if s != m.github && s != m.foreign {
		return false
	}
	name := a.file()
	isHTML := path.Ext(name) == ".html"
	if s == m.foreign {
		isURL := isHTML || !isFile(name) || path.IsAbs(name) || m.withExtension(missing) != ""
		inPagesFolder := !tree.IsMarkdown(name) && m.tree.Has(path.Join(stem(page), name))
		if isURL || inPagesFolder || a.form == plain && (m.mayStartAbove(page, name) || m.mayBeStatic(page, name)) {
			return true
		}
	}
	if forgePage.MatchString(name) || isHTML && (m.tree.Has(stem(missing)+".md") || m.hasPageEnding(stem(name)+".md")) {
		return true
	}
	return tree.IsAgentGuide(page) && m.first(path.Join(".", name)).State == Live
}

// hasPageEnding reports whether some file's path ends with the folders and the name that a link gives.
func (m *Map) hasPageEnding(name string) bool {
	tail := path.Clean("/" + name)
	return path.Dir(tail) != "/" && slices.ContainsFunc(m.tree.Files(), func(f tree.File) bool { return strings.HasSuffix("/"+f.Path, tail) })
}
