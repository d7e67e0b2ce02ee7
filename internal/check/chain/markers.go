package chain

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// marks says which markers a file may have. Few have any, and only they are parsed.
type marks struct{ Path, Question bool }

func marksOf(ctx context.Context, t *tree.Tree, name string) (marks, error) {
	m, err := tree.Derive(ctx, t, name, "marks", func(src []byte) (marks, error) {
		has := func(word string) bool { return bytes.Contains(src, []byte(word)) }
		return marks{has("DOCS:") || has("IMPL:"), has("@mind:")}, nil
	})
	if tree.Unreadable(err) {
		return marks{}, nil
	}
	return m, err
}

// proseLines returns the lines of a document, or of a source file's comments without their markers.
func proseLines(name string, src []byte) []markdown.Line {
	if tree.IsProse(name) {
		return slices.Collect(markdown.Lines(string(src)))
	}
	var lines []markdown.Line
	number, counted := 1, 0
	for _, s := range syntax.Comments(name, src) {
		number, counted = number+bytes.Count(src[counted:s.Start], []byte("\n")), s.Start
		lines = append(lines, markdown.Line{Text: string(src[s.Start:s.End]), Start: s.Start, Number: number})
	}
	return lines
}

// MayMark reports whether a file is of a kind that can hold markers.
func MayMark(name string) bool { return syntax.Known(name) || tree.IsProse(name) }

var marker = lazy.New(`^(?:\s|[-*>]|<!--)*(DOCS|IMPL):[\s*\x60]*([\w./@+-]*(?:/[\w.@+-]*[\w/]|\.[A-Za-z]\w*))(?:[\s\x60#:,]|\.?$)`)

// Markers lists a source file's DOCS markers, or a document's IMPL markers.
func Markers(ctx context.Context, t *tree.Tree, name string) ([]markdown.Link, error) {
	if m, err := marksOf(ctx, t, name); !m.Path {
		return nil, err
	}
	return tree.Derive(ctx, t, name, "markers "+name, func(src []byte) ([]markdown.Link, error) { return markers(name, src), nil })
}

func markers(name string, src []byte) []markdown.Link {
	var links []markdown.Link
	for _, l := range proseLines(name, src) {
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
	return links
}
