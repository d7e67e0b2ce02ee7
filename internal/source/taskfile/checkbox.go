package taskfile

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"

	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/sys/plaintext"
)

// An entry is a checkbox in a Markdown list.
type entry struct {
	text string
	done bool
	// phase is the nearest heading of the second level.
	phase string
}

// gap is a space of any kind, or one of no width.
const gap = `[\t\p{Zs}\p{Cf}]`

var (
	checkbox = lazy.New(`(?s)^\[(.?)\]\s+(\S.*)`)
	// typedItem takes the indent, the bullet, the mark, the gap and the text. typedHeading takes the hashes and the text.
	typedItem    = lazy.New(`^(` + gap + `*)([*+\p{Pd}−•◦▪·]|\d+[.)])` + gap + `*\[` + gap + `*([^\]]??)` + gap + `*\](` + gap + `*)(.+)`)
	typedHeading = lazy.New(`^(#+)` + gap + `+(.*)`)
	// strayBox is an open or ticked box with no word before it.
	strayBox = lazy.New(`^[^\pL\x60]*\[(?:` + gap + `*|[xX])\]` + gap + `+\S`)
)

// retyped respells the bullets, boxes and headings that a word processor or a hurried
// hand has changed, which Markdown would take for prose. Titles and line numbers stay as they are.
func retyped(content []byte) []byte {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content)), "\n")
	for i, line := range lines {
		if m := typedHeading.FindStringSubmatch(line); m != nil {
			lines[i] = m[1] + " " + m[2]
		}
		m := typedItem.FindStringSubmatch(line)
		// With no gap after it, [1] or [x](page.md) is something else.
		if m == nil || m[4] == "" && (strings.Trim(m[3], "xX") != "" || strings.ContainsAny(m[5][:1], "([:")) {
			continue
		}
		indent, bullet := strings.Map(plainSpace, m[1]), m[2]
		if bullet[0] > unicode.MaxASCII {
			bullet = "-"
		}
		lines[i] = fmt.Sprintf("%s%s [%s] %s", indent, bullet, m[3], m[5])
	}
	return []byte(strings.Join(lines, "\n"))
}

func plainSpace(r rune) rune {
	switch {
	case unicode.Is(unicode.Cf, r):
		return -1
	case unicode.Is(unicode.Zs, r):
		return ' '
	}
	return r
}

// checkboxes parses the Markdown, so that examples in fences and comments do not count.
// It also returns a warning for each line elsewhere that has a box and is no item.
func checkboxes(content []byte) (entries []entry, strays []string) {
	source := retyped(content)
	text := func(n ast.Node) string {
		var lines []string
		if block, ok := n.(ast.BlockNode); ok {
			for _, segment := range block.Source() {
				lines = append(lines, strings.TrimSpace(string(source[segment.Start:segment.Stop])))
			}
		}
		return strings.Join(lines, " ")
	}
	stray := func(start, stop int) {
		if strayBox.Match(bytes.TrimSpace(source[start:stop])) {
			strays = append(strays, fmt.Sprintf(`line %d looks like a task but is no item of a list, so it is not imported as one: begin it with "- [ ] "`, plaintext.Line(source, start)))
		}
	}
	var phase string
	var itemText ast.Node
	var visit func(ast.Node)
	visit = func(n ast.Node) {
		switch n := n.(type) {
		case *ast.Heading:
			if n.Level <= 2 {
				phase = strings.Map(plainSpace, text(n))
			}
		case *ast.ListItem:
			if match := checkbox.FindStringSubmatch(text(n.FirstChild())); match != nil {
				entries, itemText = append(entries, entry{match[2], strings.EqualFold(match[1], "x"), phase}), n.FirstChild()
			}
		case *ast.Paragraph:
			for i, segment := range n.Source() {
				if i > 0 || ast.Node(n) != itemText {
					stray(segment.Start, segment.Stop)
				}
			}
		case *ast.CodeBlock:
			if n.CodeBlockKind == ast.CodeBlockKindIndented {
				for _, segment := range n.Value.Segments() {
					stray(segment.Start, segment.Stop)
				}
			}
		}
		for child := range n.Children() {
			visit(child)
		}
	}
	visit(parser.New().Parse(source))
	return entries, strays
}
