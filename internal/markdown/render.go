package markdown

import (
	"bytes"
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

// maxRendered is the size in bytes above which a document is shown as it is written.
const maxRendered = 256 << 10

// HTML renders a document that anyone may have written. HTML in it is shown as
// text, only http, https and mailto links are followed, and an image becomes a link.
func HTML(src string) (template.HTML, error) {
	if len(src) > maxRendered {
		return template.HTML("<pre>" + template.HTMLEscapeString(src) + "</pre>"), nil
	}
	source := []byte(src)
	_, body := frontMatter(source)
	source = source[body:]
	link := html.NodeRendererFunc(renderLink)
	var out bytes.Buffer
	err := html.New(
		html.WithExtensions(extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
			extension.NewStrikethroughHTMLRenderer(), extension.NewTaskListItemHTMLRenderer()),
		html.WithNodeRendererDecorators(map[ast.NodeKind]html.NodeRendererDecorator{
			ast.KindLink: instead(link), ast.KindImage: instead(link), ast.KindAutoLink: instead(link),
		}),
	).Render(&out, source, htmlBlindParser().Parse(source))
	return template.HTML(out.String()), err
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

func renderLink(w io.Writer, source []byte, node ast.Node, entering bool, _ renderer.Context) (ast.WalkStatus, error) {
	var dest, label string
	switch n := node.(type) {
	case *ast.Link:
		dest = n.Destination.Value(source)
	case *ast.Image:
		dest = n.Destination.Value(source)
	case *ast.AutoLink:
		dest, label = n.Destination.Value(source), n.Label.Value(source)
	}
	var tag string
	switch scheme, _, _ := strings.Cut(strings.ToLower(dest), ":"); {
	case !strings.Contains(dest, ":") || scheme != "http" && scheme != "https" && scheme != "mailto":
	case entering:
		tag = `<a rel="noreferrer" href="` + template.HTMLEscapeString(dest) + `">`
	default:
		tag = "</a>"
	}
	if entering {
		tag += template.HTMLEscapeString(label)
	}
	_, err := io.WriteString(w, tag)
	return ast.WalkContinue, err
}
