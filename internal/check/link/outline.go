package link

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check/site"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// outlines maps the key of each anchor to the changes before which the document may
// have had it. It rules out most versions, at a fraction of the cost of parsing them.
func (t tracer) outlines(ctx context.Context, changes []tree.Event) (map[string][]*tree.Event, error) {
	suspects := map[string][]*tree.Event{}
	keysOf := map[string][]string{} // versions share nearly all their lines
	for i := range changes {
		src, err := t.tree.Version(ctx, changes[i].Old)
		if err != nil {
			return nil, err
		}
		var previous []byte
		for line := range bytes.Lines(src) {
			line = bytes.TrimSpace(line)
			title := line
			if underlines := len(line) > 0 && len(bytes.Trim(line, "=-")) == 0; underlines {
				title = previous
			} else if !mayAnchor(line) {
				title = nil
			}
			previous = line
			if len(title) == 0 {
				continue
			}
			keys, known := keysOf[string(title)]
			if !known {
				keys = outlineKeys(string(title))
				keysOf[string(title)] = keys
			}
			for _, key := range keys {
				suspects[key] = append(suspects[key], &changes[i])
			}
		}
	}
	return suspects, nil
}

func mayAnchor(line []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(line, "> -*"), []byte("#")) || bytes.HasPrefix(line, []byte("<h")) ||
		bytes.Contains(line, []byte("id=")) || bytes.Contains(line, []byte("name=")) || bytes.HasPrefix(line, []byte("{"))
}

var (
	// unshown matches what a heading's line has besides its text, and unslugged what only some renderers leave out of its id.
	unshown   = lazy.New(`!\[[^\]]*\]\([^)]*\)|\]\([^)]*\)|\]\[[^\]]*\]|&\w+;|\{[^{}]*\}\s*$`)
	tags      = lazy.New(`</?[a-zA-Z][^>]*>`)
	unslugged = lazy.New(`:[a-z][a-z0-9_+-]*:|[^\x00-\x7f]`)
	writtenID = lazy.New(`(?:\b(?:id|name)=["']?|[{:\s]#)([^"'\s>{}]+)`)
)

// outlineKeys returns the keys of all the anchors that a line may make.
func outlineKeys(line string) []string {
	text := unshown.ReplaceAllString(line, "")
	untagged := tags.ReplaceAllString(text, "")
	keys := []string{outlineKey(line), outlineKey(text), outlineKey(untagged), outlineKey(unslugged.ReplaceAllString(untagged, ""))}
	// Most renderers drop the dots of a version number, which joins its digits.
	keys = append(keys, outlineKey(strings.ReplaceAll(untagged, ".", "")))
	for _, m := range writtenID.FindAllStringSubmatch(line, -1) {
		keys = append(keys, outlineKey(m[1]))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// outlineKey reduces a title or an id to its letters and digits. It drops a last
// single digit from both, since that may only count the repeats of a heading.
func outlineKey(text string) string {
	key := site.Fold(text)
	for {
		rest := strings.TrimRight(key, "0123456789")
		if len(key)-len(rest) != 1 {
			return strings.ReplaceAll(key, "-", "")
		}
		key = strings.TrimSuffix(rest, "-")
	}
}
