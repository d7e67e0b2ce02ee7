package site

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// A State is the verdict on a link.
type State int

const (
	// Unknown means that the tree cannot show whether the link works.
	Unknown State = iota
	// Live means that it does.
	Live
	// Dead means that it does not.
	Dead
)

// A Target is where a link leads.
type Target struct {
	State State
	// File is the file or directory that the link reaches, or "" if it reaches none.
	File string
	// Anchor is the id in File that a live link reaches, or that a dead one asks for.
	Anchor string
	// Missing are the paths at which a dead link without a File would have found one, the likeliest first.
	Missing []string
}

// Resolve follows a link on a page.
func (m *Map) Resolve(ctx context.Context, page string, link markdown.Link) (Target, error) {
	s, err := m.siteOf(ctx, page)
	if err != nil {
		return Target{}, err
	}
	a, err := m.address(ctx, s, link.Dest)
	if err != nil || a.form == elsewhere {
		return Target{}, err
	}
	target, err := m.follow(ctx, s, page, a)
	if err != nil || target.State != Dead {
		return target, err
	}
	if doubt, err := m.doubt(ctx, s, page, a, target); doubt || err != nil {
		return Target{}, err
	}
	return target, nil
}

func (m *Map) follow(ctx context.Context, s *site, page string, a address) (Target, error) {
	var target Target
	var err error
	switch {
	case a.path == "":
		target = Target{State: Live, File: page}
	case a.form == ownURL:
		s, target = m.github, m.inRepository(page, a.file())
	case s == m.github, s == m.foreign:
		target = m.inRepository(page, a.file())
	default:
		target, err = m.onSite(ctx, s, page, a)
	}
	if err != nil || target.State != Live || a.id() == "" || strings.Contains(a.query, "plain=1") {
		return target, err
	}
	file := target.File
	for _, index := range []string{"README.md", "readme.md", "Readme.md", "index.md", "_index.md"} {
		if m.tree.Has(path.Join(file, index)) {
			file = path.Join(file, index)
		}
	}
	if m.tree.Opaque(file) {
		return Target{}, nil
	}
	return m.anchor(ctx, s, file, a.id())
}

// inRepository finds a path as GitHub does.
func (m *Map) inRepository(page, name string) Target {
	from := path.Dir(page)
	if path.IsAbs(name) {
		from = "."
	}
	return m.first(path.Join(from, name))
}

// first returns the first of the paths that exists, or else lists them as missing.
func (m *Map) first(paths ...string) Target {
	for _, name := range paths {
		switch {
		case m.tree.Has(name), m.tree.IsDir(name):
			return Target{State: Live, File: name}
		case m.tree.Opaque(name), name == "..", strings.HasPrefix(name, "../"):
			return Target{} // above the root lie GitHub's own pages, and sibling checkouts
		}
	}
	return Target{State: Dead, Missing: paths}
}

// doubt looks for a reason to think that a link which seems dead works for its readers.
func (m *Map) doubt(ctx context.Context, s *site, page string, a address, target Target) (bool, error) {
	for _, name := range target.Missing {
		if ignored, err := m.tree.Ignored(ctx, name); ignored || err != nil {
			return true, err
		}
	}
	if a.form == ownURL {
		return m.livePublished(ctx, page, a)
	}
	if isFragment(page) || target.File == "" && m.builtElsewhere(s, page, a, target.Missing[0]) {
		return true, nil
	}
	// The page may also be read as part of another, or link to a site's page by that site's rules.
	hosts, err := m.hosts(ctx)
	if err != nil {
		return false, err
	}
	for _, host := range hosts[page] {
		hostSite, err := m.siteOf(ctx, host)
		if err != nil {
			return false, err
		}
		if other, err := m.follow(ctx, hostSite, host, a); err != nil || other.State != Dead {
			return true, err
		}
	}
	if target.File == "" {
		return false, nil
	}
	owner, err := m.siteOf(ctx, target.File)
	if err != nil || owner == s {
		return false, err
	}
	other, err := m.anchor(ctx, owner, target.File, target.Anchor)
	return other.State != Dead, err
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
	return base[0] == '_' && !strings.HasPrefix(base, "_index.") || slices.ContainsFunc(
		[]string{"issue_template", "pull_request_template", "merge_request_templates", "/{{", "includes/", "/partials/", "/_partials/",
			"/snippets/", "/_snippets/", "/_common/", "/archetypes/", "/layouts/", "/_layouts/", ".tmpl.", ".tpl.", ".template."},
		func(s string) bool { return strings.Contains(name, s) })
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
	isURL := path.Ext(name) == ".html" || !isFile(name)
	if s == m.foreign && (isURL || path.IsAbs(name) || !tree.IsMarkdown(name) && m.tree.Has(path.Join(stem(page), name))) {
		return true
	}
	return forgePage.MatchString(name) || isURL && m.tree.Has(strings.TrimSuffix(missing, ".html")+".md") ||
		tree.IsAgentGuide(page) && m.first(path.Join(".", name)).State == Live
}

func stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// isFile reports whether a path ends in an extension, and not in a version number or a slash.
func isFile(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	return len(ext) > 1 && strings.ContainsAny(ext, "abcdefghijklmnopqrstuvwxyz") && !strings.ContainsAny(ext, "-_")
}

// IsImage reports whether a path names a picture or a clip.
func IsImage(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".ico", ".bmp", ".mp4", ".webm", ".mov":
		return true
	}
	return false
}
