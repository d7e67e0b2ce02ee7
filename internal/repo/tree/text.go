package tree

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/plaintext"
)

// A refusal says why a content is not parsed, as the end of a sentence.
type refusal string

func (r refusal) Error() string { return string(r) }

const (
	errBinary   refusal = "it is binary"
	errUTF16    refusal = "it is UTF-16: save it as UTF-8 to have it checked"
	errMinified refusal = "its lines are so long that it looks minified"
	errNested   refusal = "it is nested too deeply"
	errChanged  refusal = "it changed while it was being checked"
)

// texts holds the files that were read last, since many rules ask for each.
type texts struct {
	mu    sync.Mutex
	byID  map[string][]byte
	bytes int
}

func (c *texts) get(id string) ([]byte, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	content, ok := c.byID[id]
	return content, ok
}

func (c *texts) put(id string, content []byte) {
	const budget = 32 << 20
	c.mu.Lock()
	defer c.mu.Unlock()
	c.bytes += len(content)
	if c.byID == nil || c.bytes > budget {
		c.byID, c.bytes = map[string][]byte{}, len(content)
	}
	c.byID[id] = content
}

// text returns the content of a file, which has the given id, if it is fit to
// parse. A refusal is a fact like any other, so that an image is read only once.
func (t *Tree) text(ctx context.Context, name, id string) ([]byte, error) {
	why, err := keep(t.source, "refusal", id, func() (refusal, error) {
		content, err := t.shared(ctx, name, id)
		if errors.Is(err, git.ErrTooLarge) {
			return refusal(errors.Unwrap(err).Error()), nil
		}
		return unfit(content), err
	})
	if err != nil {
		return nil, err
	} else if why != "" {
		return nil, &UnreadableError{name, why}
	}
	return t.shared(ctx, name, id)
}

// shared is [Tree.Read] for callers that leave the content as it is.
func (t *Tree) shared(ctx context.Context, name, id string) ([]byte, error) {
	if content, ok := t.source.texts.get(id); ok {
		return content, nil
	}
	content, err := t.Read(ctx, name)
	if err != nil {
		return nil, err
	}
	if f, _ := t.Lookup(name); f.Object == "" && git.BlobID(content, id) != id {
		return nil, &UnreadableError{name, errChanged}
	}
	content = slices.Clip(content)
	t.source.texts.put(id, content)
	return content, nil
}

// unfit says why content is nothing that a person wrote, or returns "".
// Parsers take quadratic time or worse on some such files.
func unfit(content []byte) refusal {
	const (
		sniffed  = 8000 // as by git
		small    = 16 << 10
		meanLine = 2000
	)
	switch {
	case plaintext.IsUTF16(content):
		return errUTF16
	case bytes.IndexByte(content[:min(len(content), sniffed)], 0) >= 0:
		return errBinary
	case tooDeep(content):
		return errNested
	case len(content) > small && len(content) > meanLine*(1+bytes.Count(content, []byte("\n"))):
		return errMinified
	}
	return ""
}

// tooDeep reports whether brackets, or the indents and markers that start a line, pile up beyond reason.
func tooDeep(content []byte) bool {
	const deepest, widest = 1000, 400
	depth := 0
	// Counting a piece at a time is ten times as fast as following each bracket.
	for piece := range slices.Chunk(content, deepest/2) {
		for _, pair := range [][]byte{[]byte("()"), []byte("[]"), []byte("{}")} {
			depth += bytes.Count(piece, pair[:1]) - bytes.Count(piece, pair[1:])
		}
		depth = max(depth, 0)
		if depth > deepest {
			return true
		}
	}
	for line := range bytes.Lines(content) {
		if len(line) > widest {
			// A rule under a heading is as long, and all dashes.
			lead := line[:len(line)-len(bytes.TrimLeft(line, " \t>-+*"))]
			if len(lead)-bytes.Count(lead, []byte("-")) > widest {
				return true
			}
		}
	}
	return false
}
