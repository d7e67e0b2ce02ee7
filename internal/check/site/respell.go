package site

import (
	"cmp"
	"context"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/tree"
)

// Written returns the path and the fragment that a link spells, without their escapes.
func (m *Map) Written(ctx context.Context, page string, link markdown.Link) (file, id string, err error) {
	s, err := m.siteOf(ctx, page)
	if err != nil {
		return "", "", err
	}
	a, err := m.address(ctx, s, link.Dest)
	return a.file(), a.id(), err
}

// Respell lists destinations in the style of a link's own that may lead from
// the page to a file and, unless id is "", to that anchor rather than the
// link's. The likeliest is first, and the caller resolves them to be sure.
func (m *Map) Respell(ctx context.Context, page string, link markdown.Link, file, id string) ([]string, error) {
	s, err := m.siteOf(ctx, page)
	if err != nil {
		return nil, err
	}
	a, err := m.address(ctx, s, link.Dest)
	if err != nil {
		return nil, err
	}
	// Text that the author left unescaped shows that this destination can do without.
	escape := func(text string) string {
		if a.form == pageRef || strings.Contains(a.path, " ") {
			return text
		}
		if a.path+a.frag != unescape(a.path+a.frag) {
			return (&url.URL{Path: text}).EscapedPath()
		}
		return strings.NewReplacer("%", "%25", " ", "%20", "(", "%28", ")", "%29", "#", "%23", "?", "%3F", `"`, "%22", "'", "%27").Replace(text)
	}
	paths, err := m.spellings(ctx, s, page, a, link.HTML, file)
	if id != "" {
		a.frag = "#" + escape(id)
	}
	dests := []string{a.String()}
	for _, name := range paths {
		b := a
		b.path = escape(name)
		dests = append(dests, b.String())
	}
	return dests, err
}

func (m *Map) spellings(ctx context.Context, s *site, page string, a address, html bool, file string) ([]string, error) {
	old := a.file()
	rooted := path.IsAbs(old)
	from := func(dir, to string) string {
		rel, _ := filepath.Rel(path.Join("/", dir), path.Join("/", to)) // both are absolute
		if rooted {
			return path.Join("/", rel)
		}
		if strings.HasPrefix(old, "./") && !strings.HasPrefix(rel, "../") {
			return "./" + rel
		}
		return rel
	}
	// ending gives a name the ending of the old one: a slash, .html or nothing.
	ending := func(name string) string {
		if strings.HasSuffix(old, "/") {
			return strings.TrimSuffix(name, "/") + "/"
		}
		return name
	}
	start := path.Dir(page)
	if rooted {
		start = "."
	}
	if s == m.github || s == m.foreign || a.form == ownURL {
		return []string{ending(from(start, file))}, nil
	}

	asFile := []string{from(start, file)}
	if mnt, _, _ := s.mountOf(page); rooted || a.form == pageRef && !strings.HasPrefix(s.name, hugoName) {
		asFile = []string{from(mnt.dir, file), from(s.root, file)}
	}
	if a.form == pageRef && !isFile(old) {
		asFile = []string{stem(asFile[0])}
	}
	if a.form == pageRef || tree.IsMarkdown(cmp.Or(old, page)) {
		return asFile, nil
	}

	urls, err := m.urlsOf(ctx, s, file)
	if err != nil {
		return nil, err
	}
	for _, dir := range s.static {
		if rel, ok := within(dir, file); ok {
			urls = []string{rel}
		}
	}
	if len(urls) == 0 {
		return asFile, nil
	}
	dir, err := m.urlDir(ctx, s, page)
	to := urls[0]
	if tree.IsMarkdown(file) {
		to = route(to)
		if path.Ext(old) == ".html" {
			to = strings.TrimSuffix(urls[0], ".html") + ".html"
			to = strings.Replace(to, "/.html", "/index.html", 1)
		}
	}
	if rooted {
		dir = "/"
		if _, ok := within(s.base, old); ok && s.base != "" {
			to = path.Join(s.base, to)
		}
	}
	spellings := []string{ending(from(dir, to))}
	// Generators rewrite the path of an asset in Markdown, and leave raw HTML to the browser.
	if !html && !rooted && !tree.IsMarkdown(file) && s.dialect != markdown.Templated {
		return slices.Concat(asFile, spellings), err
	}
	return spellings, err
}
