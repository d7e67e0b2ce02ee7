package issues

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
)

const commentStart, commentEnd = "<!--", "-->"

// withoutComments returns Markdown less its comments of HTML. In code, a comment is shown and so is kept.
// One that a block of HTML leaves open hides all the rest, while in a paragraph it is ordinary text.
func withoutComments(markdown string) string {
	markdown = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(markdown)
	code, html := codeAndHTML(markdown)
	var shown strings.Builder
	for at := 0; at < len(markdown); at++ {
		if !strings.HasPrefix(markdown[at:], commentStart) || spanAt(code, at) >= 0 {
			shown.WriteByte(markdown[at])
			continue
		}
		block := spanAt(html, at)
		if block >= 0 && !strings.Contains(markdown[at:html[block].Stop], commentEnd) {
			break
		}
		if length := strings.Index(markdown[at:], commentEnd); length >= 0 {
			at += length + len(commentEnd) - 1
		} else {
			shown.WriteByte(markdown[at])
		}
	}
	return shown.String()
}

// codeAndHTML returns the places of a text's code, and of its blocks of HTML.
func codeAndHTML(markdown string) (code, html []text.Index) {
	document := parser.New(parser.WithExtensions(extension.NewGFMParser())).Parse([]byte(markdown))
	var visit func(node ast.Node)
	visit = func(node ast.Node) {
		switch n := node.(type) {
		case *ast.CodeSpan:
			code = append(code, n.Value.Indices()...)
		case *ast.CodeBlock:
			code = append(code, extent(n.Value.Segments()))
		case *ast.HTMLBlock:
			html = append(html, extent(n.Value.Segments()))
		}
		for child := range node.Children() {
			visit(child)
		}
	}
	visit(document)
	return code, html
}

func extent(lines []text.Segment) text.Index {
	if len(lines) == 0 {
		return text.Index{}
	}
	return text.NewIndex(lines[0].Start, lines[len(lines)-1].Stop)
}

// spanAt returns the index of the span that holds an offset, or -1.
func spanAt(spans []text.Index, at int) int {
	return slices.IndexFunc(spans, func(span text.Index) bool { return span.Start <= at && at < span.Stop })
}
