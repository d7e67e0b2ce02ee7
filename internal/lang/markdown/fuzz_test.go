package markdown_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/dojo/dojo/internal/lang/markdown"
)

// A fix overwrites a link's span, so that must be where its destination is written.
func FuzzLinks(f *testing.F) {
	f.Add([]byte("---\ntitle: A\n---\n# T {#t}\n\n[a](<b c.md#d> 'e') ![f][g] <https://h/i> (https://j/k_l).\n\n[g]: m\\.png\n"))
	f.Add([]byte("<h2 id=a>B</h2>\n<a href='c&amp;d'><img srcset=\"e 1x, f 2x\"></a>\n\n!!! note\r\n    [g]({{< ref \"h\" >}}) `i`\n\n| [j](k) |\n|---|\n"))
	f.Fuzz(func(t *testing.T, src []byte) {
		for _, dialect := range []markdown.Dialect{markdown.CommonMark, markdown.Templated, markdown.Python, markdown.MDX} {
			doc := markdown.Parse(src, dialect)
			for _, l := range doc.Links {
				written := src[l.Start:l.End]
				if !bytes.ContainsAny(written, "\\&\x00") && string(bytes.TrimSpace(written)) != string(bytes.TrimSpace([]byte(l.Dest))) {
					t.Errorf("dialect %d: the link to %q is written as %q", dialect, l.Dest, written)
				}
				if want := 1 + bytes.Count(src[:l.Start], []byte("\n")); l.Line != want {
					t.Errorf("dialect %d: the link to %q is on line %d, not %d", dialect, l.Dest, want, l.Line)
				}
			}
			spans := slices.Clone(doc.Code)
			for i, h := range doc.Headings {
				spans = append(spans, h.Span, markdown.Span{End: len(doc.Section(src, i, true))})
			}
			for _, b := range doc.Blocks {
				spans = append(append(spans, b.Span), b.Prose...)
			}
			for _, s := range spans {
				if s.Start < 0 || s.Start > s.End || s.End > len(src) {
					t.Errorf("dialect %d: %v is no span of %d bytes", dialect, s, len(src))
				}
			}
		}
	})
}

func TestBareURLsEndBeforeTheirSentenceDoes(t *testing.T) {
	src := "See https://a.org/b_(c), (http://a.org/d_e_f). **https://a.org/g**\nxhttps://a.org/no [https://a.org/text](h) `https://a.org/code`"
	var got []string
	for _, l := range markdown.Parse([]byte(src), markdown.CommonMark).Links {
		got = append(got, l.Dest)
	}
	if want := []string{"https://a.org/b_(c)", "http://a.org/d_e_f", "https://a.org/g", "h"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
