package site

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// A Page is a document as one renderer reads it.
type Page struct {
	*markdown.Doc
	Renderer string
	// Slugs holds the ids of each of Headings, the likeliest first.
	Slugs [][]string
	// Anchors are the ids that are not a heading's.
	Anchors []markdown.ID

	// Includes names the files that it pulls in. Dynamic means that a template may add anchors.
	Includes []string
	Dynamic  bool
}

// Heading returns the index of the heading with an id, or -1.
func (p *Page) Heading(id string) int {
	return slices.IndexFunc(p.Slugs, func(ids []string) bool {
		return slices.ContainsFunc(ids, func(s string) bool { return sameID(s, id) })
	})
}

// Has reports whether the page itself, without what it includes, defines an id.
func (p *Page) Has(id string) bool {
	return p.Heading(id) >= 0 || slices.ContainsFunc(p.Anchors, func(a markdown.ID) bool { return a.Name == id })
}

// sameID overlooks the selector that follows some emoji, which renderers differ on keeping.
func sameID(a, b string) bool {
	return strings.ReplaceAll(a, "\uFE0F", "") == strings.ReplaceAll(b, "\uFE0F", "")
}

// Page reads a document as the renderer that publishes it does, less its Blocks and Code.
func (m *Map) Page(ctx context.Context, name string) (*Page, error) {
	s, err := m.siteOf(ctx, name)
	if err != nil {
		return nil, err
	}
	return m.page(ctx, s, name)
}

// Parse reads any version of a document as [Map.Page] reads the present one, and leaves nothing out.
func (m *Map) Parse(ctx context.Context, name string, src []byte) (*Page, error) {
	s, err := m.siteOf(ctx, name)
	if err != nil {
		return nil, err
	}
	return s.parse(src), nil
}

func (m *Map) page(ctx context.Context, s *site, name string) (*Page, error) {
	return tree.Derive(ctx, m.tree, name, "page "+s.name, func(src []byte) (*Page, error) {
		p := s.parse(src)
		p.Blocks, p.Code = nil, nil // most of its bulk, and seldom wanted
		return p, nil
	})
}

var (
	// writtenID finds ids where the parser sees none: in attribute lists, JSX and template tags.
	writtenID   = lazy.New(`\{(?::?|[^{}\n]*\s)#([^\s{}]+)[^{}\n]*\}|\b(?:id|name)=["']([^"'\n]+)["']|(?m:^\((\S+)\)=)`)
	anyTemplate = lazy.New(`\{\{|\{%|<[A-Z]|(?m:^:::|^\x60{3}\{)`)
	// inert matches the components that add no anchor to a page.
	inert = lazy.New(`<(?:Tabs|TabItem|Admonition|CodeBlock|Details|Badge|Link|Image|ThemedImage|TOCInline|DocCardList)\b`)
)

func (g generator) parse(src []byte) *Page {
	doc := markdown.Parse(src, g.dialect)
	p := &Page{Doc: doc, Renderer: g.name, Anchors: slices.Clone(doc.IDs)}
	if g.slugs == nil {
		p.Slugs = numbered("-", true, githubSlug)(doc.Headings)
	} else {
		p.Slugs = g.slugs(doc.Headings)
	}
	if g.dynamic == nil {
		return p
	}
	text := bytes.Clone(src)
	blank := func(start, end int) { copy(text[start:], bytes.Repeat([]byte(" "), end-start)) }
	for _, code := range doc.Code {
		blank(code.Start, code.End)
	}
	for _, link := range doc.Links {
		blank(link.Start, link.End)
	}
	at := 0
	for line := range bytes.Lines(text) {
		// Patterns are slow, and most lines have none of the characters that these need.
		if bytes.ContainsAny(line, "{<=") || bytes.HasPrefix(bytes.TrimSpace(line), []byte(":")) || bytes.HasPrefix(line, []byte("import")) {
			g.scan(p, line, at)
		}
		at += len(line)
	}
	return p
}

// scan notes the ids, includes and templates on a line that starts at an offset.
func (g generator) scan(p *Page, line []byte, offset int) {
	for _, at := range writtenID.FindAllSubmatchIndex(line, -1) {
		name := line[max(at[2], at[4], at[6]):max(at[3], at[5], at[7])]
		p.Anchors = append(p.Anchors, markdown.ID{Name: string(name), At: offset + at[0]})
	}
	if g.include != nil {
		for _, m := range g.include.FindAllSubmatch(line, -1) {
			p.Includes = append(p.Includes, string(m[1]))
		}
		line = g.include.ReplaceAll(line, nil)
	}
	p.Dynamic = p.Dynamic || g.dynamic.Match(inert.ReplaceAll(line, nil))
}

// included finds the file that a page's directive names, or returns "".
func (m *Map) included(s *site, page, name string) string {
	for _, dir := range append([]string{path.Dir(page)}, s.includeDirs...) {
		if f, _ := m.tree.Lookup(path.Join(dir, strings.TrimPrefix(strings.TrimPrefix(name, "@site"), "@"))); f.Regular() {
			return f.Path
		}
	}
	return ""
}

// whole returns a page and all that it includes, and whether they show every anchor that it has.
func (m *Map) whole(ctx context.Context, s *site, name string) (pages []*Page, complete bool, err error) {
	complete = true
	for names := []string{name}; len(pages) < len(names); {
		from := names[len(pages)]
		page, err := m.page(ctx, s, from)
		if tree.Unreadable(err) {
			return pages, false, nil
		} else if err != nil {
			return nil, false, err
		}
		pages = append(pages, page)
		complete = complete && !page.Dynamic
		for _, include := range page.Includes {
			if file := m.included(s, from, include); file == "" {
				complete = false
			} else if !slices.Contains(names, file) {
				names = append(names, file)
			}
		}
	}
	return pages, complete, nil
}

// hosts maps each file to the site pages that show it as part of themselves, by a directive or a symlink.
func (m *Map) hosts(ctx context.Context) (map[string][]string, error) {
	return tree.Once(m.tree, "hosts", func() (map[string][]string, error) {
		hosts := map[string][]string{}
		for _, s := range m.sites {
			for _, f := range m.sources(s) {
				includes, err := m.includesOf(ctx, s, f)
				if err != nil && !tree.Unreadable(err) {
					return nil, err
				}
				for _, include := range includes {
					file := m.included(s, f.Path, include)
					hosts[file] = append(hosts[file], f.Path)
				}
			}
		}
		return hosts, nil
	})
}

func (m *Map) includesOf(ctx context.Context, s *site, f tree.File) ([]string, error) {
	if !tree.IsMarkdown(f.Path) {
		return nil, nil
	}
	if !f.Regular() {
		target, err := m.tree.Read(ctx, f.Path)
		return []string{string(target)}, err
	}
	page, err := m.page(ctx, s, f.Path)
	if err != nil {
		return nil, err
	}
	return page.Includes, nil
}

var (
	// githubAnchor matches what GitHub provides on any page.
	githubAnchor = lazy.New(`^(?:readme|L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?)$`)
	// madeAnchor matches footnotes, client-side routes and the parts of a theme.
	madeAnchor = lazy.New(`^(?:fn(?:ref)?[-:]|footnote|[/!_]$|[/!]|__|markdown-toc|(?:main-)?content$|TableOfContents$)`)
	repeat     = lazy.New(`[-_]\d$`)
)

// anchor judges a fragment on a file that s shows.
func (m *Map) anchor(ctx context.Context, s *site, file, id string) (Target, error) {
	target := Target{State: Live, File: file}
	if f, _ := m.tree.Lookup(file); id == "" || !f.Regular() || !tree.IsMarkdown(file) {
		return target, nil
	}
	if s == m.github {
		id = strings.TrimPrefix(id, "user-content-")
	}
	pages, complete, err := m.whole(ctx, s, file)
	switch {
	case err != nil:
		return Target{}, err
	case slices.ContainsFunc(pages, func(p *Page) bool { return p.Has(id) }):
		target.Anchor = id
	case strings.EqualFold(id, "top"), s == m.github && githubAnchor.MatchString(id):
	case !complete, madeAnchor.MatchString(id), slices.ContainsFunc(pages, func(p *Page) bool { return m.mayHave(s, p, id, len(pages) > 1) }):
		target.State = Unknown
	default:
		target.State, target.Anchor = Dead, id
	}
	return target, nil
}

// mayHave reports whether an id that the page lacks is too close to one it has to be sure.
func (m *Map) mayHave(s *site, p *Page, id string, joined bool) bool {
	near := func(have string) bool {
		switch {
		case s.slugs == nil:
			bare := func(s string) string { return strings.ReplaceAll(Fold(s), "-", "") }
			return bare(have) == bare(id) || bare(have) == bare(repeat.ReplaceAllString(id, ""))
		case s == m.github:
			return strings.EqualFold(have, id)
		}
		return joined && have == repeat.ReplaceAllString(id, "") // repeats are counted across includes
	}
	return slices.ContainsFunc(slices.Concat(p.Slugs...), near) || slices.ContainsFunc(p.Anchors, func(a markdown.ID) bool { return near(a.Name) })
}
