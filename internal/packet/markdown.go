package packet

import (
	_ "embed"
	"io"
	"strings"
	"text/template"
	"unicode"
)

//go:embed export.md.tmpl
var exportTemplate string

// Markdown writes the packet for people to read.
func (p Packet) Markdown(w io.Writer) error {
	t, err := template.New("packet").Funcs(template.FuncMap{
		"line":   func(text string) string { return escape(strings.Join(strings.Fields(text), " ")) },
		"text":   paragraphs,
		"fenced": fenced,
		"join":   strings.Join,
		"number": func(i int) int { return i + 1 },
		"when": func(stamp string) string {
			if t := Time(stamp); !t.IsZero() {
				return t.UTC().Format("2006-01-02 15:04 UTC")
			}
			return stamp
		},
	}).Parse(exportTemplate)
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}

// escape makes one line of text mean only itself, wherever in a line of Markdown it is put.
func escape(line string) string {
	var out strings.Builder
	opening := true // Nothing but digits has come yet, so a list or a rule could begin.
	for _, r := range line {
		if strings.ContainsRune("\\`*_[]<>#|~&", r) || opening && strings.ContainsRune("-+=.)", r) {
			out.WriteByte('\\')
		}
		if !unicode.IsControl(r) {
			out.WriteRune(r)
			opening = opening && unicode.IsDigit(r)
		}
	}
	return out.String()
}

// paragraphs keeps the lines of text as one block, whose later lines have the indent.
func paragraphs(indent, text string) string {
	var lines []string
	for _, line := range strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		words := strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
		if len(words) > 0 {
			lines = append(lines, escape(strings.Join(words, " ")))
		}
	}
	return strings.Join(lines, "  \n"+indent)
}

// fenced puts content in a fence longer than any that it holds.
func fenced(content string) string {
	length, run := 3, 0
	for _, r := range content {
		if r == '`' {
			run++
			length = max(length, run+1)
		} else if r == '\n' || !unicode.IsControl(r) { // A terminal's printer drops the others, which joins runs.
			run = 0
		}
	}
	fence := strings.Repeat("`", length)
	return fence + "\n" + strings.TrimSuffix(content, "\n") + "\n" + fence
}
