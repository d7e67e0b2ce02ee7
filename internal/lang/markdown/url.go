package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
)

// bareURLs reads the web addresses that GitHub turns into links. It starts at their colon, since a
// parser that is tried at every space doubles the time of a parse. Its links so lack their scheme.
type bareURLs struct{}

func (bareURLs) Trigger() []byte { return []byte{':'} }

func (bareURLs) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, at := block.PeekLine()
	if !bytes.HasPrefix(line, []byte("://")) || pc.IsInLinkLabel() || schemeBefore(block.Source(), at.Start) == 0 {
		return nil
	}
	n := urlLength(line)
	if n <= len("://") {
		return nil
	}
	block.Advance(n)
	rest := text.NewSingleLineValueFromIndex(text.NewIndex(at.Start, at.Start+n), text.IdentityDecoder)
	return ast.NewAutoLink(rest, rest)
}

// schemeBefore returns the length of the http or https that starts a word and ends at an offset, or 0.
func schemeBefore(src []byte, end int) int {
	for _, scheme := range []string{"http", "https"} {
		before, ok := bytes.CutSuffix(src[:end], []byte(scheme))
		if ok && (len(before) == 0 || bytes.IndexByte([]byte(" \t\n*_~(|>"), before[len(before)-1]) >= 0) {
			return len(scheme)
		}
	}
	return 0
}

// urlLength finds where an address ends, before the punctuation of the sentence that it is in.
func urlLength(line []byte) int {
	url := line
	endsURL := func(r rune) bool { return r <= ' ' || r > '~' || bytes.ContainsRune([]byte("<>\"`[]|\\"), r) }
	if end := bytes.IndexFunc(line, endsURL); end >= 0 {
		url = line[:end]
	}
	for unopened := bytes.Count(url, []byte(")")) - bytes.Count(url, []byte("(")); ; unopened-- {
		url = bytes.TrimRight(url, "?!.,:;*_~'")
		if unopened <= 0 || !bytes.HasSuffix(url, []byte(")")) {
			return len(url)
		}
		url = url[:len(url)-1]
	}
}
