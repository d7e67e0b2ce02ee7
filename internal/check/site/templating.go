package site

import (
	"bytes"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// A templating is how a file gets anchors other than from its Markdown.
type templating struct {
	parts partFinder
	// prefix's first group, if it is set, is the fixed start of computed ids.
	prefix *lazy.Regexp
	// dynamic matches, within a line, anything else that may add an anchor.
	dynamic *lazy.Regexp
	// readsData, if set, reports whether a template takes text from elsewhere than its caller.
	readsData func(src []byte) bool
}

var (
	// writtenID finds ids where the parser sees none: in attribute lists, JSX and template tags.
	writtenID = lazy.New(`\{(?::?|[^{}\n]*\s)#([^\s{}]+)[^{}\n]*\}|\b(?:id|name)=["']([^"'\n]+)["']|(?m:^\((\S+)\)=)`)
	// prefixedID matches an id such as "term-{{ .Name }}", in Go templates, Liquid and JavaScript.
	prefixedID = lazy.New(`\bid=["'{]?\x60?([\w-]{2,})(?:\{[{%][^}]*\}\}?|\$\{)`)
)

// scan notes the ids, parts and templates in a text, which it may change.
func (t templating) scan(p *Page, text []byte) {
	offset := 0
	for line := range bytes.Lines(text) {
		if mayHoldTemplate(line) {
			t.scanIDs(p, line, offset)
		}
		offset += len(line)
	}
	if t.parts != nil {
		p.Parts = t.parts(text)
	}
	if t.dynamic == nil {
		return
	}
	for line := range bytes.Lines(text) {
		if (mayHoldTemplate(line) || bytes.ContainsAny(line, "<}")) && t.dynamic.Match(line) {
			p.Dynamic = true
			return
		}
	}
}

// mayHoldTemplate spares most lines the patterns, which are slow.
func mayHoldTemplate(line []byte) bool {
	return bytes.IndexByte(line, '{') >= 0 || bytes.IndexByte(line, '=') >= 0 || bytes.HasPrefix(bytes.TrimSpace(line), []byte(":"))
}

// scanIDs notes the ids on a line that are written out, and notes and blanks those that have a fixed start.
func (t templating) scanIDs(p *Page, line []byte, offset int) {
	for _, at := range writtenID.FindAllSubmatchIndex(line, -1) {
		name := line[max(at[2], at[4], at[6]):max(at[3], at[5], at[7])]
		p.Anchors = append(p.Anchors, markdown.ID{Name: string(name), At: offset + at[0]})
	}
	if t.prefix == nil {
		return
	}
	for _, at := range t.prefix.FindAllSubmatchIndex(line, -1) {
		p.Prefixes = append(p.Prefixes, string(line[at[2]:at[3]]))
		blank(line[at[0]:at[1]])
	}
}
