package site

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	liquidInclude = lazy.New(`\{%-?\s*include(?:_relative|_cached)?\s+([\w./-]+)\s[^%]*%\}`)
	// liquidDynamic matches a computed include, heading or id, and the text of other pages or of data.
	liquidDynamic = lazy.New(`\{%-?\s*include|(?:^\s*#|<h[1-6]|\bid=["']?[^"'\s]*|\{:).*\{[{%]` +
		`|\{\{-?\s*(?:(?:site|page)\.data|\w+\.(?:content|excerpt|output))`)
	pageTitle = lazy.New(`^\{\{\s*page\.title\s*\}\}$`)
	// pageMaker matches a plugin that may do more than define tags and filters.
	pageMaker = lazy.New(`Generator|Hooks|require|\.(?:pages|static_files|docs)\b|def url`)
	postDate  = lazy.New(`^\d{2,4}-\d\d?-\d\d?-`)
)

// jekyllConfig is what _config.yml says of where pages go.
type jekyllConfig struct {
	Source, BaseURL, Theme, Permalink string
	RemoteTheme                       string `yaml:"remote_theme"`
	CollectionsDir                    string `yaml:"collections_dir"`
	IncludesDir                       string `yaml:"includes_dir"`
	PaginatePath                      string `yaml:"paginate_path"`
	Plugins, Gems                     []string
	Collections                       map[string]struct {
		Output    bool
		Permalink string
	}
	Kramdown struct {
		Input          string
		Transliterates bool `yaml:"transliterated_header_ids"`
	}
	Defaults []struct {
		Scope  struct{ Path, Type string }
		Values struct{ Permalink string }
	}
}

func jekyll(c config) *site {
	root := path.Dir(c.path)
	// Hexo and Jupyter Book give their configuration the same name.
	if c.tree.Has(path.Join(root, "_toc.yml")) || c.has("source_dir:") {
		return nil
	}
	var j jekyllConfig
	err := yaml.Unmarshal(c.content, &j) // a setting of another shape keeps its default
	src := path.Join(root, j.Source)
	collections := path.Join(src, j.CollectionsDir)
	scripts := slices.DeleteFunc(c.under(path.Join(src, "_plugins")), func(file string) bool { return !pageMaker.Match(c.read(file)) })
	scripted := len(scripts) > 0
	liquid := &templating{parts: directives(liquidInclude), prefix: prefixedID, dynamic: liquidDynamic}
	s := &site{
		generator: generator{
			name: "Jekyll", dialect: markdown.Templated, pages: liquid, templates: liquid,
			slugs: jekyllSlugs(githubSlug, smartened(githubSlug)),
			tags:  []tag{{liquidLink, pageRef}, {liquidURL, siteURL}, {liquidBase, siteURL}},
		},
		root: src, content: slices.Compact([]mount{{src, "/"}, {collections, "/"}}), base: urlPath(j.BaseURL),
		includeDirs: []string{path.Join(src, cmp.Or(j.IncludesDir, "_includes"))}, refDirs: []string{collections}, scripts: scripts,
		extra:    []string{"/", "/feed.xml", "/sitemap.xml", cmp.Or(j.PaginatePath, "/page:num")},
		ownsHost: true, frontURLs: true, exactURLs: true, urls: j.urls,
		openAssets: j.Theme+j.RemoteTheme != "" || scripted,
		plugins:    err != nil || scripted || slices.ContainsFunc(slices.Concat(j.Plugins, j.Gems), addsJekyllPages),
	}
	s.layoutDirs = append([]string{path.Join(src, "_layouts")}, s.includeDirs...)
	if cmp.Or(j.Kramdown.Input, "GFM") != "GFM" || j.Kramdown.Transliterates {
		s.name, s.slugs = "Jekyll with kramdown's slugs", jekyllSlugs(githubSlug, kramdownSlug, smartened(githubSlug))
	}
	for name := range j.Collections {
		start := fixedStart(strings.ReplaceAll(j.collectionPattern(name), ":collection", name))
		s.permalinked = append(s.permalinked, mount{path.Join(collections, "_"+name), start})
	}
	slices.SortFunc(s.permalinked, func(a, b mount) int { return strings.Compare(a.dir, b.dir) })
	s.hostedBy(c, src)
	return s
}

// addsJekyllPages reports whether a plugin may add pages that dojo does not expect.
func addsJekyllPages(plugin string) bool {
	addNone := []string{
		"feed", "seo-tag", "sitemap", "redirect-from", "jemoji", "mentions", "avatar", "gist", "paginate", "relative-links",
		"remote-theme", "include-cache", "github-metadata", "optional-front-matter", "readme-index", "titles-from-headings",
		"default-layout", "toc", "coffeescript", "sass-converter", "commonmark",
	}
	return !slices.Contains(addNone, strings.TrimPrefix(plugin, "jekyll-"))
}

// jekyllSlugs allows for kramdown, which takes a heading's {#id}, and for the converters that read it as text, as GitHub does.
func jekyllSlugs(variants ...func(string) string) slugger {
	return func(headings []markdown.Heading) [][]string {
		ids := numbered("-", true, variants...)(headings)
		for i, more := range githubSlugs(headings) {
			ids[i] = append(ids[i], more...)
		}
		return ids
	}
}

// ending returns what the site's style of permalink puts after the name of a page.
func (j jekyllConfig) ending() string {
	if j.Permalink == "pretty" || strings.HasSuffix(j.Permalink, "/") {
		return "/"
	}
	return ".html"
}

func (j jekyllConfig) collectionPattern(name string) string {
	switch own := j.Collections[name].Permalink; {
	case own != "":
		return own
	case name != "posts":
		return "/:collection/:path" + j.ending()
	case strings.Contains(j.Permalink, ":"):
		return j.Permalink
	}
	return "/:categories/:title" + j.ending() // the built-in styles differ only in their dates
}

// defaultPattern returns the permalink that the narrowest of the front matter defaults gives a file, or "".
func (j jekyllConfig) defaultPattern(rel, kind string) (pattern string) {
	narrowest := -1
	for _, d := range j.Defaults {
		scope := strings.Trim(d.Scope.Path, "./")
		applies := (strings.HasPrefix(rel, scope) || tree.Match([]string{scope}, rel)) && cmp.Or(d.Scope.Type, kind) == kind
		narrowness := 2*len(scope) + min(1, len(d.Scope.Type)) // a longer path counts for more than a type
		if applies && d.Values.Permalink != "" && narrowness >= narrowest {
			pattern, narrowest = d.Values.Permalink, narrowness
		}
	}
	return pattern
}

func (j jekyllConfig) urls(_ mount, rel string, front markdown.Front) []string {
	url := j.pageURL(rel, front)
	folder, _, _ := strings.Cut(rel, "/")
	isPage := tree.IsMarkdown(rel) || front.Present
	switch {
	case url == "", slices.Contains([]string{"_data", "_includes", "_layouts", "_sass"}, folder):
		return nil
	case !isPage && strings.HasPrefix(rel, "_"):
		return []string{route(url) + path.Ext(rel), url, rel[1:]}
	case !isPage:
		return []string{"/" + rel, stem(rel)} // a plugin may convert it
	case strings.EqualFold(stem(path.Base(rel)), "readme"):
		return append([]string{url, stem(rel)}, front.RedirectFrom...)
	}
	return append([]string{url}, front.RedirectFrom...)
}

// pageURL returns where a file would be served if it were a page, or "" if its collection is not published.
func (j jekyllConfig) pageURL(rel string, front markdown.Front) string {
	name := stem(path.Base(rel))
	folder, inFolder, nested := strings.Cut(rel, "/")
	label, underscored := strings.CutPrefix(folder, "_")
	if strings.Contains("/"+rel, "/_posts/") {
		label, underscored = "posts", true
	}
	collection, declared := j.Collections[label]
	if !underscored || !nested || !declared && label != "posts" {
		pattern := "/:path/:basename" + j.ending()
		if underscored && nested {
			pattern = "/:collection/:basename" // another file of settings may declare it
		} else if isIndex(rel) {
			pattern = "/:path/"
		}
		values := map[string]string{":path": path.Dir(rel), ":basename": name, ":output_ext": ".html"}
		return expand(cmp.Or(front.Permalink, j.defaultPattern(rel, "pages"), pattern), values)
	}
	if !collection.Output && label != "posts" {
		return ""
	}
	title := cmp.Or(front.Slug, postDate.ReplaceAllString(name, ""))
	return expand(cmp.Or(front.Permalink, j.defaultPattern(rel, label), j.collectionPattern(label)), map[string]string{
		":collection": label, ":path": stem(inFolder), ":output_ext": ".html",
		":name": strings.ToLower(hyphenated(name, "")), ":slug": strings.ToLower(hyphenated(title, "")),
		":title": hyphenated(title, "._~!$&'()+,;=@"),
	})
}
