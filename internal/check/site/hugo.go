package site

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

const hugoName = "Hugo"

var (
	// These read TOML, YAML and JSON alike, and keys in any case, as Hugo does.
	hugoBaseURL   = lazy.New(`(?im)^\s*"?baseURL"?\s*[=:]`)
	hugoAssets    = lazy.New(`(?i)\b(?:theme|imports|staticDir|mounts)\b`)
	hugoSlugs     = lazy.New(`(?i)auto(?:Heading)?IDType\W+(?:github-ascii|blackfriday)|autoDefinitionTermID`)
	hugoLinkHook  = lazy.New(`(?i)enableDefault|useEmbedded`)
	hugoRedirects = lazy.New(`(?i)text/netlify|_redirects|removePathAccents`)
)

func hugo(c config) *site {
	root, split := strings.CutSuffix("/"+path.Dir(c.path), "/config/_default")
	root = path.Clean("./" + root)
	// Zola's config.toml says base_url, and many other programs have a config.
	if !split && !strings.HasPrefix(path.Base(c.path), "hugo.") && !hugoBaseURL.Match(c.content) {
		return nil
	}
	h := readHugoConfig(c, root)
	patterns, followed := h.patterns()
	ugly := h.UglyURLs != nil && string(h.UglyURLs) != "false"
	s := &site{
		generator: generator{
			name: hugoName, dialect: markdown.Templated, tags: []tag{{hugoRef, pageRef}},
			pages:     &templating{parts: shortcodeParts, dynamic: shortcodeDynamic},
			templates: &templating{parts: layoutParts, prefix: prefixedID, dynamic: layoutDynamic, readsData: layoutData.Match},
			slugs:     numbered("-", true, githubSlug, smartened(githubSlug), withoutEmoji(githubSlug)),
		},
		root: root, base: urlPath(h.BaseURL), static: []string{path.Join(root, "static"), path.Join(root, "assets")},
		ownsHost: true, frontURLs: true, bundles: true, exactURLs: !ugly,
		moved: h.unread || !followed || ugly, openURLs: h.unread || !followed, openFiles: h.unread,
		openAssets: hugoAssets.Match(h.text), plugins: hugoRedirects.Match(h.text),
		findsPages: len(h.Languages) > 1 || hugoLinkHook.Match(h.text),
		urls:       func(m mount, rel string, front markdown.Front) []string { return h.urls(patterns, m, rel, front) },
	}
	h.mountContent(c, s)
	h.findLayouts(c, s)
	s.addsBase = s.findsPages || h.CanonifyURLs
	for _, section := range slices.Sorted(maps.Keys(patterns)) {
		for _, m := range s.content {
			s.permalinked = append(s.permalinked, mount{path.Join(m.dir, section), path.Join(m.url, fixedStart(patterns[section]))})
		}
	}
	s.extra = append(s.extra, h.listPages(patterns)...)
	if hugoSlugs.Match(h.text) {
		s.name, s.slugs = hugoName+" with its own slugs", nil
		s.pages = &templating{parts: shortcodeParts, dynamic: lazy.New(shortcodeDynamic.String() + `|^: `)}
	}
	s.hostedBy(c, path.Join(root, "static"))
	return s
}

func (s *site) isHugo() bool { return strings.HasPrefix(s.name, hugoName) }

// prefix returns the URL under which a language's pages are served.
func (h hugoConfig) prefix(language string) string {
	home := cmp.Or(h.DefaultContentLanguage, "en")
	language = cmp.Or(language, home)
	if strings.EqualFold(language, home) && !h.DefaultContentLanguageInSubdir {
		return "/"
	}
	return "/" + strings.ToLower(language)
}

// mountContent gives a site the folders that its pages come from.
func (h hugoConfig) mountContent(c config, s *site) {
	for _, m := range h.Module.Mounts {
		under, ok := within("content", path.Clean(m.Target))
		if !ok {
			continue
		}
		dir := path.Join(s.root, m.Source)
		language := cmp.Or(m.Lang, cmp.Or(m.Sites.Matrix.Languages...))
		url := path.Join(h.prefix(language), under)
		for _, other := range m.Sites.Matrix.Languages {
			if other != language {
				s.extra = append(s.extra, path.Join(h.prefix(other), under, "*"))
			}
		}
		// A page may be served twice, or come from a folder that is not in the tree.
		overlaps := slices.ContainsFunc(s.content, func(other mount) bool { return isWithin(other.dir, dir) || isWithin(dir, other.dir) })
		isOneFile := c.tree.Has(dir) && !c.tree.Opaque(dir)
		s.mountsFiles = s.mountsFiles || isOneFile
		if isOneFile {
			s.extra = append(s.extra, url, pagePath(url))
		} else if overlaps || !c.tree.IsDir(dir) {
			s.openFiles = true
		}
		if !isOneFile || !overlaps {
			s.content = append(s.content, mount{dir, url})
		}
	}
	for _, module := range h.Module.Imports {
		if slices.ContainsFunc(module.Mounts, func(m hugoMount) bool { return strings.HasPrefix(m.Target, "content") }) {
			s.openFiles = true
		}
	}
	mounted := len(s.content) > 0
	for _, name := range slices.Sorted(maps.Keys(h.Languages)) {
		if dir := h.Languages[name].ContentDir; dir != "" && !mounted {
			s.content = append(s.content, mount{path.Join(s.root, dir), h.prefix(name)})
		}
	}
	if !mounted {
		s.content = append(s.content, mount{path.Join(s.root, cmp.Or(h.ContentDir, "content")), h.prefix("")})
	}
	for _, m := range s.content {
		s.includeDirs = append(s.includeDirs, m.dir)
		for _, f := range c.tree.Under(m.dir) {
			if rel, _ := within(m.dir, f.Path); path.Base(rel) == "_content.gotmpl" {
				s.adapted = append(s.adapted, adapterURLs(path.Join(m.url, path.Dir(rel)), c.read(f.Path))...)
			}
		}
	}
}

// findLayouts gives a site the folders of its templates, and notes whether one of them rewrites links.
func (h hugoConfig) findLayouts(c config, s *site) {
	layouts := []string{path.Join(s.root, "layouts")}
	for _, theme := range h.themes() {
		dir := path.Join(s.root, cmp.Or(h.ThemesDir, "themes"), theme)
		layouts = append(layouts, path.Join(dir, "layouts"))
		s.hiddenTheme = s.hiddenTheme || !c.tree.IsDir(dir)
		s.plugins = s.plugins || c.tree.IsDir(path.Join(dir, "content"))
	}
	for _, dir := range layouts {
		for _, f := range c.tree.Under(dir) {
			if strings.HasPrefix(path.Base(f.Path), "render-link") && bytes.Contains(c.read(f.Path), []byte("GetPage")) {
				s.findsPages, s.moved = true, true
			}
		}
	}
	s.layoutDirs = layouts
	s.includeDirs = slices.Concat(layouts, s.includeDirs, []string{s.root})
}

// listPages returns the patterns of the URLs at which Hugo lists other pages.
func (h hugoConfig) listPages(patterns map[string]string) []string {
	lists := []string{"/", "/404", "/page/:num", "/:section/page/:num"}
	taxonomies := slices.AppendSeq([]string{"tags", "categories"}, maps.Values(h.Taxonomies))
	for _, language := range h.Languages {
		taxonomies = slices.AppendSeq(taxonomies, maps.Values(language.Taxonomies))
	}
	for _, name := range taxonomies {
		lists = append(lists, "/"+name+"/*")
		if patterns[name] != "" {
			lists = append(lists, patterns[name])
		}
	}
	for _, list := range slices.Clone(lists) {
		for name := range h.Languages {
			lists = append(lists, "/"+name+list)
		}
	}
	return lists
}

func (h hugoConfig) urls(patterns map[string]string, m mount, rel string, front markdown.Front) []string {
	if rel == "" { // the mount is one file
		m.url, rel = path.Dir(m.url), path.Base(m.url)
	}
	if !tree.IsMarkdown(rel) && !slices.Contains([]string{".html", ".adoc", ".org", ".rst"}, path.Ext(rel)) {
		return []string{path.Join(m.url, rel), strings.ToLower(path.Join(m.url, rel))}
	}
	page, prefix := stem(rel), m.url
	language := strings.TrimPrefix(path.Ext(page), ".")
	if _, ok := h.Languages[language]; ok || language != "" && language == cmp.Or(h.DefaultContentLanguage, "en") {
		page, prefix = stem(page), h.prefix(language)
	}
	isSection := path.Base(page) == "_index"
	if isSection || path.Base(page) == "index" {
		page = path.Dir(page)
	}
	section, _, _ := strings.Cut(page, "/")
	name := cmp.Or(front.Slug, path.Base(page))
	pattern := "/:sections/:slugorcontentbasename/"
	if own := cmp.Or(patterns[section], patterns["/"]); own != "" && !isSection && (section != page) == (patterns[section] != "") {
		pattern = own
	}
	values := map[string]string{
		":section": section, ":filename": path.Base(page), ":contentbasename": path.Base(page),
		":slugorfilename": name, ":slugorcontentbasename": name,
		// How a title becomes part of a URL differs between versions, so only its letters count.
		":title": unknown + "/" + Fold(front.Title), ":slug": cmp.Or(front.Slug, unknown+"/"+Fold(front.Title)),
	}
	if pattern != patterns[section] {
		values[":sections"] = path.Dir(page) // in a pattern it leaves out the folders that have no _index
	}
	url := strings.ReplaceAll(expand(prefix+"/"+pattern+"/", values), " ", "-")
	urls := []string{strings.ToLower(url), url}
	switch {
	case front.URL != "":
		own := expand(front.URL, values)
		if !isFile(own) {
			own = expand(own+"/", nil)
		}
		urls = []string{own}
		if !path.IsAbs(front.URL) {
			urls = []string{expand(prefix+own, nil), own}
		}
	case isSection:
		urls = append(urls, strings.ToLower(path.Join(prefix, page))) // older versions ignore a section's slug
	}
	for _, alias := range front.Aliases {
		urls = append(urls, alias, path.Join(prefix, alias), path.Join(url, "..", alias))
	}
	return urls
}

// pagePath reduces the ways in which Hugo lets a page's source be named to a single one.
func pagePath(name string) string {
	name = strings.ToLower(path.Clean("/" + name))
	if tree.IsMarkdown(name) || path.Ext(name) == ".html" {
		name = stem(name)
	}
	if language := path.Ext(name); language != "" && localeFolder.MatchString(language[1:]) {
		name = stem(name)
	}
	return strings.TrimSuffix(strings.TrimSuffix(name, "/_index"), "/index")
}

// language tells apart the translations of a page, which differ in their folder or in a part of their name.
func (s *site) language(file string) string {
	mnt, _, _ := s.mountOf(file)
	return mnt.url + path.Ext(stem(file))
}

// namesPage reports whether Hugo may take a name for a page's source. It takes one that
// is not rooted for the page of that name anywhere, and pays no heed to letter case.
func (m *Map) namesPage(s *site, name string) bool {
	want := pagePath(name)
	return slices.ContainsFunc(m.sources(s), func(f tree.File) bool {
		_, rel, _ := s.mountOf(f.Path)
		return pagePath(rel) == want || !path.IsAbs(name) && strings.HasSuffix(pagePath(rel), want)
	})
}
