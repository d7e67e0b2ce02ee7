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
	vueDynamic = lazy.New(`<[A-Z]|\sv-for=|\s:id=|(?m:^#.*\{\{)|<!--\s*@content`)
)

func vitePress(t *tree.Tree, config string, content []byte) *site {
	root, _, _ := strings.Cut(config, ".vitepress/")
	root = path.Clean(root)
	dirs, sure := settings(content, "srcDir")
	bases, _ := settings(content, "base")
	src := path.Join(root, cmp.Or(dirs...))
	// A configuration in several files may set anything in the others.
	rewritten := !sure || strings.Contains(string(content), "rewrites") || path.Base(stem(config)) == "index" ||
		slices.ContainsFunc(t.Under(src), func(f tree.File) bool { return strings.Contains(f.Path, "].md") })
	s := &site{
		generator: generator{
			name: "VitePress", include: vueInclude, dynamic: vueDynamic,
			slugs: numbered("-", true, vueSlug, withoutEmoji(vueSlug)),
		},
		root: root, content: []mount{{src, "/"}}, static: []string{path.Join(src, "public")}, includeDirs: []string{src},
		// Links are written without the base, so one outside it is no less this site's.
		extra: []string{path.Clean("/"+cmp.Or(bases...)) + "/*"}, ownsHost: true,
		openFiles:  rewritten,
		openURLs:   hasRedirects(t, src, "public"),
		openAssets: strings.Contains(string(content), "publicDir"),
		urls: func(_ mount, rel string, _ markdown.Front) []string {
			if path.Base(rel) == "README.md" {
				return []string{"/" + stem(rel)}
			}
			return []string{fileURL(rel)}
		},
	}
	if strings.Contains(string(content), "slugify") || path.Base(stem(config)) == "index" {
		s.name, s.slugs = "VitePress with its own slugs", nil
	}
	return s
}
