package site

import (
	"bytes"
	"strings"

	"github.com/dojo/dojo/internal/lang/markdown"
)

// A callTag opens or closes a call of a component or a shortcode.
type callTag struct {
	markdown.Span
	name   string
	closes bool
}

// closers returns, for each tag that opens a call, the tag that closes it, or nil.
func closers(tags []callTag) []*callTag {
	closer := make([]*callTag, len(tags))
	open := map[string][]int{}
	for i, tag := range tags {
		switch same := open[tag.name]; {
		case !tag.closes:
			open[tag.name] = append(same, i)
		case len(same) > 0:
			closer[same[len(same)-1]] = &tags[i]
			open[tag.name] = same[:len(same)-1]
		}
	}
	return closer
}

// markItems sets HasBody on each call that is an item of a list with a like name, as a card is of cards.
// The parts are in order, and names holds the name of each.
func markItems(parts []Part, names []string) {
	const stemLength = 4
	list := -1 // the outermost call that is still open
	for i, part := range parts {
		switch {
		case list < 0 || part.Call.Start >= parts[list].Call.End:
			list = i
		case len(names[i]) >= stemLength && strings.HasPrefix(names[list], names[i][:stemLength]):
			parts[i].HasBody = true
		}
	}
}

// callOf describes the call that a tag opens. Its closer is nil if it has none.
func callOf(text []byte, opener callTag, closer *callTag) Part {
	if closer == nil {
		return Part{Call: opener.Span}
	}
	body := bytes.TrimSpace(text[opener.End:closer.Start])
	return Part{Call: markdown.Span{Start: opener.Start, End: closer.End}, HasBody: len(body) > 0}
}
