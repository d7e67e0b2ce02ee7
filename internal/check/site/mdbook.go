package site

import (
	"cmp"
	"context"
	"path"

	"github.com/pelletier/go-toml/v2"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

const mdBookName = "mdBook"

var (
	bookInclude = lazy.New(`\{\{\s*#include\s+([^\s:}]+)[^}]*\}\}`)
	// bookDynamic matches preprocessors, and definition lists, whose terms get ids.
	bookDynamic = lazy.New(`\{\{|(?m:^\s*: )|<!--\s*cmdrun`)
	// leavesLinks matches the preprocessors that are known to rewrite no link, and to add no anchor that dojo does not expect.
	leavesLinks = lazy.New(`^(?:links|index|mermaid|toc|katex|alerts|gettext|cmdrun|svgbob|plantuml|open-on-gh|last-changed)$`)
)

func mdBook(file config) *site {
	var c struct {
		Book   struct{ Src string }
		Output struct {
			HTML struct{ Redirect map[string]string }
		}
		Preprocessor map[string]struct{}
	}
	_ = toml.Unmarshal(file.content, &c) // a setting of another shape keeps its default
	root := path.Dir(file.path)
	s := &site{
		generator: generator{
			name: mdBookName, pages: &templating{parts: directives(bookInclude), dynamic: bookDynamic},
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
	for name := range c.Preprocessor {
		if !leavesLinks.MatchString(name) {
			s.openURLs, s.preprocessed = true, true
		}
	}
	return s
}

// mayBeInAnotherBook reports whether a link that leaves a book may be to a chapter of one that is published beside it.
// mdBook turns any .md into .html. It is not if the repository has that folder or such a chapter, or once had the file.
func (m *Map) mayBeInAnotherBook(ctx context.Context, page, name string) (bool, error) {
	file := path.Join(path.Dir(page), name)
	if path.Ext(name) != ".md" || m.tree.IsDir(path.Dir(file)) || m.hasPageEnding(name) {
		return false, nil
	}
	history, err := m.tree.History(ctx)
	if tree.NoHistory(err) {
		return true, nil
	} else if err != nil {
		return false, err
	}
	_, removed := history.Removal(file)
	return !removed, nil
}
