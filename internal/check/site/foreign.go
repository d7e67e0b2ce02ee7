package site

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	anyTemplate = lazy.New(`\{\{|\{%|^:::|^\x60{3}\{`)
	// admonitionFence matches either end of a note that is set off with colons.
	admonitionFence = lazy.New(`(?m)^:::+ *(?:note|tip|info|warning|danger|caution|important|details|\r?$)`)
)

// foreignSite stands for any generator whose rules dojo does not know.
func foreignSite() *site {
	return &site{generator: generator{
		name: "an unknown generator", dialect: markdown.MDX,
		pages: &templating{parts: foreignParts, dynamic: anyTemplate}, templates: jsx(),
	}}
}

func foreignParts(text []byte) []Part {
	if bytes.Contains(text, []byte(":::")) {
		blankAll(text, admonitionFence)
	}
	return importedParts(text)
}

// foreignRoot returns the folder whose pages a file shows to be built by rules that dojo does not follow, or "".
func foreignRoot(name string) string {
	switch base := path.Base(name); {
	case foreignConfig(name):
		return strings.TrimSuffix(path.Dir(name), "/.vuepress")
	case strings.HasPrefix(base, "mkdocs") && (path.Ext(base) == ".yml" || path.Ext(base) == ".yaml") && stem(base) != "mkdocs":
		return path.Join(path.Dir(name), "docs") // the build's command line picks one of several such files
	}
	return ""
}

// foreignConfig reports whether a file belongs to a generator whose rules dojo does not know.
func foreignConfig(name string) bool {
	base := path.Base(name)
	switch stem(base) {
	case "astro.config", "gatsby-config", "theme.config", "nuxt.config", "rspress.config", "eleventy.config", ".eleventy",
		"docfx", "mint", ".gitbook", "_quarto", "_toc", "_sidebar", "_Sidebar", "zensical", "retype", "siteConfig", "_pkgdown":
		return true
	}
	return base == "conf.py" || base == "docs.json" || base == "book.json" || base == "make.jl" || base == ".nojekyll" ||
		strings.HasSuffix(name, ".vuepress/"+base)
}

// mayStartAbove reports whether a link on a page of an unknown generator works from a folder above the page.
// Docsify reads every link from the top of its site, and other generators try that too.
func (m *Map) mayStartAbove(page, name string) bool {
	for dir := path.Dir(page); dir != "." && !strings.HasPrefix(name, "../"); {
		dir = path.Dir(dir)
		if (dir != "." || slices.Contains(m.foreignRoots, dir)) && m.tree.Has(path.Join(dir, name)) {
			return true
		}
	}
	return false
}

// mayBeStatic reports whether a link is to a file that an unknown generator may copy to a URL beside the page.
func (m *Map) mayBeStatic(page, name string) bool {
	if tree.IsMarkdown(name) {
		return false
	}
	tail := path.Clean("/" + name)
	for dir := page; dir != "."; {
		dir = path.Dir(dir)
		files := slices.Concat(m.tree.Under(path.Join(dir, "public")), m.tree.Under(path.Join(dir, "static")))
		if slices.ContainsFunc(files, func(f tree.File) bool { return strings.HasSuffix(f.Path, tail) }) {
			return true
		}
	}
	return false
}
