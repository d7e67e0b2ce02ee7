package site

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/tree"
)

// sources lists the entries in a site's content directories, and the files that it mounts one by one.
func (m *Map) sources(s *site) []tree.File {
	var files []tree.File
	for _, mnt := range s.content {
		files = append(files, m.tree.Under(mnt.dir)...)
		if f, ok := m.tree.Lookup(mnt.dir); ok && s.mountsFiles {
			files = append(files, f)
		}
	}
	return files
}

// urlsOf returns where a file of the content directories is served.
func (m *Map) urlsOf(ctx context.Context, s *site, name string) ([]string, error) {
	mnt, rel, ok := s.mountOf(name)
	if !ok {
		return nil, nil
	}
	if !s.frontURLs {
		return s.urls(mnt, rel, markdown.Front{}), nil
	}
	front, err := m.front(ctx, name)
	return s.urls(mnt, rel, front), err
}

// route reduces the spellings that servers take for one URL to a single one.
func route(url string) string {
	url = strings.TrimSuffix(path.Clean("/"+url), ".html")
	if path.Base(url) == "index" {
		return path.Dir(url)
	}
	return url
}

// A served is what a route leads to.
type served struct {
	file string
	// asFolder is true if it is built as NAME/index.html, and asFile if as NAME.html.
	asFolder, asFile bool
}

func namesFolder(url string) bool {
	return strings.HasSuffix(url, "/") || strings.TrimSuffix(path.Base(url), ".html") == "index"
}

// fits reports whether a link's ending finds the page on a server that tries no other.
// One with neither a slash nor .html works either way.
func (s served) fits(link string) bool {
	if namesFolder(link) {
		return s.asFolder
	}
	return s.asFile || path.Ext(link) != ".html"
}

// routes maps the route of everything that a site serves to its source.
func (m *Map) routes(ctx context.Context, s *site) (map[string]served, error) {
	return tree.Once(m.tree, "routes "+s.config, func() (map[string]served, error) {
		routes := map[string]served{}
		add := func(url, file string, main bool) {
			key := route(url)
			if strings.Contains(url, unknown) {
				key = vagueRoute(url)
			}
			r := routes[key]
			// Another spelling of a page's own URL says nothing of how it is built.
			if r.file == file && !main && url != key+".html" && url != key+"/" {
				return
			}
			if main || r.file == "" {
				r.file = file
			}
			alias := !main && !strings.HasSuffix(url, "/") && path.Ext(url) != ".html"
			r.asFolder = r.asFolder || alias || namesFolder(url)
			r.asFile = r.asFile || alias || !namesFolder(url)
			routes[key] = r
		}
		for _, f := range m.sources(s) {
			urls, err := m.urlsOf(ctx, s, f.Path)
			if err != nil {
				return nil, err
			}
			for i, url := range urls {
				add(url, f.Path, i == 0)
			}
		}
		for _, dir := range s.static {
			for _, f := range m.tree.Under(dir) {
				rel, _ := within(dir, f.Path)
				add(rel, f.Path, true)
			}
		}
		return routes, nil
	})
}

// urlDir returns the URL that a page's relative links start from, and whether that is sure.
func (m *Map) urlDir(ctx context.Context, s *site, page string) (dir string, sure bool, err error) {
	urls, err := m.urlsOf(ctx, s, page)
	if len(urls) == 0 {
		return "/", false, err
	}
	return path.Dir(urls[0] + "x"), !s.moved && !strings.Contains(urls[0], unknown), err
}

// sourcesOf lists the files that would, by their names alone, be served at a URL.
func (s *site) sourcesOf(url string) []string {
	var files []string
	for _, dir := range s.static {
		if isAsset(url) {
			files = append(files, path.Join(dir, url))
		}
	}
	// The mount with the longest URL is the likeliest.
	mounts := slices.Concat(s.content, s.permalinked)
	if len(s.permalinked) > 0 {
		slices.SortStableFunc(mounts, func(a, b mount) int { return len(b.url) - len(a.url) })
	}
	for _, mnt := range mounts {
		rel, ok := within(path.Clean("."+mnt.url), url[1:])
		file := path.Join(mnt.dir, rel)
		switch page := strings.TrimSuffix(file, ".html"); {
		case !ok:
		case isAsset(url):
			files = append(files, file)
		default:
			files = append(files, suffixed(page, ".md", ".mdx", "/index.md", "/index.mdx", "/_index.md", "/README.md")...)
			files = append(files, file)
		}
	}
	return files
}
