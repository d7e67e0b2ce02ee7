package site

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/tree"
)

// A Page is a document as one renderer reads it.
type Page struct {
	*markdown.Doc
	Renderer string
	// Slugs holds the ids of each of Headings, the likeliest first.
	Slugs [][]string
	// Anchors are the ids that are not a heading's.
	Anchors []markdown.ID

	// Parts are the files that it pulls in.
	Parts []Part
	// Prefixes are the fixed starts of the ids that it computes.
	Prefixes []string
	// Dynamic is true if it may compute other ids.
	Dynamic bool
	// ReadsData is true for a template that takes text from elsewhere than its caller.
	ReadsData bool
}

// Canonical drops from an id the selector that follows some emoji, which renderers differ on keeping.
func Canonical(id string) string { return strings.ReplaceAll(id, "\uFE0F", "") }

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
	return s.reading(name).parse(src, markdown.Parse), nil
}

func (m *Map) page(ctx context.Context, s *site, name string) (*Page, error) {
	if !tree.IsMarkdown(name) && s.templates != nil {
		return tree.Derive(ctx, m.tree, name, "page template of "+s.name, func(src []byte) (*Page, error) {
			p := &Page{Doc: &markdown.Doc{}, Renderer: s.name}
			p.ReadsData = s.templates.readsData != nil && s.templates.readsData(src)
			s.templates.scan(p, bytes.Clone(src))
			return p, nil
		})
	}
	g := s.reading(name)
	return tree.Derive(ctx, m.tree, name, "page "+g.name, func(src []byte) (*Page, error) {
		p := g.parse(src, markdown.Skim)
		p.Code = nil
		return p, nil
	})
}

// reading returns the rules by which a generator reads one file.
func (g generator) reading(name string) generator {
	if g.onlyMDXHasJSX && path.Ext(name) != ".mdx" {
		g.name, g.dialect, g.pages = g.name+" without MDX", markdown.CommonMark, &templating{}
	}
	return g
}

func (g generator) slugsOf(headings []markdown.Heading) [][]string {
	if g.slugs == nil {
		return numbered("-", true, githubSlug)(headings)
	}
	return g.slugs(headings)
}

func (g generator) parse(src []byte, read func([]byte, markdown.Dialect) *markdown.Doc) *Page {
	doc := read(src, g.dialect)
	doc.Links = withoutBadges(src, doc.Links)
	p := &Page{Doc: doc, Renderer: g.name, Slugs: g.slugsOf(doc.Headings), Anchors: slices.Clone(doc.IDs)}
	for i, h := range doc.Headings {
		// A component at either end of a heading leaves a space, which MDX keeps as a hyphen.
		if g.dialect == markdown.MDX && h.ID == "" && h.Text != strings.TrimSpace(h.Text) {
			p.Slugs[i] = append(p.Slugs[i], githubSlug(h.Text))
		}
	}
	if g.pages == nil {
		return p
	}
	text := bytes.Clone(src)
	for _, code := range doc.Code {
		blank(text[code.Start:code.End])
	}
	for _, link := range doc.Links {
		blank(text[link.Start:link.End])
	}
	for i, h := range doc.Headings {
		// The title of a Jekyll page is the one computed heading whose text is known.
		if g.dialect == markdown.Templated && doc.Front.Title != "" && pageTitle.MatchString(h.Text) {
			titled := markdown.Heading{Text: doc.Front.Title, Title: doc.Front.Title}
			p.Slugs[i] = g.slugsOf([]markdown.Heading{titled})[0]
			blank(text[h.Start:h.End])
		}
	}
	g.pages.scan(p, text)
	return p
}

// withoutBadges drops the anchors in the table that All Contributors writes, which are there only to hold a tooltip.
func withoutBadges(src []byte, links []markdown.Link) []markdown.Link {
	start := bytes.Index(src, []byte("ALL-CONTRIBUTORS-LIST:START"))
	if start < 0 {
		return links
	}
	end := bytes.Index(src, []byte("ALL-CONTRIBUTORS-LIST:END"))
	return slices.DeleteFunc(links, func(l markdown.Link) bool { return start < l.Start && l.End < end && strings.HasPrefix(l.Dest, "#") })
}
