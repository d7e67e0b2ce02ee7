package impllink

import (
	"bytes"
	"context"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dojo/dojo/internal/check/site"
	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// A passage is a paragraph of prose or of a comment. Its text is the file's own
// bytes from start on, with markers, markup and the text of links made blank.
type passage struct {
	start int
	text  string
}

func newPassage(src []byte, spans []markdown.Span) passage {
	start := spans[0].Start
	text := bytes.Repeat([]byte(" "), spans[len(spans)-1].End-start)
	for _, s := range spans {
		copy(text[s.Start-start:], src[s.Start:s.End])
	}
	return passage{start, string(text)}
}

// passages returns what a file says to people, outside code blocks.
func passages(ctx context.Context, t *tree.Tree, name string) ([]passage, error) {
	src, err := t.Read(ctx, name)
	switch {
	case err != nil:
		return nil, err
	case !tree.IsProse(name):
		comments, err := tree.Derive(ctx, t, name, "comments "+name, func(src []byte) ([]syntax.Span, error) {
			return syntax.Comments(name, src), nil
		})
		return paragraphs(src, comments, false), err
	case !tree.IsMarkdown(name):
		var lines []syntax.Span
		at := 0
		for line := range bytes.Lines(src) {
			if len(bytes.TrimSpace(line)) > 0 {
				lines = append(lines, syntax.Span{Start: at, End: at + len(bytes.TrimRight(line, "\r\n"))})
			}
			at += len(line)
		}
		return paragraphs(src, lines, true), nil
	}
	sites, err := site.Of(ctx, t)
	if err != nil {
		return nil, err
	}
	page, err := sites.Page(ctx, name)
	if err != nil {
		return nil, err
	}
	blocks, err := tree.Derive(ctx, t, name, "blocks "+page.Renderer, func(src []byte) ([]markdown.Block, error) {
		whole, err := sites.Parse(ctx, name, src)
		if err != nil {
			return nil, err
		}
		return whole.Blocks, nil
	})
	var out []passage
	for _, block := range blocks {
		if len(block.Prose) > 0 {
			out = append(out, newPassage(src, block.Prose))
		}
	}
	return out, err
}

var (
	fence = lazy.New("^\\s*(?:```|~~~)")
	// listing matches the delimiter of an AsciiDoc block, which unlike an underline follows no title.
	listing = lazy.New(`^(?:----|\.\.\.\.)$`)
)

// paragraphs joins adjacent lines, leaving out fenced ones and, in plain text, indented ones.
func paragraphs(src []byte, lines []syntax.Span, plain bool) []passage {
	var out []passage
	var open []markdown.Span
	fenced := false
	for i, line := range lines {
		text := src[line.Start:line.End]
		delimiter := fence.Match(text) || plain && listing.Match(text)
		if delimiter {
			fenced = !fenced
		} else if !fenced && (!plain || text[0] > ' ') {
			open = append(open, markdown.Span(line))
		}
		last := i+1 == len(lines)
		if len(open) > 0 && (last || !adjacent(src[line.End:lines[i+1].Start])) {
			out, open = append(out, newPassage(src, open)), nil
		}
	}
	return out
}

// adjacent reports whether only one line break and a comment marker lie between two lines.
func adjacent(gap []byte) bool {
	return bytes.Count(gap, []byte("\n")) == 1 && len(bytes.Trim(gap, " \t\r\n/*#!")) == 0
}

var sentenceEnd = lazy.New(`[.!?]\s|。`)

// sentence returns the bounds of the sentence at an offset in the passage's text.
func (p passage) sentence(at int) (start, end int) {
	for _, stop := range sentenceEnd.FindAllStringIndex(p.text, -1) {
		switch before := strings.ToLower(p.text[:stop[0]]); {
		case strings.HasSuffix(before, "e.g"), strings.HasSuffix(before, "i.e"), strings.HasSuffix(before, " cf"):
		case stop[0] >= at:
			return start, stop[1]
		default:
			start = stop[1]
		}
	}
	return start, len(p.text)
}

// paths yields each word of text that could be a path in the repository, with its offset.
func paths(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for end := 0; ; {
			slash := strings.IndexByte(text[end:], '/')
			if slash < 0 {
				return
			}
			start := end + slash
			for start > 0 && inPath(text[start-1]) {
				start--
			}
			for end += slash; end < len(text) && inPath(text[end]); {
				end++
			}
			// What touches these is part of a URL, a pattern, or a path from somewhere else.
			follows := start > 0 && strings.IndexByte(`:$}>*~\%=`, text[start-1]) >= 0
			precedes := end < len(text) && strings.IndexByte(`*{<$[\`, text[end]) >= 0
			if follows || precedes {
				continue
			}
			word := strings.TrimLeftFunc(text[start:end], func(r rune) bool { return r == '@' || isPunctuation(r) })
			at := end - len(word)
			word = strings.TrimRightFunc(word, func(r rune) bool { return r == '.' || isPunctuation(r) })
			hasFolder := strings.Contains(strings.Trim(strings.TrimPrefix(word, "./"), "/"), "/")
			if hasFolder && !strings.Contains(word, "//") && !yield(at, word) {
				return
			}
		}
	}
}

func inPath(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '-' <= c && c <= '9' || c == '_' || c == '@' || c == '+' || c >= utf8.RuneSelf
}

func isPunctuation(r rune) bool {
	return r >= utf8.RuneSelf && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
}

func endsPath(r rune) bool { return r < utf8.RuneSelf && !inPath(byte(r)) || isPunctuation(r) }
