package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"

	"github.com/dojo/dojo/internal/sys/lazy"
)

func newParser(dialect Dialect) parser.Parser {
	blocks := append(blockParsers(), util.Prioritized[parser.BlockParser](htmlBlocks{parser.NewHTMLBlockParser(), dialect}, 900))
	inlines := append(inlineParsers(),
		util.Prioritized(parser.NewRawHTMLParser(), 400),
		util.Prioritized[parser.InlineParser](bareURLs{}, 999),
	)
	return parser.New(
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(blocks...),
		parser.WithInlineParsers(inlines...),
		parser.WithParagraphTransformers(util.Prioritized(parser.LinkReferenceParagraphTransformer, 100)),
		parser.WithExtensions(extension.NewTableParser(), extension.NewFootnoteParser()),
	)
}

// blockParsers returns CommonMark's, less the one for HTML.
func blockParsers() []util.PrioritizedValue[parser.BlockParser] {
	return []util.PrioritizedValue[parser.BlockParser]{
		util.Prioritized(parser.NewSetextHeadingParser(), 100),
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(parser.NewListParser(), 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(parser.NewBlockquoteParser(), 800),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	}
}

// inlineParsers returns CommonMark's, less the one for HTML.
func inlineParsers() []util.PrioritizedValue[parser.InlineParser] {
	return []util.PrioritizedValue[parser.InlineParser]{
		util.Prioritized(parser.NewCodeSpanParser(), 100),
		util.Prioritized(parser.NewLinkParser(), 200),
		util.Prioritized(parser.NewAutoLinkParser(), 300),
		util.Prioritized(parser.NewEmphasisParser(), 500),
	}
}

// htmlBlocks opens no block where the dialect goes on reading Markdown inside a tag.
type htmlBlocks struct {
	parser.BlockParser
	dialect Dialect
}

var (
	rawElement   = lazy.New(`^\s*<(?:!--|pre\b|script\b|style\b)`)
	markdownAttr = lazy.New(`\smarkdown[\s=>]`)
)

func (p htmlBlocks) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	if p.dialect == MDX && !rawElement.Match(line) || p.dialect != CommonMark && markdownAttr.Match(line) {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

var (
	templateTag  = lazy.New(`\{\{.*?\}\}|\{%.*?%\}`)
	templateCode = lazy.New(`(?s)\{%-?\s*(?:highlight|comment)\b.*?\{%-?\s*end(?:highlight|comment)\s*-?%\}` +
		`|\{\{[<%]\s*highlight\b.*?\{\{[<%]\s*/\s*highlight\s*[>%]\}\}`)
	jsxCode    = lazy.New("(?s)\\{\\s*/\\*(?:[^*]|\\*+[^*/])*\\*+/\\s*\\}|\\{`[^`]*`\\}")
	admonition = lazy.New(`^\s*(?:!!!|\?\?\?\+?|===[!+]?|:) +\S`)
)

// mask returns a copy of src that a CommonMark parser reads as the dialect
// reads src. Whatever is not masked stays at its offset.
func mask(src []byte, body int, dialect Dialect) []byte {
	out := bytes.Clone(src)
	copy(out, bytes.Repeat([]byte("\n"), body))
	erase := func(pattern *lazy.Regexp) {
		for _, at := range pattern.FindAllIndex(out, -1) {
			copy(out[at[0]:], bytes.Repeat([]byte(" "), at[1]-at[0]))
		}
	}
	switch dialect {
	case Templated:
		erase(templateCode)
	case MDX:
		erase(jsxCode)
		dedent(out, func(_ []byte, indent int) int { return indent })
	case Python:
		dedent(out, admonitions())
	case CommonMark:
	}
	// A tag with spaces or quotes in it would end the destination that it stands in.
	for _, at := range templateTag.FindAllIndex(out, -1) {
		for i := at[0]; i < at[1]; i++ {
			if bytes.IndexByte([]byte(` "'<>()|`), out[i]) >= 0 {
				out[i] = 'x'
			}
		}
	}
	return out
}

// dedent moves as much of each line's indentation as strip asks for to the end of the line before.
func dedent(src []byte, strip func(line []byte, indent int) int) {
	at := 0
	for line := range bytes.Lines(src) { // each line is cut off before anything in it changes
		if len(bytes.TrimSpace(line)) > 0 {
			if n := strip(line, len(line)-len(bytes.TrimLeft(line, " \t"))); n > 0 && at > 0 {
				if at > 1 && src[at-2] == '\r' {
					src[at-2] = ' '
				}
				src[at-1], src[at+n-1] = ' ', '\n'
			}
		}
		at += len(line)
	}
}

// admonitions strips the four spaces that each enclosing admonition, tab or definition adds.
func admonitions() func(line []byte, indent int) int {
	var open []int // the indentation of each one's marker
	return func(line []byte, indent int) int {
		for len(open) > 0 && indent < open[len(open)-1]+4 {
			open = open[:len(open)-1]
		}
		n := 4 * len(open)
		if admonition.Match(line) {
			open = append(open, indent)
		}
		return n
	}
}
