package taskfile

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// An entry is a checkbox in a Markdown list.
type entry struct {
	passage
	// box is what stands between its brackets.
	box  string
	done bool
	// deferred and optional may be its own marks, or those of what it stands under.
	deferred, optional bool
	// parent is the checkbox that it is nested in, or nil.
	parent *entry
	// below is the text that is nested under it.
	below []passage
}

// A passage is some text, with where it stands.
type passage struct {
	text string
	line int
	// phase is the nearest heading of a phase, and heading the nearest of any level.
	phase, heading string
}

// A checklist is what a Markdown file says.
type checklist struct {
	entries []*entry
	// prose has each line of text that is under no checkbox, and diagrams each such block of code.
	prose, diagrams []passage
	// strays has a warning for each line that has a box and is no item.
	strays []string
	// marks holds the line of each item of a list whose mark defers a checkbox.
	marks map[int]bool
}

// ticks are what people put in the box of a finished item.
const ticks = "xXvV✓✔✅☑√"

// gap is a space of any kind, or one of no width.
const gap = `[\t\p{Zs}\p{Cf}]`

var (
	// checkbox takes what is in the box, Kiro's star for an optional item, and the text.
	checkbox = lazy.New(`(?s)^\[(.?)\]\s+(\\?\*\s+)?(\S.*)`)
	// typedItem takes the indent, the bullet, the mark, the gap and the text. typedHeading takes the hashes and the text.
	typedItem = lazy.New(`^(` + gap + `*)([*+\p{Pd}−•◦▪·]|\d+[.)])` + gap +
		`*\[` + gap + `*([^\]]??)` + gap + `*\](` + gap + `*)(.+)`)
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
		if m == nil {
			continue
		}
		indent, bullet, mark, gapAfter, rest := strings.Map(plainSpace, m[1]), m[2], m[3], m[4], m[5]
		// With no gap after it, [1] or [x](page.md) is a reference or a link, and no checkbox.
		likeALink := strings.Trim(mark, "xX") != "" || strings.ContainsAny(rest[:1], "([:")
		if gapAfter == "" && likeALink {
			continue
		}
		if bullet[0] > unicode.MaxASCII {
			bullet = "-"
		}
		lines[i] = fmt.Sprintf("%s%s [%s] %s", indent, bullet, mark, rest)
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

// readCheckboxes parses the Markdown, so that examples in fences and comments do not count.
func readCheckboxes(content []byte) checklist {
	r := &reader{source: retyped(content), checklist: checklist{marks: map[int]bool{}}}
	for at, b := range r.source {
		if b == '\n' {
			r.breaks = append(r.breaks, at)
		}
	}
	r.visit(parser.New().Parse(r.source), nil, 0)
	return r.checklist
}

type reader struct {
	checklist
	source []byte
	// breaks holds the offset of each line break.
	breaks         []int
	phase, heading string
	// deferredLevel is the level of the heading whose section is deferred, or 0 outside such a section.
	deferredLevel int
}

// phaseHeading begins a phase at any level. Otherwise only the first two levels do.
var phaseHeading = lazy.New(`(?i)^\W*(?:phase|user story)\s+\d`)

// visit reads a block, which is nested under the checkbox within unless that is nil.
// markLine is the line of a deferred item that it is nested in, with or without a box, or 0.
func (r *reader) visit(n ast.Node, within *entry, markLine int) {
	var own ast.Node // the child that holds a checkbox's own text
	switch n := n.(type) {
	case *ast.Heading:
		r.enterSection(n)
	case *ast.ListItem:
		lines := r.firstLines(n)
		text := joined(lines)
		e := r.entry(lines, within)
		if e != nil {
			text, within, own = e.text, e, n.FirstChild()
		}
		if markedDeferred(text) {
			markLine = lines[0].line
		}
		if e != nil {
			e.deferred = markLine > 0 || r.deferredLevel > 0
			r.marks[markLine] = true
		}
	case *ast.Paragraph:
		lines := r.lines(n.Source())
		r.noteStrays(lines)
		if within != nil {
			within.below = append(within.below, lines...)
		} else {
			r.prose = append(r.prose, lines...)
		}
	case *ast.CodeBlock:
		lines := r.lines(n.Value.Segments())
		if n.CodeBlockKind == ast.CodeBlockKindIndented {
			r.noteStrays(lines)
		}
		if within != nil {
			within.below = append(within.below, lines...)
		} else if len(lines) > 0 {
			r.diagrams = append(r.diagrams, passage{joined(lines), lines[0].line, r.phase, r.heading})
		}
	}
	for child := range n.Children() {
		if child != own {
			r.visit(child, within, markLine)
		}
	}
}

func (r *reader) enterSection(h *ast.Heading) {
	r.heading = strings.Map(plainSpace, joined(r.lines(h.Source())))
	if h.Level <= 2 || phaseHeading.MatchString(r.heading) {
		r.phase = r.heading
	}
	if h.Level <= r.deferredLevel {
		r.deferredLevel = 0
	}
	if r.deferredLevel == 0 && markedDeferred(r.heading) {
		r.deferredLevel = h.Level
	}
}

// firstLines returns the first block of a list's item.
func (r *reader) firstLines(item *ast.ListItem) []passage {
	if block, ok := item.FirstChild().(ast.BlockNode); ok {
		return r.lines(block.Source())
	}
	return nil
}

// entry adds the checkbox that some lines are, and returns nil if they are none.
func (r *reader) entry(lines []passage, parent *entry) *entry {
	match := checkbox.FindStringSubmatch(joined(lines))
	if match == nil {
		return nil
	}
	r.noteStrays(lines[1:])
	e := &entry{passage: lines[0], box: match[1], done: strings.ContainsAny(match[1], ticks), parent: parent}
	e.text = match[3]
	e.optional = match[2] != "" || parent != nil && parent.optional
	r.entries = append(r.entries, e)
	return e
}

func (r *reader) lines(segments []text.Segment) (lines []passage) {
	for _, s := range segments {
		before, _ := slices.BinarySearch(r.breaks, s.Start)
		lines = append(lines, passage{strings.TrimSpace(string(r.source[s.Start:s.Stop])), before + 1, r.phase, r.heading})
	}
	return lines
}

func (r *reader) noteStrays(lines []passage) {
	for _, l := range lines {
		if strayBox.MatchString(l.text) {
			r.strays = append(r.strays, fmt.Sprintf(
				`line %d looks like a task but is no item of a list, so it is not imported as one: begin it with "- [ ] "`, l.line))
		}
	}
}

func texts(lines []passage) (all []string) {
	for _, l := range lines {
		all = append(all, l.text)
	}
	return all
}

func joined(lines []passage) string { return strings.Join(texts(lines), " ") }

// notes returns the text under the checkbox.
func (e *entry) notes() string { return strings.Join(texts(e.below), "\n") }
