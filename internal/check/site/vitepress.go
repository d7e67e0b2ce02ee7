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

var (
	vueInclude = lazy.New(`<!--\s*@include:\s*([^\s{#]+).*?-->`)
	vueDynamic = lazy.New(`\sv-(?:for|html|bind)[=:]|\s:id=|\bid=\{|<component\b|<[a-z]+-[a-z][\w-]*(?:\s|/>|></)|(?m:^#.*\{\{)|<!--\s*@content`)
	// Settings may be spread over the scripts in .vitepress, other than those of the theme and of a build.
	vueSettings    = lazy.New(`\.[cm]?[jt]s$`)
	vueNotSettings = lazy.New(`\.vitepress/(?:theme|cache|dist)/`)
	// scriptedHeading matches the title of a heading that a plugin writes.
	scriptedHeading = lazy.New(`## (\w[\w -]*)`)
)

func vitePress(c config) *site {
	root, _, _ := strings.Cut(c.path, ".vitepress/")
	root = path.Clean(root)
	c.content = nil
	for _, file := range c.under(path.Join(root, ".vitepress")) {
		if vueSettings.MatchString(file) && !vueNotSettings.MatchString(file) {
			c.content = append(append(c.content, c.read(file)...), '\n')
		}
	}
	dirs, sure := c.settings("srcDir")
	// Plugins have a setting named srcDir too, for their own code.
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return !slices.ContainsFunc(c.under(path.Join(root, dir)), tree.IsMarkdown) })
	sure = sure && len(dirs) < 2
	bases, _ := c.settings("base")
	src := path.Join(root, cmp.Or(dirs...))
	s := &site{
		generator: generator{
			name: "VitePress", pages: &templating{parts: vueParts, dynamic: vueDynamic},
			templates: &templating{parts: importedParts, prefix: prefixedID, dynamic: vueDynamic, readsData: scriptReadsData},
			slugs:     numbered("-", true, vueSlug, withoutEmoji(vueSlug)),
		},
		root: root, content: []mount{{src, "/"}}, static: []string{path.Join(src, "public")}, includeDirs: []string{src},
		componentDir: root,
		// Links are written without the base, so one outside it is no less this site's.
		ownsHost:   true,
		openFiles:  !sure || c.has("rewrites"),
		openAssets: c.has("publicDir"),
		urls: func(_ mount, rel string, _ markdown.Front) []string {
			if path.Base(rel) == "README.md" {
				return []string{"/" + stem(rel)}
			}
			return []string{fileURL(rel)}
		},
	}
	if base := path.Clean("/" + cmp.Or(bases...)); base != "/" {
		s.extra = []string{base + "/*"}
	}
	// A dynamic route, such as people/[name].md, makes pages whose URLs start like its path.
	for _, f := range c.tree.Under(src) {
		rel, _ := within(src, f.Path)
		if start, _, isDynamic := strings.Cut(rel, "["); isDynamic && tree.IsMarkdown(rel) {
			s.extra = append(s.extra, "/"+start+"*")
		}
	}
	for _, m := range scriptedHeading.FindAllSubmatch(c.content, -1) {
		s.addedIDs = append(s.addedIDs, vueSlug(string(m[1])))
	}
	if c.has("slugify") {
		s.name, s.slugs = "VitePress with its own slugs", nil
	}
	s.hostedBy(c, path.Join(src, "public"))
	return s
}

func vueParts(text []byte) []Part {
	return append(directives(vueInclude)(text), importedParts(text)...)
}
