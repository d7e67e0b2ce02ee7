// Package site resolves a Markdown link the way its readers will meet it: on
// GitHub, or on the site that MkDocs, Docusaurus, VitePress, mdBook, Hugo or
// Jekyll builds. Where that cannot be known without a build, it says so.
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

// A generator is what holds for every site that one program builds.
type generator struct {
	name    string
	dialect markdown.Dialect
	slugs   slugger
	// include matches a directive that pulls in the file named by its first
	// group, and dynamic anything else that may add anchors to a page.
	include, dynamic *lazy.Regexp
	tags             []tag
}

// A site is a set of pages and the rules that they are published by. URLs are
// rooted paths, without the base at which the site is served.
type site struct {
	generator
	root    string  // holds the configuration
	content []mount // directories of pages
	static  []string
	base    string
	// urls returns where a page or asset is served, given its path in a mount; first is best.
	urls func(m mount, rel string, front markdown.Front) []string
	// extra are URLs with no source file. One that ends in * is a prefix.
	extra []string
	// includeDirs are searched for included files, after the page's own directory.
	includeDirs []string

	// What the configuration leaves to a plugin, a theme or a script, so that
	// something absent from the tree may yet be on the site.
	openFiles, openURLs, openAssets bool
	// moved is true if settings that dojo does not follow decide the URLs of
	// pages, so that a relative URL starts from an unknown place.
	moved bool
	// ownsHost is true if a rooted URL under base can only mean this site.
	ownsHost bool
	// frontURLs is true if front matter can move a page.
	frontURLs bool
}

// A mount serves a directory at a URL.
type mount struct{ dir, url string }

func within(dir, name string) (rel string, ok bool) {
	if dir == "." {
		return name, true
	}
	if name == dir {
		return "", true
	}
	return strings.CutPrefix(name, dir+"/")
}

// mountOf returns the deepest mount that holds a file.
func (s *site) mountOf(name string) (best mount, rel string, found bool) {
	for _, m := range s.content {
		if r, ok := within(m.dir, name); ok && (!found || len(r) < len(rel)) {
			best, rel, found = m, r, true
		}
	}
	return best, rel, found
}

// A Map knows which renderer shows each page of a tree. It is safe for concurrent use.
type Map struct {
	tree            *tree.Tree
	sites           []*site
	foreignRoots    []string
	github, foreign *site
}

// Of returns the map of a tree.
func Of(ctx context.Context, t *tree.Tree) (*Map, error) {
	return tree.Once(t, "sites", func() (*Map, error) {
		m := &Map{
			tree:    t,
			github:  &site{generator: generator{name: "GitHub", slugs: githubSlugs}},
			foreign: &site{generator: generator{name: "an unknown generator", dialect: markdown.MDX, dynamic: anyTemplate}},
		}
		for _, f := range t.Files() {
			if !f.Regular() {
				continue
			}
			if foreignConfig(f.Path) {
				m.foreignRoots = append(m.foreignRoots, strings.TrimSuffix(path.Dir(f.Path), "/.vuepress"))
			}
			detect := detectorFor(f.Path)
			if detect == nil {
				continue
			}
			content, err := t.Read(ctx, f.Path)
			if err != nil && !tree.Unreadable(err) {
				return nil, err
			}
			if s := detect(t, f.Path, content); s != nil {
				m.sites = append(m.sites, s)
			}
		}
		return m, nil
	})
}

// A detector reads a configuration file. It returns nil if that turns out to be another program's.
type detector func(t *tree.Tree, config string, content []byte) *site

func detectorFor(name string) detector {
	base := path.Base(name)
	stem := strings.TrimSuffix(base, path.Ext(base))
	switch {
	case base == "mkdocs.yml", base == "mkdocs.yaml":
		return mkDocs
	case stem == "docusaurus.config":
		return docusaurus
	case stem == "config" && path.Base(path.Dir(name)) == ".vitepress", stem == "index" && strings.HasSuffix(path.Dir(name), ".vitepress/config"):
		return vitePress
	case base == "book.toml":
		return mdBook
	case base == "_config.yml", base == "_config.yaml":
		return jekyll
	case (stem == "hugo" || stem == "config") && slices.Contains([]string{".toml", ".yaml", ".yml", ".json"}, path.Ext(base)):
		return hugo
	}
	return nil
}

// foreignConfig reports whether a file belongs to a generator whose rules dojo does not know.
func foreignConfig(name string) bool {
	base := path.Base(name)
	switch strings.TrimSuffix(base, path.Ext(base)) {
	case "astro.config", "gatsby-config", "theme.config", "nuxt.config", "rspress.config", "eleventy.config", ".eleventy",
		"docfx", "mint", ".gitbook", "_quarto", "_toc", "_sidebar", "zensical", "retype", "siteConfig", "_pkgdown":
		return true
	}
	return base == "conf.py" || base == "docs.json" || base == "book.json" || base == "make.jl" || base == ".nojekyll" ||
		path.Base(path.Dir(name)) == ".vuepress"
}

// siteOf returns the site that publishes a file, or GitHub.
func (m *Map) siteOf(ctx context.Context, name string) (*site, error) {
	var best *site
	var depth int
	for _, s := range m.sites {
		if _, rel, ok := s.mountOf(name); ok && (best == nil || len(rel) < depth) && !strings.HasPrefix(rel, ".") {
			best, depth = s, len(rel)
		}
	}
	// A site that is built from the whole repository does not stop its README being read on GitHub.
	if best != nil && (depth < len(name) || !tree.IsGuide(name)) {
		return best, nil
	}
	if tree.IsGuide(name) && path.Dir(name) == "." || tree.IsAgentGuide(name) {
		return m.github, nil
	}
	front, err := m.front(ctx, name)
	if front.Title+front.Layout+front.Slug+front.Permalink+front.ID != "" || path.Ext(name) == ".mdx" ||
		slices.ContainsFunc(m.foreignRoots, func(root string) bool { _, ok := within(root, name); return ok }) {
		return m.foreign, err
	}
	return m.github, err
}

// Published reports whether a page is part of a site, and not only read in the repository.
func (m *Map) Published(ctx context.Context, page string) (bool, error) {
	s, err := m.siteOf(ctx, page)
	return s != m.github && tree.IsMarkdown(page), err
}

// front returns a page's front matter, and none for any other file.
func (m *Map) front(ctx context.Context, name string) (markdown.Front, error) {
	if f, _ := m.tree.Lookup(name); !f.Regular() || !tree.IsMarkdown(name) && path.Ext(name) != ".html" {
		return markdown.Front{}, nil
	}
	front, err := tree.Derive(ctx, m.tree, name, "front", func(src []byte) (markdown.Front, error) {
		return markdown.FrontMatter(src), nil
	})
	if tree.Unreadable(err) {
		return front, nil
	}
	return front, err
}
