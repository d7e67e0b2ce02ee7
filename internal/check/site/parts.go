package site

import (
	"context"
	"path"
	"strings"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// A Part is a file that a page pulls in: an include, a snippet, a partial, or the template of a shortcode or a component.
type Part struct {
	// Names are what the file may be called.
	Names []string
	// Component is the name of a component that is used without an import.
	Component string
	// NamedByCaller is true for the file that a template shows, which is its caller's Argument.
	NamedByCaller bool

	// Call is the text that a template is called with, and Argument is its first argument.
	Call     markdown.Span
	Argument string
	// HasBody is true if the call has text between its two tags, or is an item within such a call.
	HasBody bool
	// PassesData is true if it hands over a variable, whose text is not in the call.
	PassesData bool
}

// A partFinder lists the parts of a text, and blanks the directives that it has accounted for.
type partFinder func(text []byte) []Part

// directives finds the parts that a pattern's first group names.
func directives(pattern *lazy.Regexp) partFinder {
	return func(text []byte) (parts []Part) {
		for _, at := range pattern.FindAllSubmatchIndex(text, -1) {
			parts = append(parts, Part{Names: []string{string(text[at[2]:at[3]])}})
			blank(text[at[0]:at[1]])
		}
		return parts
	}
}

func blank(text []byte) {
	for i := range text {
		text[i] = ' '
	}
}

func blankAll(text []byte, pattern *lazy.Regexp) {
	for _, at := range pattern.FindAllIndex(text, -1) {
		blank(text[at[0]:at[1]])
	}
}

func suffixed(name string, suffixes ...string) []string {
	names := make([]string, len(suffixes))
	for i, suffix := range suffixes {
		names[i] = name + suffix
	}
	return names
}

// included finds the file that goes by one of the names on a page, or returns "".
func (m *Map) included(s *site, page string, names []string) string {
	for _, dir := range append([]string{path.Dir(page)}, s.includeDirs...) {
		for _, name := range names {
			name = strings.TrimLeft(strings.TrimPrefix(name, "@site"), "@~") // the bundlers' aliases
			if f, _ := m.tree.Lookup(path.Join(dir, name)); f.Regular() {
				return f.Path
			}
		}
	}
	return ""
}

// components maps the name of each component of a site to its file, or to "" if several have that name.
func (m *Map) components(s *site) (map[string]string, error) {
	return tree.Once(m.tree, "components "+s.config, func() (map[string]string, error) {
		files := map[string]string{}
		if s.componentDir == "" {
			return files, nil
		}
		for _, f := range m.tree.Under(s.componentDir) {
			if !f.Regular() || !componentFile.MatchString(f.Path) {
				continue
			}
			name := path.Base(strings.TrimSuffix(stem(f.Path), "/index"))
			if _, taken := files[name]; taken {
				files[name] = ""
			} else {
				files[name] = f.Path
			}
		}
		return files, nil
	})
}

// hosts maps each file to the site pages that show it as part of themselves, by a directive or a symlink.
func (m *Map) hosts(ctx context.Context) (map[string][]string, error) {
	return tree.Once(m.tree, "hosts", func() (map[string][]string, error) {
		hosts := map[string][]string{}
		for _, s := range m.sites {
			for _, f := range m.sources(s) {
				parts, err := m.partsOf(ctx, s, f)
				if err != nil && !tree.Unreadable(err) {
					return nil, err
				}
				for _, part := range parts {
					for _, names := range [][]string{part.Names, suffixed(part.Argument, "", ".md")} {
						if file := m.included(s, f.Path, names); tree.IsMarkdown(file) {
							hosts[file] = append(hosts[file], f.Path)
						}
					}
				}
			}
		}
		return hosts, nil
	})
}

func (m *Map) partsOf(ctx context.Context, s *site, f tree.File) ([]Part, error) {
	if !tree.IsMarkdown(f.Path) {
		return nil, nil
	}
	if !f.Regular() {
		target, err := m.tree.Read(ctx, f.Path)
		return []Part{{Names: []string{string(target)}}}, err
	}
	page, err := m.page(ctx, s, f.Path)
	if err != nil {
		return nil, err
	}
	return page.Parts, nil
}
