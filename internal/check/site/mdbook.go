package site

import (
	"cmp"
	"path"

	"github.com/pelletier/go-toml/v2"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	bookInclude = lazy.New(`\{\{\s*#include\s+([^\s:}]+)[^}]*\}\}`)
	// Besides preprocessors: the terms of a definition list, which get ids.
	bookDynamic = lazy.New(`\{\{|(?m:^\s*: )|<!--\s*cmdrun`)
)

func mdBook(_ *tree.Tree, config string, content []byte) *site {
	var c struct {
		Book   struct{ Src string }
		Output struct {
			HTML struct{ Redirect map[string]string }
		}
	}
	_ = toml.Unmarshal(content, &c) // a setting of another shape keeps its default
	root := path.Dir(config)
	s := &site{
		generator: generator{
			name: "mdBook", include: bookInclude, dynamic: bookDynamic,
			slugs: numbered("-", true, githubSlug, smartened(githubSlug)),
		},
		root: root, content: []mount{{path.Join(root, cmp.Or(c.Book.Src, "src")), "/"}},
		extra: []string{"/", "/print", "/toc", "/404", "/index.md"},
		urls: func(_ mount, rel string, _ markdown.Front) []string {
			if path.Base(rel) == "README.md" {
				return []string{fileURL(rel), path.Join(path.Dir(rel), "index.md")}
			}
			return []string{fileURL(rel)}
		},
	}
	for from := range c.Output.HTML.Redirect {
		s.extra = append(s.extra, from, stem(from)+".md")
	}
	return s
}
