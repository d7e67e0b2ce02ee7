package markdown

import (
	"iter"
	"strings"

	"github.com/dojo/dojo/internal/sys/plaintext"
)

// A Line is a line of a document, as far as it can be told without a parse,
// which costs a hundred times as much. It serves for reStructuredText too.
type Line struct {
	// Text lacks the line break and a byte order mark. Start is its offset, and Number counts from 1.
	Text          string
	Start, Number int
	// Fenced is set inside a fenced code block. The fences themselves are not yielded.
	Fenced bool
	// Language is the first word after the opening fence, in lower case.
	Language string
	// Headings are the titles of the sections that the line is in, by level.
	Headings [6]string
}

// Lines yields the lines of a document.
func Lines(src string) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		var l Line
		var fence, previous string
		end := plaintext.Start(src)
		for raw := range strings.Lines(src[end:]) {
			l.Text, l.Start, l.Number = strings.TrimRight(raw, "\r\n"), end, l.Number+1
			end += len(raw)
			text := strings.TrimLeft(strings.TrimSpace(raw), "> ")
			level := len(text) - len(strings.TrimLeft(text, "#"))
			ticks := text[:len(text)-len(strings.TrimLeft(text, "`~"))]
			switch {
			case l.Fenced && ticks == text && strings.HasPrefix(ticks, fence):
				l.Fenced, l.Language = false, ""
				continue
			case l.Fenced:
			case previous != "" && len(text) >= len(previous) && strings.Trim(text, "=-~^") == "":
				l.enter(2, previous)
			case len(ticks) >= 3 && !strings.Contains(text[len(ticks):], "`"):
				l.Fenced, fence, previous = true, ticks, ""
				l.Language, _, _ = strings.Cut(strings.ToLower(strings.TrimSpace(text[len(ticks):])), " ")
				continue
			case level > 0 && level <= len(l.Headings) && strings.HasPrefix(text[level:], " "):
				l.enter(level, strings.TrimSpace(text[level:]))
			}
			previous = text
			if !yield(l) {
				return
			}
		}
	}
}

func (l *Line) enter(level int, title string) {
	clear(l.Headings[level:])
	l.Headings[level-1] = title
}

// Code yields the text of each code span on the line, or the whole of a fenced line, with its offset in the document.
func (l Line) Code() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		if l.Fenced {
			yield(l.Start, l.Text)
			return
		}
		for rest := l.Text; ; {
			open := strings.IndexByte(rest, '`')
			if open < 0 {
				return
			}
			inner := strings.TrimLeft(rest[open:], "`")
			code, after, closed := strings.Cut(inner, rest[open:len(rest)-len(inner)])
			if !closed || !yield(l.Start+len(l.Text)-len(inner), code) {
				return
			}
			rest = after
		}
	}
}
