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

const starlightName = "Starlight"

var (
	// astroRedirect matches a key of the redirects setting.
	astroRedirect = lazy.New(`['"](/[^'"]*)['"]\s*:`)
	astroImport   = lazy.New(`from\s+['"]([^'"]+)['"]`)
	// addsNoPage matches the modules that are known to leave a site's pages as they are.
	addsNoPage = lazy.New(`^(?:@astrojs/|astro/|node:|remark-|rehype-|@tailwindcss/|starlight-(?:links-validator|image-zoom|theme-))`)
	// computed matches the ways of making an object other than by writing its keys.
	computed     = lazy.New(`\.\.\.\w|fromEntries|redirects\s*(?:,|\[|:\s*\w)`)
	localeFolder = lazy.New(`^[a-z]{2,3}(?:[-_][a-zA-Z]{2,4})?$`)
)

func starlight(c config) *site {
	root := path.Dir(c.path)
	srcDirs, _ := c.settings("srcDir")
	publicDirs, _ := c.settings("publicDir")
	src := path.Join(root, cmp.Or(append(srcDirs, "src")...))
	public := path.Join(root, cmp.Or(append(publicDirs, "public")...))
	docs, pages := path.Join(src, "content/docs"), path.Join(src, "pages")
	if !c.has("@astrojs/starlight") || !c.tree.IsDir(docs) {
		return nil
	}
	bases, sure := c.settings("base")
	collections := slices.Concat(c.read(path.Join(src, "content.config.ts")), c.read(path.Join(src, "content/config.ts")))
	ownIDs := strings.Contains(string(collections), "generateId")
	middleware := c.under(path.Join(src, "middleware"))
	for _, file := range suffixed(path.Join(src, "middleware"), ".ts", ".js") {
		if c.tree.Has(file) {
			middleware = append(middleware, file)
		}
	}
	s := &site{
		generator: generator{
			name: starlightName, dialect: markdown.MDX, onlyMDXHasJSX: true, pages: jsx(), templates: jsx(),
			slugs: numbered("-", true, githubSlug, astroSlug, smartened(githubSlug), smartened(astroSlug)),
		},
		root: root, content: []mount{{docs, "/"}, {pages, "/"}}, static: []string{public}, includeDirs: []string{src, root},
		base: path.Clean("/" + cmp.Or(bases...)), extra: []string{"/", "/404"},
		// Plugins have a setting named base too.
		ownsHost: sure && len(bases) < 2, frontURLs: true, optionalSlash: true, moved: ownIDs, openURLs: ownIDs,
		plugins: len(middleware) > 0 || c.has("redirects") && computed.Match(c.content), scripts: middleware,
		urls: func(m mount, rel string, front markdown.Front) []string {
			if m.dir == pages {
				return []string{directoryURL(stem(rel) + ".md"), stem(rel), rel}
			}
			return append(starlightURLs(rel, front), front.RedirectFrom...)
		},
	}
	for _, m := range astroImport.FindAllSubmatch(c.content, -1) {
		s.plugins = s.plugins || !addsNoPage.Match(m[1])
	}
	for _, m := range astroRedirect.FindAllSubmatch(c.content, -1) {
		s.extra = append(s.extra, string(m[1]))
	}
	for _, f := range c.tree.Under(pages) {
		if rel, _ := within(pages, f.Path); strings.Contains(rel, "[") && path.Ext(rel) == ".astro" {
			s.extra = append(s.extra, stem(rel))
		}
	}
	if c.has("locales") {
		s.untranslated = starlightFallback(c)
	}
	s.hostedBy(c, public)
	return s
}

// starlightURLs serves a page at its slug, or else at the slugs of the names in its path.
func starlightURLs(rel string, front markdown.Front) []string {
	if front.Slug != "" {
		return []string{directoryURL(strings.Trim(front.Slug, "/") + ".md")}
	}
	if !tree.IsMarkdown(rel) && path.Ext(rel) != ".mdoc" {
		return nil
	}
	names := strings.Split(stem(rel), "/")
	for i, name := range names {
		names[i] = githubSlug(name)
	}
	return []string{strings.TrimSuffix(route(path.Join(names...)), "/") + "/"}
}

// starlightFallback maps the URL of a page in some language to that of the default language, which is shown in its place.
func starlightFallback(c config) func(url string) string {
	defaults, _ := c.settings("defaultLocale")
	home := strings.TrimPrefix(cmp.Or(defaults...), "root")
	return func(url string) string {
		locale, rest, _ := strings.Cut(url[1:], "/")
		if !localeFolder.MatchString(locale) {
			return url
		}
		return path.Join("/", home, rest)
	}
}

// astroSlug is the slug of Astro before version 6, which drops a hyphen from the end.
func astroSlug(text string) string { return strings.TrimSuffix(githubSlug(text), "-") }
