// Package site resolves a Markdown link the way its readers will meet it: on
// GitHub, or on the site that MkDocs, Docusaurus, VitePress, Starlight, mdBook,
// Hugo or Jekyll builds. Where that cannot be known without a build, it says so.
package site

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/tree"
)

// A generator is what holds for every site that one program builds.
type generator struct {
	name    string
	dialect markdown.Dialect
	slugs   slugger
	tags    []tag
	// pages is how its pages get anchors, and templates how the other files that they pull in do, if those are not Markdown.
	pages, templates *templating
	// onlyMDXHasJSX is true if a file that is not named .mdx is plain Markdown.
	onlyMDXHasJSX bool
}

// A site is a set of pages and the rules that they are published by. URLs are
// rooted paths, without the base at which the site is served.
type site struct {
	generator
	config  string
	root    string  // holds the configuration
	content []mount // directories of pages
	static  []string
	base    string
	// urls returns where a page or asset is served, given its path in a mount; first is best.
	urls func(m mount, rel string, front markdown.Front) []string
	// permalinked are the directories within content that a pattern serves somewhere else.
	permalinked []mount
	// untranslated, if set, returns the URL whose page stands in for a missing translation.
	untranslated func(url string) string
	// extra are the URLs with no source file, and redirects those that its host answers, as patterns for [covers].
	extra, redirects []string
	// adapted match the URLs that Hugo's content adapters may add.
	adapted []*regexp.Regexp
	// includeDirs are searched for included files, after the page's own directory, and refDirs for the pages that tags name.
	includeDirs, refDirs []string
	// addedIDs are the anchors that its plugins may add to any page.
	addedIDs []string
	// layoutDirs hold the templates that are put around pages.
	layoutDirs []string
	// componentDir, if set, holds the components that pages use without an import.
	componentDir string
	// scripts are the files that may add pages, besides the configuration and those that it names.
	scripts []string
	// versions holds the folder of each version of the pages at versionsURL, if there are several.
	versions    []string
	versionsURL string
	// release is the name of the newest of them that has been released, if that is known.
	release string

	// These are true if settings that dojo does not follow may give the site
	// files, URLs or assets that the tree lacks.
	openFiles, openURLs, openAssets bool
	// mountsFiles is true if single files are put among the pages, where only a rooted URL is sure to miss them.
	mountsFiles bool
	// addsBase is true if the build may put the base before a rooted link.
	addsBase bool
	// plugins is true if plugins or scripts may add pages to those of the tree.
	plugins bool
	// preprocessed is true if a program that dojo does not know edits each page, and so may add any anchor.
	preprocessed bool
	// findsPages is true if a template or a plugin searches for the page that a link names.
	findsPages bool
	// hiddenTheme is true if the site has a theme that is not in the tree, and which may do the same.
	hiddenTheme bool
	// moved is true if settings that dojo does not follow decide the URLs of
	// pages, so that a relative URL starts from an unknown place.
	moved bool
	// ownsHost is true if a rooted URL under base can only mean this site.
	ownsHost bool
	// frontURLs is true if front matter can move a page, and bundles if the files beside an index page move with it.
	frontURLs, bundles bool
	// exactURLs is true if NAME/ and NAME.html are different URLs, and optionalSlash if NAME/ is also read as NAME.
	exactURLs, optionalSlash bool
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

func isWithin(dir, name string) bool {
	_, ok := within(dir, name)
	return ok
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
			foreign: foreignSite(),
		}
		var failure error
		read := func(name string) []byte {
			content, err := t.Read(ctx, name)
			if !tree.Unreadable(err) {
				failure = cmp.Or(failure, err)
			}
			return content
		}
		for _, f := range t.Files() {
			if !f.Regular() {
				continue
			}
			if root := foreignRoot(f.Path); root != "" {
				m.foreignRoots = append(m.foreignRoots, root)
			}
			detect := detectorFor(f.Path)
			if detect == nil {
				continue
			}
			if s := detect(config{f.Path, read(f.Path), t, read}); s != nil {
				s.config = f.Path
				m.sites = append(m.sites, s)
			}
		}
		return m, failure
	})
}

// siteOf returns the site that publishes a file, or GitHub.
func (m *Map) siteOf(ctx context.Context, name string) (*site, error) {
	return tree.Once(m.tree, "site of "+name, func() (*site, error) { return m.findSite(ctx, name) })
}

func (m *Map) findSite(ctx context.Context, name string) (*site, error) {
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
	if front.Title+front.Layout+front.Slug+front.Permalink+front.ID != "" || m.hasForeignPath(name) {
		return m.foreign, err
	}
	return m.github, err
}

// hasForeignPath reports whether a page's path shows that it is built by rules that dojo does not follow.
func (m *Map) hasForeignPath(name string) bool {
	if path.Ext(name) == ".mdx" || strings.Contains(name, "i18n/") && translation.MatchString(name) {
		return true
	}
	return slices.ContainsFunc(m.foreignRoots, func(root string) bool { return isWithin(root, name) })
}

// Published reports whether a page is part of a site, and not only read in the repository.
func (m *Map) Published(ctx context.Context, page string) (bool, error) {
	s, err := m.siteOf(ctx, page)
	return s != m.github && tree.IsMarkdown(page), err
}

// SiteName returns what tells the site that publishes a page from the tree's other sites, or "" if there is none.
// The pages of all unknown generators count as one site.
func (m *Map) SiteName(ctx context.Context, page string) (string, error) {
	s, err := m.siteOf(ctx, page)
	if err != nil || s == m.github {
		return "", err
	}
	return cmp.Or(s.config, s.name), nil
}

// Built reports whether a page is part of a site whose generator dojo knows.
func (m *Map) Built(ctx context.Context, page string) (bool, error) {
	s, err := m.siteOf(ctx, page)
	return s != m.github && s != m.foreign, err
}

// front returns a page's front matter, and none for any other file.
func (m *Map) front(ctx context.Context, name string) (markdown.Front, error) {
	if f, _ := m.tree.Lookup(name); !f.Regular() || !tree.IsMarkdown(name) && path.Ext(name) != ".html" {
		return markdown.Front{}, nil
	}
	front, err := tree.Derive(ctx, m.tree, name, "front", func(src []byte) (markdown.Front, error) {
		front, _ := markdown.FrontMatter(src)
		return front, nil
	})
	if tree.Unreadable(err) {
		return front, nil
	}
	return front, err
}
