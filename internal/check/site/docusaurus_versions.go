package site

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/sys/plaintext"
)

// versionName matches a part of a URL that may stand for a version.
var versionName = lazy.New(`^(?:v?\d|next$|latest$|stable$|dev$|main$)`)

// mountVersions gives a site the folders of its released versions, and returns them.
func mountVersions(c config, s *site, docsURL string) []string {
	var dirs []string
	parent := path.Join(s.root, "versioned_docs")
	for _, f := range c.tree.Under(parent) {
		rel, _ := within(parent, f.Path)
		version, _, _ := strings.Cut(rel, "/")
		if dir := path.Join(parent, version); !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
			s.content = append(s.content, mount{dir, path.Join(docsURL, strings.TrimPrefix(version, "version-"))})
		}
	}
	var releases []string
	if json.Unmarshal(plaintext.Trim(c.read(path.Join(s.root, "versions.json"))), &releases) == nil && len(dirs) > 0 {
		s.release = cmp.Or(releases...)
	}
	return dirs
}

// inAnyVersion lists the pages that a URL may be, whichever version the site serves at which prefix.
// Unless sure, the URL may also be that of a version which is not in the tree.
func (m *Map) inAnyVersion(ctx context.Context, s *site, url string) (pages []string, sure bool, err error) {
	rel, ok := within(path.Clean("."+s.versionsURL), url[1:])
	if len(s.versions) == 0 || !ok {
		return nil, true, nil
	}
	first, rest, _ := strings.Cut(rel, "/")
	routes, err := m.routes(ctx, s)
	for _, mnt := range s.content {
		if !slices.Contains(s.versions, mnt.dir) {
			continue
		}
		for _, name := range []string{rel, rest} {
			if to := routes[route(path.Join(mnt.url, name))]; to.file != "" && (name != "" || rel == "") {
				pages = append(pages, to.file)
			}
		}
	}
	return pages, !versionName.MatchString(first) || s.hasMountAt(path.Join(s.versionsURL, first)), err
}

// liveInAnotherVersion reports whether a link that seems dead may reach a version of its page in which it works.
func (m *Map) liveInAnotherVersion(ctx context.Context, s *site, page string, a address) (bool, error) {
	if len(s.versions) == 0 || a.form != plain || a.path == "" || isAsset(a.file()) {
		return false, nil
	}
	r, err := m.request(ctx, s, page, a)
	if err != nil {
		return false, err
	}
	if !path.IsAbs(a.path) {
		// A relative URL means the same under any prefix, unless it climbs out of its version.
		mnt, _, _ := s.mountOf(page)
		dir, _, err := m.urlDir(ctx, s, page)
		inVersion, _ := within(path.Clean("."+mnt.url), dir[1:])
		return !slices.Contains(s.versions, mnt.dir) || strings.HasPrefix(path.Join(inVersion, a.path), ".."), err
	}
	pages, sure, err := m.inAnyVersion(ctx, s, r.urls[0])
	if !sure || err != nil {
		return true, err
	}
	for _, file := range pages {
		if target, err := m.anchor(ctx, s, file, a.id()); target.State != Dead || err != nil {
			return true, err
		}
	}
	return false, nil
}

// inDifferentVersions reports whether two files belong to different versions of a site's pages.
func (s *site) inDifferentVersions(a, b string) bool {
	x, _, _ := s.mountOf(a)
	y, _, _ := s.mountOf(b)
	return x.dir != y.dir && slices.Contains(s.versions, x.dir) && slices.Contains(s.versions, y.dir)
}

// Unreleased reports whether a rooted link works only in the pages that are not yet released.
// A site with versions serves its last release at such a URL, unless its settings say otherwise.
func (m *Map) Unreleased(ctx context.Context, page string, link markdown.Link) (bool, error) {
	s, err := m.siteOf(ctx, page)
	if err != nil || s.release == "" {
		return false, err
	}
	a, err := m.address(ctx, s, link.Dest)
	if err != nil || a.form != plain || !path.IsAbs(a.path) || isAsset(a.file()) {
		return false, err
	}
	r, err := m.request(ctx, s, page, a)
	if err != nil {
		return false, err
	}
	routes, err := m.routes(ctx, s)
	mnt, _, _ := s.mountOf(routes[route(r.urls[0])].file)
	if err != nil || mnt.url != s.versionsURL || !slices.Contains(s.versions, mnt.dir) {
		return false, err
	}
	rel, _ := within(path.Clean("."+s.versionsURL), r.urls[0][1:])
	released := routes[route(path.Join(s.versionsURL, s.release, rel))].file
	if released == "" {
		return true, nil
	}
	target, err := m.anchor(ctx, s, released, a.id())
	return target.State == Dead, err
}

func (s *site) hasMountAt(url string) bool {
	return slices.ContainsFunc(s.content, func(m mount) bool { return m.url == url })
}
