package markdown

import (
	"bytes"
	"strings"

	"golang.org/x/net/html"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// htmlState is what is open in a block, whose tags the parser hands over one by one.
type htmlState struct {
	anchor  int  // 1 + the index in Links of the open <a>
	heading int  // 1 + the index in Headings of the open <h1> to <h6>
	literal bool // inside <pre>, <script> or <style>
}

func (w *walker) readHTML(span Span) {
	z := html.NewTokenizer(bytes.NewReader(w.masked[span.Start:span.End]))
	for at := span.Start; ; {
		kind := z.Next()
		raw := Span{at, at + len(z.Raw())}
		at = raw.End
		switch kind {
		case html.ErrorToken:
			return
		case html.TextToken:
			if w.html.heading > 0 {
				h := &w.Headings[w.html.heading-1]
				h.Text += strings.ReplaceAll(z.Token().Data, "\n", " ")
				h.Title, h.End = h.Text, raw.End
			}
			if !w.html.literal {
				w.prose(raw)
			}
		case html.StartTagToken, html.SelfClosingTagToken, html.EndTagToken:
			w.tag(z.Token(), raw)
		case html.CommentToken, html.DoctypeToken:
		}
	}
}

func (w *walker) tag(tag html.Token, raw Span) {
	opens := tag.Type == html.StartTagToken
	switch tag.Data {
	case "pre", "script", "style":
		w.html.literal = opens
	case "a":
		w.html.anchor = 0
	case "img":
		if w.html.anchor > 0 {
			w.Links[w.html.anchor-1].Text += "image"
		}
	case "h1", "h2", "h3", "h4", "h5", "h6":
		w.html.heading = 0
		if opens {
			w.Headings = append(w.Headings, Heading{Span: raw, Level: int(tag.Data[1] - '0')})
			w.html.heading = len(w.Headings)
		}
	}
	for _, attr := range tag.Attr {
		switch attr.Key {
		case "id", "name":
			w.IDs = append(w.IDs, ID{attr.Val, raw.Start})
		}
	}
	// A component decides for itself what its attributes mean.
	if name := w.src[raw.Start+1]; name < 'a' || name > 'z' {
		return
	}
	switch tag.Data {
	case "a", "img", "source", "video", "audio":
		w.htmlLinks(tag.Data, raw, opens)
	}
}

// attribute finds where a value is written, which the tokenizer does not say.
var attribute = lazy.New(`\s([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))`)
var srcsetURL = lazy.New(`(?:^|,)\s*([^\s,]\S*[^\s,])`)

func (w *walker) htmlLinks(element string, raw Span, opens bool) {
	add := func(start, end int) {
		dest := strings.TrimSpace(html.UnescapeString(string(w.src[start:end])))
		w.Links = append(w.Links, Link{Dest: dest, Span: Span{start, end}, At: raw.Start, Image: element != "a", HTML: true})
	}
	tag := w.masked[raw.Start:raw.End]
	for _, m := range attribute.FindAllSubmatchIndex(tag, -1) {
		start, end := raw.Start+max(m[4], m[6], m[8]), raw.Start+max(m[5], m[7], m[9])
		switch strings.ToLower(string(tag[m[2]:m[3]])) {
		case "href":
			add(start, end)
			if opens && element == "a" {
				w.html.anchor = len(w.Links)
			}
		case "src", "poster":
			add(start, end)
		case "srcset":
			for _, url := range srcsetURL.FindAllSubmatchIndex(w.masked[start:end], -1) {
				add(start+url[2], start+url[3])
			}
		}
	}
}
