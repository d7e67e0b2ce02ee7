package site

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

const docusaurusName = "Docusaurus"

var (
	numberPrefix = lazy.New(`(^|/)\d+\s*[-_.]+\s*([^-_.\s\d])`)
	// docusaurusPlugins matches the settings that add routes, and docusaurusMoves those that move them.
	docusaurusPlugins = lazy.New(`\bplugins\b|redirect|\bthemes\b`)
	docusaurusMoves   = lazy.New(`createRedirects|numberPrefixParser`)
	// versionsSetting matches the setting that gives versions their URLs.
	versionsSetting = lazy.New(`\bversions\s*[:,]`)
	// translation's group is the folder that holds the translations of one folder of pages.
	translation = lazy.New(`^((?:.*/)?i18n/[^/]+/docusaurus-plugin-content-(?:docs[^/]*/)?[^/]+)/`)
	// indexSlug matches the URL that a sidebar gives to a generated list of pages.
	indexSlug = lazy.New(`slug['"]?\s*:\s*['"]?([^'"\s,]+)`)
)

func docusaurus(c config) *site {
	t, root := c.tree, path.Dir(c.path)
	bases, _ := c.settings("baseUrl")
	prefixes, sure := c.settings("routeBasePath")
	docsURL := "/docs"
	if len(prefixes) == 1 {
		docsURL = path.Clean("/" + prefixes[0])
	}
	s := &site{
		generator: generator{
			name: docusaurusName, dialect: markdown.MDX, pages: jsx(), templates: jsx(),
			slugs: numbered("-", true, githubSlug),
		},
		root: root, base: path.Clean("/" + cmp.Or(bases...)), static: []string{path.Join(root, "static")}, includeDirs: []string{root},
		componentDir: path.Join(root, "src"),
		content:      []mount{{path.Join(root, "docs"), docsURL}, {path.Join(root, "src/pages"), "/"}, {path.Join(root, "blog"), "/blog"}},
		extra:        []string{"/blog*", "/search", docsURL + "/category/*", docsURL + "/tags*"},
		ownsHost:     true, frontURLs: true, urls: docusaurusURLs,
		openURLs:   !sure || len(prefixes) > 1 || docusaurusMoves.Match(c.content),
		plugins:    docusaurusPlugins.Match(c.content),
		openAssets: c.has("staticDirectories"),
	}
	docs := []string{path.Join(root, "docs")}
	dirs, _ := c.settings("path")
	for _, dir := range dirs {
		dir = path.Join(root, dir)
		mounted := slices.ContainsFunc(s.content, func(m mount) bool { return m.dir == dir })
		if t.IsDir(dir) && dir != root && !mounted {
			s.content = append(s.content, mount{dir, docsURL})
			docs = append(docs, dir)
		}
	}
	if old := mountVersions(c, s, docsURL); len(old) > 0 {
		s.versions, s.versionsURL = slices.Concat(docs, old), docsURL
	} else if versionsSetting.Match(c.content) {
		s.openURLs = true // the build fetches them, or gives the only one another URL
	}
	for _, f := range t.Under(root) {
		if name := path.Base(f.Path); strings.HasPrefix(name, "_category_.") || strings.HasPrefix(name, "sidebars") {
			for _, m := range indexSlug.FindAllSubmatch(c.read(f.Path), -1) {
				s.extra = append(s.extra, path.Join(docsURL, string(m[1])))
			}
		}
	}
	s.hostedBy(c, path.Join(root, "static"))
	return s
}

// hasOriginal reports whether a file that a Docusaurus translation lacks may be shown in the default language.
func (m *Map) hasOriginal(missing string) bool {
	folder := translation.FindStringSubmatch(missing)
	if folder == nil || !tree.IsMarkdown(missing) {
		return false
	}
	rel := strings.TrimPrefix(missing, folder[1])
	return slices.ContainsFunc(m.tree.Files(), func(f tree.File) bool {
		return strings.HasSuffix(f.Path, rel) && !translation.MatchString(f.Path)
	})
}

func docusaurusURLs(m mount, rel string, front markdown.Front) []string {
	if !tree.IsMarkdown(rel) {
		// A component in src/pages is a page.
		return []string{path.Join(m.url, rel), path.Join(m.url, stem(rel))}
	}
	dir, name := path.Split(numberPrefix.ReplaceAllString(stem(rel), "$1$2"))
	switch {
	case path.IsAbs(front.Slug):
		return []string{strings.TrimSuffix(m.url, "/") + front.Slug}
	case front.Slug == "" && (isIndex(rel) || strings.EqualFold(name, path.Base(dir))):
		return []string{strings.TrimSuffix(path.Join(m.url, dir), "/") + "/"}
	}
	return []string{path.Join(m.url, dir, cmp.Or(front.Slug, front.ID, name))}
}
