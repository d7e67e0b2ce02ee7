package site

import (
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

const hugoName = "Hugo"

var (
	shortcode = lazy.New(`\{\{[<%]`)
	// These read TOML, YAML and JSON alike, and keys in any case, as Hugo does.
	hugoBaseURL    = lazy.New(`(?im)^\s*"?baseURL"?\s*[=:]\s*["']?([^"'\s]*)`)
	hugoContentDir = lazy.New(`(?im)^\s*"?contentDir"?\s*[=:]\s*["']?([^"'\s]+)`)
	hugoMounts     = lazy.New(`(?i)\bmounts\b`)
	hugoRoutes     = lazy.New(`(?i)\b(?:permalinks|languages|uglyURLs)\b`)
	hugoExtras     = lazy.New(`(?i)\b(?:taxonomies|outputFormats)\b`)
	hugoAssets     = lazy.New(`(?i)\b(?:theme|imports|staticDir)\b`)
	hugoSlugs      = lazy.New(`(?i)auto(?:Heading)?IDType|autoDefinitionTermID`)
)

func hugo(t *tree.Tree, config string, content []byte) *site {
	root, split := strings.CutSuffix("/"+path.Dir(config), "/config/_default")
	root = path.Clean("./" + root)
	base := hugoBaseURL.FindSubmatch(content)
	// Zola's config.toml says base_url, and many other programs have a config.
	if base == nil && !split && !strings.HasPrefix(path.Base(config), "hugo.") {
		return nil
	}
	s := &site{
		generator: generator{
			name: hugoName, dialect: markdown.Templated, dynamic: shortcode, tags: []tag{{hugoRef, pageRef}},
			slugs: numbered("-", true, githubSlug, smartened(githubSlug)),
		},
		root: root, static: []string{path.Join(root, "static"), path.Join(root, "assets")},
		extra: []string{"/", "/tags*", "/categories*"}, ownsHost: true, frontURLs: true, urls: hugoURLs,
	}
	if base != nil {
		s.base = urlPath(string(base[1]))
	}
	for _, m := range hugoContentDir.FindAllSubmatch(content, -1) {
		s.content = append(s.content, mount{path.Join(root, string(m[1])), "/"})
	}
	if s.content == nil {
		s.content = []mount{{path.Join(root, "content"), "/"}}
	}
	split = split || t.IsDir(path.Join(root, "config/_default"))
	s.openFiles = split || hugoMounts.Match(content) ||
		slices.ContainsFunc(t.Under(s.content[0].dir), func(f tree.File) bool { return path.Base(f.Path) == "_content.gotmpl" })
	s.moved = split || hugoRoutes.Match(content)
	s.openURLs = s.moved || hugoExtras.Match(content) || hasRedirects(t, root, "static")
	s.openAssets = hugoAssets.Match(content)
	if split || hugoSlugs.Match(content) {
		s.dynamic = lazy.New(`\{\{[<%]|(?m:^: )`)
		s.name, s.slugs = hugoName+" with its own slugs", nil
	}
	return s
}

func hugoURLs(_ mount, rel string, front markdown.Front) []string {
	if path.Ext(rel) == ".html" || path.Ext(rel) == ".adoc" {
		rel = stem(rel) + ".md"
	}
	url := directoryURL(rel)
	if strings.EqualFold(path.Base(rel), "readme.md") {
		url = "/" + stem(rel) + "/"
	}
	if front.Slug != "" {
		url = path.Join(url, "..", front.Slug) + "/"
	}
	url = strings.ReplaceAll(url, " ", "-")
	urls := []string{strings.ToLower(url), url}
	if front.URL != "" {
		urls = []string{"/" + strings.TrimPrefix(front.URL, "/")}
	}
	for _, alias := range front.Aliases {
		urls = append(urls, alias, path.Join(url, "..", alias))
	}
	return urls
}
