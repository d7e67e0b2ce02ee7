package site

import (
	"context"
	"path"
	"strings"

	"github.com/dojo/dojo/internal/lang/markdown"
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
	// Meant is the page that such a link names, if that exists and has another address.
	Meant string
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
	if works, err := m.mayWork(ctx, s, page, a, target); works || err != nil {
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
	target := m.first(path.Join(from, name))
	if target.State == Dead {
		target.Meant = m.withExtension(target.Missing[0])
	}
	return target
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

func stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// isFile reports whether a path ends in an extension, and not in a version number or a slash.
func isFile(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	return len(ext) > 1 && strings.ContainsAny(ext, "abcdefghijklmnopqrstuvwxyz") && !strings.ContainsAny(ext, "-_")
}

// isAsset reports whether a path names a file other than a built page.
func isAsset(name string) bool { return isFile(name) && path.Ext(name) != ".html" }

// IsImage reports whether a path names a picture or a clip.
func IsImage(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".ico", ".bmp", ".mp4", ".webm", ".mov":
		return true
	}
	return false
}
