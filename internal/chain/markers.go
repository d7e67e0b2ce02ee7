package chain

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/markdown"
	"github.com/dojo/dojo/internal/syntax"
	"github.com/dojo/dojo/internal/tree"
)

// marked reports whether a file has any word that a marker needs. Few do, and only they are read again.
func marked(ctx context.Context, t *tree.Tree, name string) (bool, error) {
	ok, err := tree.Derive(ctx, t, name, "marked", func(src []byte) (bool, error) {
		return slices.ContainsFunc([]string{"DOCS:", "IMPL:", "@mind:"}, func(word string) bool { return bytes.Contains(src, []byte(word)) }), nil
	})
	if tree.Unreadable(err) {
		return false, nil
	}
	return ok, err
}

// spoken returns the lines of a document, or of a source file's comments without their markers.
func spoken(ctx context.Context, t *tree.Tree, name string) ([]markdown.Line, error) {
	src, err := t.Read(ctx, name)
	if tree.IsProse(name) || err != nil {
		return slices.Collect(markdown.Lines(string(src))), err
	}
	var lines []markdown.Line
	number, counted := 1, 0
	for _, s := range syntax.Comments(name, src) {
		number, counted = number+bytes.Count(src[counted:s.Start], []byte("\n")), s.Start
		lines = append(lines, markdown.Line{Text: string(src[s.Start:s.End]), Start: s.Start, Number: number})
	}
	return lines, nil
}

// MayMark reports whether a file is of a kind that can hold markers.
func MayMark(name string) bool { return syntax.Known(name) || tree.IsProse(name) }

var marker = regexp.MustCompile(`^(?:\s|[-*>]|<!--)*(DOCS|IMPL):[\s*\x60]*([\w./@+-]*(?:/[\w.@+-]*[\w/]|\.[A-Za-z]\w*))(?:[\s\x60#:,]|\.?$)`)

// Markers lists a source file's DOCS markers, or a document's IMPL markers.
func Markers(ctx context.Context, t *tree.Tree, name string) ([]markdown.Link, error) {
	if ok, err := marked(ctx, t, name); !ok {
		return nil, err
	}
	lines, err := spoken(ctx, t, name)
	var links []markdown.Link
	for _, l := range lines {
		m := marker.FindStringSubmatchIndex(l.Text)
		// A chain's documents keep their header in a fence. Anywhere else a fence holds an example.
		if m == nil || l.Fenced && Kind(name) == "" {
			continue
		}
		word, dest := l.Text[m[2]:m[3]], l.Text[m[4]:m[5]]
		if (word == "IMPL") == tree.IsProse(name) && !strings.Contains(dest, "...") && !strings.Contains(dest, "path/to/") {
			span := markdown.Span{Start: l.Start + m[4], End: l.Start + m[5]}
			links = append(links, markdown.Link{Dest: dest, Span: span, Line: l.Number, At: span.Start, Text: word})
		}
	}
	return links, err
}
