package markdown

import (
	"html/template"
	"io"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer"
	"github.com/yuin/goldmark/v2/renderer/html"
	"github.com/yuin/goldmark/v2/util"
)

// A document is shown as it is written if it is past any of these.
const (
	// maxRendered and maxHTML are sizes in bytes. Each use of a reference repeats its address, so a small document can be huge as HTML.
	maxRendered, maxHTML = 256 << 10, 4 << 20
	// maxCells is for all tables together, whose short rows are filled up.
	maxCells = 100_000
	// maxMarks is for the brackets and emphasis between two blank lines, where each may be compared with every other.
	maxMarks = 8000
)

// HTML renders a document that anyone may have written. HTML in it is shown as
// text, only http, https and mailto links are followed, and an image becomes a link.
// If local is not nil, it gives the address for any other destination, or "" to leave that as text.
func HTML(src string, local func(dest string) string) (template.HTML, error) {
	if len(src) > maxRendered || laborious(src) {
		return asWritten(src), nil
	}
	source := []byte(src)
	_, body := FrontMatter(source)
	source = source[body:]
	link := html.NodeRendererFunc(linker{local}.render)
	var out capped
	err := html.New(
		html.WithExtensions(extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
			extension.NewStrikethroughHTMLRenderer(), extension.NewTaskListItemHTMLRenderer()),
		html.WithNodeRendererDecorators(map[ast.NodeKind]html.NodeRendererDecorator{
			ast.KindLink: instead(link), ast.KindImage: instead(link), ast.KindAutoLink: instead(link),
		}),
	).Render(&out, source, htmlBlindParser().Parse(source))
	if out.full {
		return asWritten(src), nil
	}
	return template.HTML(out.text.String()), err
}

func asWritten(src string) template.HTML {
	return template.HTML("<pre>" + template.HTMLEscapeString(src) + "</pre>")
}

// laborious reports whether parsing could take time out of all proportion to a document's size.
func laborious(src string) bool {
	var cells, columns, marks int
	for line := range strings.Lines(src) {
		if strings.Trim(line, " \t\r\n") == "" {
			columns, marks = 0, 0
		}
		columns = max(columns, strings.Count(line, "|"))
		for _, mark := range []string{"[", "*", "_", "~"} {
			marks += strings.Count(line, mark)
		}
		cells += columns
		if cells > maxCells || marks > maxMarks {
			return true
		}
	}
	return false
}

// A capped keeps up to maxHTML bytes, and fails from then on.
type capped struct {
	text strings.Builder
	full bool
}

func (c *capped) Write(p []byte) (int, error) {
	c.full = c.full || c.text.Len()+len(p) > maxHTML
	if c.full {
		return 0, io.ErrShortWrite
	}
	return c.text.Write(p)
}

func instead(r html.NodeRenderer) html.NodeRendererDecorator {
	return func(html.NodeRenderer) html.NodeRenderer { return r }
}

// htmlBlindParser does not know HTML, so a tag is text like any other.
func htmlBlindParser() parser.Parser {
	return parser.New(
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(blockParsers()...),
		parser.WithInlineParsers(inlineParsers()...),
		parser.WithParagraphTransformers(util.Prioritized(parser.LinkReferenceParagraphTransformer, 100)),
		parser.WithExtensions(extension.NewGFMParser()),
	)
}

type linker struct{ local func(dest string) string }

func (l linker) render(w io.Writer, source []byte, node ast.Node, entering bool, _ renderer.Context) (ast.WalkStatus, error) {
	dest := l.followed(source, node)
	// Links cannot nest, and the outer one is where a badge or a picture leads.
	for outer := node.Parent(); dest != ""; outer = outer.Parent() {
		if _, inline := outer.(ast.InlineNode); !inline {
			break
		} else if l.followed(source, outer) != "" {
			dest = ""
		}
	}
	var tag string
	switch {
	case dest == "":
	case entering:
		tag = `<a rel="noreferrer" href="` + template.HTMLEscapeString(dest) + `">`
	default:
		tag = "</a>"
	}
	if auto, ok := node.(*ast.AutoLink); ok && entering {
		tag += template.HTMLEscapeString(auto.Label.Value(source))
	}
	_, err := io.WriteString(w, tag)
	return ast.WalkContinue, err
}

// followed returns where a node leads, or "" unless that is a place which a reader may be sent to.
func (l linker) followed(source []byte, node ast.Node) (dest string) {
	switch n := node.(type) {
	case *ast.Link:
		dest = n.Destination.Value(source)
	case *ast.Image:
		dest = n.Destination.Value(source)
	case *ast.AutoLink:
		dest = n.Destination.Value(source)
	}
	if scheme, _, ok := strings.Cut(strings.ToLower(dest), ":"); ok && (scheme == "http" || scheme == "https" || scheme == "mailto") {
		return dest
	}
	if dest != "" && l.local != nil {
		return l.local(dest)
	}
	return ""
}
