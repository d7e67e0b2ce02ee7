package site

import (
	"context"
	"net/url"
	"path"
	"path/filepath"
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
		return strings.NewReplacer(
			"%", "%25", " ", "%20", "(", "%28", ")", "%29", "#", "%23", "?", "%3F", `"`, "%22", "'", "%27",
		).Replace(text)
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

// A style is how a link spells its path.
type style struct {
	old    string
	rooted bool
}

// from spells the path to a file or a URL, starting from a folder.
func (st style) from(dir, to string) string {
	rel, _ := filepath.Rel(path.Join("/", dir), path.Join("/", to)) // both are absolute
	if st.rooted {
		return path.Join("/", rel)
	}
	if strings.HasPrefix(st.old, "./") && !strings.HasPrefix(rel, "../") {
		return "./" + rel
	}
	return rel
}

func withSlash(name string) string { return strings.TrimSuffix(name, "/") + "/" }

// spellings lists the paths by which a link on a page may reach a file. HTML is true for a link in raw HTML.
func (m *Map) spellings(ctx context.Context, s *site, page string, a address, html bool, file string) ([]string, error) {
	st := style{a.file(), path.IsAbs(a.file())}
	start := path.Dir(page)
	if st.rooted {
		start = "."
	}
	asFile := []string{st.from(start, file)}
	if s == m.github || s == m.foreign || a.form == ownURL {
		if strings.HasSuffix(st.old, "/") && m.tree.IsDir(file) {
			asFile[0] = withSlash(asFile[0])
		}
		return asFile, nil
	}

	isPage := tree.IsMarkdown(file)
	if _, _, published := s.mountOf(file); isPage && !published {
		return nil, nil // a reader of the site could not follow it
	}
	if isPage && s.inDifferentVersions(page, file) && !st.rooted {
		return nil, nil
	}
	if st.rooted || a.form == pageRef && !s.isHugo() {
		mnt, _, _ := s.mountOf(page)
		asFile = []string{st.from(mnt.dir, file), st.from(s.root, file)}
	}
	if a.form == pageRef && !isFile(st.old) {
		asFile = []string{stem(asFile[0])}
	}
	// Not every generator turns the name of a page's file into its URL.
	rewritesNames := s.dialect != markdown.Templated && s.name != starlightName
	if a.form == pageRef || tree.IsMarkdown(st.old) || st.old == "" && rewritesNames {
		return asFile, nil
	}

	st.rooted = st.rooted || st.old == "" && s.optionalSlash
	asURL, err := m.spellURL(ctx, s, page, st, file)
	switch {
	case err != nil, asURL == "" && isPage && !rewritesNames:
		return nil, err
	case asURL == "":
		return asFile, nil
	case !html && !st.rooted && !isPage && s.dialect != markdown.Templated:
		// Generators rewrite the path of an asset in Markdown, and leave raw HTML to the browser.
		return append(asFile, asURL), nil
	}
	return []string{asURL}, nil
}

// spellURL spells the URL of a file for a link on a page, or returns "" if only a build can tell it.
func (m *Map) spellURL(ctx context.Context, s *site, page string, st style, file string) (string, error) {
	urls, err := m.urlsOf(ctx, s, file)
	if err != nil {
		return "", err
	}
	for _, dir := range s.static {
		if rel, ok := within(dir, file); ok {
			urls = []string{rel}
		}
	}
	if len(urls) == 0 || strings.Contains(urls[0], unknown) {
		return "", nil
	}
	to, slash := urls[0], strings.HasSuffix(st.old, "/")
	if tree.IsMarkdown(file) {
		to, slash = s.ending(urls[0], st.old)
	}
	dir, _, err := m.urlDir(ctx, s, page)
	if st.rooted {
		dir = "/"
		// Astro adds the base to a picture that it bundles, and not to one that it only copies.
		if isWithin(s.base, st.old) || st.old == "" || s.name == starlightName && IsImage(file) {
			to = path.Join(s.base, to)
		}
	}
	if slash {
		return withSlash(st.from(dir, to)), err
	}
	return st.from(dir, to), err
}

// ending ends a page's URL as an old link ended, where the site allows that, and says whether a slash follows.
func (s *site) ending(url, old string) (to string, slash bool) {
	to, slash = route(url), strings.HasSuffix(old, "/")
	explicit := path.Ext(old) == ".html" || old == ""
	switch {
	case namesFolder(url) && path.Base(old) == "index.html":
		return path.Join(to, "index.html"), false
	case namesFolder(url):
		return to, slash || explicit
	case explicit, slash && s.exactURLs:
		return to + ".html", false
	}
	// After the name of a file, a slash would ask for a folder's index.
	return to, slash && path.Ext(url) != ".html"
}
