package site

import (
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/tree"
)

// sources lists the entries in a site's content directories.
func (m *Map) sources(s *site) []tree.File {
	var files []tree.File
	for _, mnt := range s.content {
		files = append(files, m.tree.Under(mnt.dir)...)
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

// routes maps the route of everything that a site serves to its source.
func (m *Map) routes(ctx context.Context, s *site) (map[string]string, error) {
	return tree.Once(m.tree, "routes "+strconv.Itoa(slices.Index(m.sites, s)), func() (map[string]string, error) {
		routes := map[string]string{}
		for _, f := range m.sources(s) {
			urls, err := m.urlsOf(ctx, s, f.Path)
			if err != nil {
				return nil, err
			}
			for i, url := range urls {
				if i == 0 || routes[route(url)] == "" {
					routes[route(url)] = f.Path
				}
			}
		}
		for _, dir := range s.static {
			for _, f := range m.tree.Under(dir) {
				rel, _ := within(dir, f.Path)
				routes[route(rel)] = f.Path
			}
		}
		return routes, nil
	})
}

// urlDir returns the URL that a page's relative links start from.
func (m *Map) urlDir(ctx context.Context, s *site, page string) (string, error) {
	urls, err := m.urlsOf(ctx, s, page)
	if len(urls) == 0 {
		return "/", err
	}
	return path.Dir(urls[0] + "x"), err
}

// onSite finds what a link means on a site, first as a file and then as a URL.
func (m *Map) onSite(ctx context.Context, s *site, page string, a address) (Target, error) {
	name := a.file()
	asFile := m.first(s.files(page, a)...)
	switch {
	case asFile.State == Live:
		return asFile, nil
	case a.form == pageRef:
		return m.byReference(s, a, asFile), nil
	}

	url, inside := name, true
	if !path.IsAbs(name) && a.form == plain {
		if s.moved && !tree.IsMarkdown(name) {
			return Target{}, nil
		}
		dir, err := m.urlDir(ctx, s, page)
		if err != nil {
			return Target{}, err
		}
		url = path.Join(dir[1:], name)
		inside = url != ".." && !strings.HasPrefix(url, "../")
	} else if rel, ok := within(s.base, path.Clean(name)); ok && a.form == plain {
		url = rel
	} else if a.form == plain && !IsImage(name) {
		inside = s.base == "" || s.base == "/"
	}
	routes, err := m.routes(ctx, s)
	if file := routes[route(url)]; file != "" || err != nil {
		return Target{State: Live, File: file}, err
	}

	url = path.Clean("/" + url)
	byURL := m.first(s.sourcesOf(url)...)
	if asFile.State == Unknown || byURL.State == Unknown || s.serves(url) || s.open(name, a, inside) {
		return Target{}, nil
	}
	if m.tree.IsDir(byURL.File) {
		return Target{}, nil // a generator may make an index page for a directory
	}
	if byURL.State == Live {
		byURL.Missing = []string{url[1:]} // its source is there, and is served at another
	}
	if isFile(name) && path.Ext(name) != ".html" && !path.IsAbs(name) {
		return Target{State: Dead, Missing: slices.Concat(asFile.Missing[:1], byURL.Missing, asFile.Missing[1:])}, nil
	}
	return Target{State: Dead, Missing: slices.Concat(byURL.Missing, asFile.Missing)}, nil
}

// open reports whether something that the tree lacks may still be on the site.
func (s *site) open(name string, a address, inside bool) bool {
	rooted := path.IsAbs(name) && a.form == plain
	switch {
	case rooted && !s.ownsHost:
		return true
	case tree.IsMarkdown(name):
		return s.openFiles || rooted && !inside
	case IsImage(name) && !path.IsAbs(name):
		return s.openFiles
	case IsImage(name):
		return s.openFiles || s.openAssets
	}
	// Builds make feeds, archives and API references that no page's source accounts for.
	return s.openFiles || s.openURLs || !inside || isFile(name) && path.Ext(name) != ".html" && (path.IsAbs(name) || s.openAssets)
}

func (s *site) serves(url string) bool {
	return slices.ContainsFunc(s.extra, func(extra string) bool {
		prefix, wild := strings.CutSuffix(extra, "*")
		return route(url) == route(prefix) || wild && strings.HasPrefix(url, prefix)
	})
}

// files lists the paths that a link may mean if it names a source file.
func (s *site) files(page string, a address) []string {
	name := a.file()
	var dirs []string
	if !path.IsAbs(name) {
		dirs = append(dirs, path.Dir(page))
	}
	// Only these generators look further than the page's own directory for a relative name.
	if path.IsAbs(name) || a.form == pageRef || s.name == docusaurusName && tree.IsMarkdown(name) && name[0] != '.' {
		mnt, _, _ := s.mountOf(page)
		dirs = append(dirs, mnt.dir, s.root)
	}
	if path.IsAbs(name) && isFile(name) && a.form == plain {
		dirs = append(dirs, ".")
	}
	var files []string
	for _, dir := range slices.Compact(dirs) {
		file := path.Join(dir, name)
		if a.form == pageRef && !isFile(name) {
			files = append(files, file+".md")
		}
		// Without an extension a link is a URL, which a directory's existence does not make good.
		if a.form == pageRef || isFile(name) || !path.IsAbs(name) && !strings.HasSuffix(name, "/") {
			files = append(files, file)
		}
	}
	return files
}

// byReference settles a reference that is not a path. Hugo takes a bare name
// for the page of that name anywhere, and pays no heed to letter case.
func (m *Map) byReference(s *site, a address, missing Target) Target {
	if strings.HasPrefix(s.name, hugoName) {
		bare := func(name string) string {
			name = strings.ToLower(strings.TrimSuffix(path.Clean("/"+name), ".md"))
			return strings.TrimSuffix(strings.TrimSuffix(name, "/_index"), "/index")
		}
		for _, f := range m.sources(s) {
			if strings.HasSuffix(bare(stem(f.Path)), bare(a.file())) {
				return Target{}
			}
		}
	}
	if s.openFiles {
		return Target{}
	}
	return missing
}

// sourcesOf lists the files that would, by default, be served at a URL.
func (s *site) sourcesOf(url string) []string {
	var files []string
	isAsset := isFile(url) && path.Ext(url) != ".html"
	for _, dir := range s.static {
		if isAsset {
			files = append(files, path.Join(dir, url))
		}
	}
	for _, mnt := range s.content {
		rel, ok := within(path.Clean("."+mnt.url), url[1:])
		file := path.Join(mnt.dir, rel)
		switch page := strings.TrimSuffix(file, ".html"); {
		case !ok:
		case isAsset:
			files = append(files, file)
		default:
			files = append(files, page+".md", page+".mdx", page+"/index.md", page+"/_index.md", page+"/README.md", file)
		}
	}
	return files
}
