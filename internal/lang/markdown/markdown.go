// Package markdown finds the links, headings and prose of a Markdown or MDX
// document, with their places in its bytes. It also renders one safely.
package markdown

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/text"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// A Dialect is a family of parsers that agree on what is code and what is text.
type Dialect int

const (
	// CommonMark includes GitHub's tables and footnotes.
	CommonMark Dialect = iota
	// Templated is CommonMark after a pass of Liquid or Go templates.
	Templated
	// Python is Python-Markdown, whose admonitions and tabs indent their text.
	Python
	// MDX has JSX in place of HTML, and no indented code.
	MDX
)

// A Span is the bytes of a document from Start up to End.
type Span struct{ Start, End int }

// A Doc is a parsed document. Each list is in order of position.
type Doc struct {
	Front    Front
	Links    []Link
	Headings []Heading
	// IDs are the id and name attributes of raw HTML.
	IDs []ID
	// Blocks are the paragraphs, headings, table cells and pieces of HTML.
	Blocks []Block
	// Code is the code blocks and code spans.
	Code []Span
}

// A Link is one use of a destination.
type Link struct {
	// Dest is the destination, less Markdown's and HTML's escapes.
	Dest string
	// Span is where Dest is written: for a reference link, in its definition.
	Span
	// Line is the line of Span, from 1.
	Line int
	// At is where the link is used, and Text is what it shows.
	At          int
	Text        string
	Image, HTML bool
}

// A Heading starts a section.
type Heading struct {
	// Span is the heading's own lines.
	Span
	Level int
	// Text is the rendered text. Title is Text without a trailing {…}, and ID is the #id in that.
	Text, Title, ID string
}

// An ID is a link target written by hand.
type ID struct {
	Name string
	At   int
}

// A Block is a run of text.
type Block struct {
	Span
	// Prose is its words and code spans, less the text of links.
	Prose []Span
}

// Parse reads a document. Any bytes are a valid document.
func Parse(src []byte, dialect Dialect) *Doc {
	return walker{Doc: &Doc{}, src: src, blocks: true}.parse(dialect)
}

// Skim is [Parse] without the Blocks, which are most of a document's bulk and seldom wanted.
func Skim(src []byte, dialect Dialect) *Doc { return walker{Doc: &Doc{}, src: src}.parse(dialect) }

func (w walker) parse(dialect Dialect) *Doc {
	src := w.src
	w.Links = make([]Link, 0, bytes.Count(src, []byte("](")))
	var body int
	w.Front, body = FrontMatter(src)
	w.masked = mask(src, body, dialect)
	_ = ast.Walk(newParser(dialect).Parse(w.masked), w.visit) // visit returns no error
	slices.SortStableFunc(w.Links, func(a, b Link) int { return cmp.Compare(a.Start, b.Start) })
	line, counted := 1, 0
	for i, l := range w.Links {
		line += bytes.Count(src[counted:l.Start], []byte("\n"))
		w.Links[i].Line, counted = line, l.Start
	}
	slices.SortStableFunc(w.Links, func(a, b Link) int { return cmp.Compare(a.At, b.At) })
	return w.Doc
}

type walker struct {
	*Doc
	src, masked []byte
	blocks      bool // are wanted
	inLink      int  // depth of Markdown links
	html        htmlState
}

func (w *walker) visit(node ast.Node, entering bool) (ast.WalkStatus, error) {
	switch n := node.(type) {
	case *ast.Link:
		w.link(n, n.Destination, entering)
	case *ast.Image:
		w.link(n, n.Destination, entering)
	}
	if !entering {
		return ast.WalkContinue, nil
	}
	switch n := node.(type) {
	case *ast.AutoLink:
		if at := n.Label.Index(); !n.Label.IsOwned() {
			w.autoLink(Span{at.Start, at.Stop})
		}
	case *ast.Text:
		if at := n.Value.Index(); !n.Value.IsOwned() {
			w.prose(Span{at.Start, at.Stop})
		}
	case *ast.CodeSpan:
		for _, at := range n.Value.Indices() {
			w.Code = append(w.Code, Span{at.Start, at.Stop})
			w.prose(Span{at.Start, at.Stop})
		}
	case *ast.RawHTML:
		if at := n.Value.Indices(); len(at) > 0 {
			w.readHTML(Span{at[0].Start, at[len(at)-1].Stop})
		}
	case *ast.CodeBlock:
		w.Code = append(w.Code, extent(n.Value.Segments()))
	case *ast.HTMLBlock:
		w.readHTML(w.block(n.Value.Segments()))
	case *ast.Heading:
		w.heading(n)
	case ast.BlockNode:
		if len(n.Source()) > 0 {
			w.block(n.Source())
		}
	}
	return ast.WalkContinue, nil
}

func extent(lines []text.Segment) Span {
	if len(lines) == 0 {
		return Span{}
	}
	return Span{lines[0].Start, lines[len(lines)-1].Stop}
}

func (w *walker) block(lines []text.Segment) Span {
	w.html = htmlState{}
	span := extent(lines)
	if w.blocks {
		w.Blocks = append(w.Blocks, Block{Span: span})
	}
	return span
}

func (w *walker) prose(s Span) {
	if w.html.anchor > 0 {
		w.Links[w.html.anchor-1].Text += string(w.src[s.Start:s.End])
	}
	if w.inLink > 0 || w.html.anchor > 0 || len(w.Blocks) == 0 {
		return
	}
	block := &w.Blocks[len(w.Blocks)-1]
	// The parser cuts text at every character that might have been markup.
	if last := len(block.Prose) - 1; last >= 0 && block.Prose[last].End == s.Start {
		block.Prose[last].End = s.End
	} else {
		block.Prose = append(block.Prose, s)
	}
}

func (w *walker) link(n ast.Node, dest text.SingleLineValue, entering bool) {
	if !entering {
		w.inLink--
		return
	}
	w.inLink++
	link := Link{At: n.Pos(), Text: w.render(n, true), Image: n.Kind() == ast.KindImage, Span: Span{n.Pos(), n.Pos()}}
	if at := dest.Index(); !dest.IsOwned() && !at.IsEmpty() {
		link.Dest, link.Span = dest.Value(w.src), Span{at.Start, at.Stop}
	}
	w.Links = append(w.Links, link)
}

func (w *walker) autoLink(s Span) {
	if w.src[s.Start] == ':' {
		s.Start -= schemeBefore(w.masked, s.Start)
		w.dropProse(s.Start)
	}
	if url := string(w.src[s.Start:s.End]); strings.Contains(url, "://") {
		w.Links = append(w.Links, Link{Dest: url, Span: s, At: s.Start, Text: url})
	}
}

// dropProse takes back the prose from an offset on.
func (w *walker) dropProse(from int) {
	if len(w.Blocks) == 0 {
		return
	}
	if prose := w.Blocks[len(w.Blocks)-1].Prose; len(prose) > 0 && prose[len(prose)-1].End > from {
		last := &prose[len(prose)-1]
		last.End = max(last.Start, from)
	}
}

// attributes matches the {#id .class} at the end of a heading. Sites built with Vue write it as %{#id}%.
var attributes = lazy.New(`\s*(?:\{(?::|/\*)?\s*(?:[.#]|\w+=)[^{}]*\}|%\{#[^{}]*\}%)\s*$`)
var attributeID = lazy.New(`[{:\s]#([^\s{}]+)`)

func (w *walker) heading(n *ast.Heading) {
	if len(n.Source()) == 0 {
		return
	}
	h := Heading{Span: w.block(n.Source()), Level: n.Level, Text: w.render(n, false)}
	h.Start = bytes.LastIndexByte(w.src[:h.Start], '\n') + 1
	rest, _, _ := bytes.Cut(w.src[h.End:], []byte("\n"))
	h.End += len(rest)
	h.Title = h.Text
	if strings.Contains(h.Text, "{") {
		h.Title = attributes.ReplaceAllString(h.Text, "")
	}
	if line := bytes.TrimRight(w.src[h.Start:h.End], "# \r"); bytes.Contains(line, []byte("{")) {
		if m := attributeID.FindSubmatch(attributes.Find(line)); m != nil {
			h.ID = string(m[1])
		}
	}
	w.Headings = append(w.Headings, h)
}

// render returns the text that a node shows. With alt, an image shows as a word even if it has none.
func (w *walker) render(node ast.Node, alt bool) string {
	var out strings.Builder
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		switch n := child.(type) {
		case *ast.Text:
			out.WriteString(n.Value.Value(w.src))
			if n.SoftLineBreak() || n.HardLineBreak() {
				out.WriteByte(' ')
			}
		case *ast.CodeSpan:
			out.WriteString(n.Value.Value(w.src))
		case *ast.AutoLink:
			out.WriteString(n.Label.Value(w.src))
		case *ast.Image:
			if alt {
				out.WriteString(cmp.Or(w.render(n, alt), "image"))
			}
		default:
			out.WriteString(w.render(n, alt))
		}
	}
	return out.String()
}

// Section returns the text under the ith heading, up to the next heading or,
// if deep, up to the next that is not one of its subsections.
func (d *Doc) Section(src []byte, i int, deep bool) []byte {
	end := len(src)
	for _, next := range d.Headings[i+1:] {
		if !deep || next.Level <= d.Headings[i].Level {
			end = next.Start
			break
		}
	}
	return src[min(d.Headings[i].End, end):end]
}
