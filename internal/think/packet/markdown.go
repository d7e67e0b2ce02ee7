package packet

import (
	"cmp"
	_ "embed"
	"io"
	"strings"
	"text/template"
	"unicode"

	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/sys/lazy"
)

//go:embed export.md.tmpl
var exportTemplate string

// Markdown writes the packet for people to read.
func (p Packet) Markdown(w io.Writer) error {
	escape := escaper{lazy.New(markup)}
	t, err := template.New("packet").Funcs(template.FuncMap{
		"line":   escape.line,
		"text":   escape.block,
		"fenced": fenced,
		"join":   strings.Join,
		"number": func(i int) int { return i + 1 },
		"when": func(stamp string) string {
			if t := Time(stamp); !t.IsZero() {
				return t.UTC().Format("2006-01-02 15:04 UTC")
			}
			return cmp.Or(escape.line(stamp), "undated")
		},
	}).Parse(exportTemplate)
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}

// markup matches what Markdown could take for its own, anywhere in a line or only at its start.
const markup = "[\\\\`*\\[\\]<|~]" + `|\B#|\b_+|_+\b|&#?\w+;|^[-+=>:]|^\d+[.)]( |$)`

// An escaper makes text mean only itself.
type escaper struct{ *lazy.Regexp }

// line puts text on one line.
func (e escaper) line(text string) string {
	return e.ReplaceAllStringFunc(display.OneLine(text), func(found string) string {
		var escaped strings.Builder
		for _, r := range found {
			if r != ' ' && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
				escaped.WriteByte('\\')
			}
			escaped.WriteRune(r)
		}
		return escaped.String()
	})
}

// block keeps the lines of text as one paragraph, whose later lines have the indent.
func (e escaper) block(indent, text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		if line = e.line(line); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "  \n"+indent)
}

// fenced puts content in a fence longer than any that it holds.
func fenced(content string) string {
	length, run := 3, 0
	// A terminal's printer drops the unsafe characters, which joins the runs of backticks around them.
	for _, r := range display.Drop(content) {
		if r == '`' {
			run++
			length = max(length, run+1)
		} else if r != '\t' {
			run = 0
		}
	}
	fence := strings.Repeat("`", length)
	return fence + "\n" + strings.TrimSuffix(content, "\n") + "\n" + fence
}
