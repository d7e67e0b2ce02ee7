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
	mdxImport    = lazy.New(`(?m)^import\s.*\sfrom\s+['"]([^'"]+\.mdx?)['"]`)
	component    = lazy.New(`<[A-Z]`)
	numberPrefix = lazy.New(`(^|/)\d+\s*[-_.]+\s*([^-_.\s\d])`)
	// docusaurusRoutes matches the settings that add or move routes.
	docusaurusRoutes = lazy.New(`\bplugins\b|redirect|numberPrefixParser|\bversions\b|\bthemes\b`)
)

// settings returns the strings that a JavaScript configuration gives a key.
// It cannot be run, so sure is false if any value is not a literal.
func settings(content []byte, key string) (values []string, sure bool) {
	sure = true
	for _, m := range lazy.New(`(?m)(?:^|[{,])\s*`+key+`\s*(?:,|:\s*(?:['"]([^'"]*)['"]\s*(?:[,}/]|$))?)`).FindAllSubmatch(content, -1) {
		if m[1] == nil {
			sure = false
		} else {
			values = append(values, string(m[1]))
		}
	}
	return values, sure
}

func docusaurus(t *tree.Tree, config string, content []byte) *site {
	root := path.Dir(config)
	bases, _ := settings(content, "baseUrl")
	prefixes, sure := settings(content, "routeBasePath")
	docsURL := "/docs"
	if len(prefixes) == 1 {
		docsURL = path.Clean("/" + prefixes[0])
	}
	s := &site{
		generator: generator{
			name: docusaurusName, dialect: markdown.MDX, include: mdxImport, dynamic: component,
			slugs: numbered("-", true, githubSlug),
		},
		root: root, base: path.Clean("/" + cmp.Or(bases...)), static: []string{path.Join(root, "static")}, includeDirs: []string{root},
		content:  []mount{{path.Join(root, "docs"), docsURL}, {path.Join(root, "src/pages"), "/"}, {path.Join(root, "blog"), "/blog"}},
		extra:    []string{"/blog*", "/search", docsURL + "/category/*", docsURL + "/tags*"},
		ownsHost: true, frontURLs: true, urls: docusaurusURLs,
		openURLs:   !sure || len(prefixes) > 1 || docusaurusRoutes.Match(content) || hasRedirects(t, root, "static"),
		openAssets: strings.Contains(string(content), "staticDirectories"),
	}
	dirs, _ := settings(content, "path")
	for _, dir := range dirs {
		if dir = path.Join(root, dir); t.IsDir(dir) && dir != root && !slices.ContainsFunc(s.content, func(m mount) bool { return m.dir == dir }) {
			s.content = append(s.content, mount{dir, docsURL})
		}
	}
	for _, f := range t.Under(path.Join(root, "versioned_docs")) {
		rel, _ := within(path.Join(root, "versioned_docs"), f.Path)
		version, _, _ := strings.Cut(rel, "/")
		if dir := path.Join(root, "versioned_docs", version); s.content[len(s.content)-1].dir != dir {
			s.content = append(s.content, mount{dir, path.Join(docsURL, strings.TrimPrefix(version, "version-"))})
		}
		s.openURLs = true
	}
	return s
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
