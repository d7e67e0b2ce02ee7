package tree

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/dojo/dojo/internal/git"
)

// Why a file is not parsed. Each reads as the end of a sentence.
var (
	errBinary   = errors.New("it is binary")
	errMinified = errors.New("its lines are so long that it looks minified")
	errNested   = errors.New("it is nested too deeply")
	errChanged  = errors.New("it changed while it was being checked")
)

// texts holds the files that were read last, since many rules ask for each.
type texts struct {
	mu    sync.Mutex
	byID  map[string]vetted
	bytes int
}

type vetted struct {
	content []byte
	refusal error
}

func (c *texts) get(id string) (vetted, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t, ok := c.byID[id]
	return t, ok
}

func (c *texts) put(id string, t vetted) {
	const budget = 32 << 20
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bytes += len(t.content); c.byID == nil || c.bytes > budget {
		c.byID, c.bytes = map[string]vetted{}, len(t.content)
	}
	c.byID[id] = t
}

// text returns the content of a file, which has the given id, if it is fit to parse.
func (t *Tree) text(ctx context.Context, name, id string) ([]byte, error) {
	found, ok := t.source.texts.get(id)
	if !ok {
		content, err := t.Read(ctx, name)
		if err != nil {
			return nil, err
		}
		if f, _ := t.Lookup(name); f.Object == "" && git.BlobID(content, id) != id {
			return nil, &UnreadableError{name, errChanged}
		}
		if found.refusal = unfit(content); found.refusal == nil {
			found.content = slices.Clip(content)
		}
		t.source.texts.put(id, found)
	}
	if found.refusal != nil {
		return nil, &UnreadableError{name, found.refusal}
	}
	return found.content, nil
}

// unfit says why content is nothing that a person wrote, or returns nil.
// Parsers take quadratic time or worse on some such files.
func unfit(content []byte) error {
	const (
		sniffed  = 8000 // as by git
		small    = 16 << 10
		meanLine = 2000
	)
	switch {
	case bytes.IndexByte(content[:min(len(content), sniffed)], 0) >= 0:
		return errBinary
	case tooDeep(content):
		return errNested
	case len(content) > small && len(content) > meanLine*(1+bytes.Count(content, []byte("\n"))):
		return errMinified
	}
	return nil
}

// tooDeep reports whether brackets, or the indents and markers that start a line, pile up beyond reason.
func tooDeep(content []byte) bool {
	const deepest = 1000
	depth := 0
	for line := range bytes.Lines(content) {
		if len(line) > deepest {
			// A rule under a heading or a table is as long, and has no spaces or quotes.
			lead := line[:len(line)-len(bytes.TrimLeft(line, " \t>-+*"))]
			if len(lead)-bytes.Count(lead, []byte("-")) > deepest {
				return true
			}
		}
		for _, c := range line {
			switch c {
			case '(', '[', '{':
				if depth++; depth > deepest {
					return true
				}
			case ')', ']', '}':
				depth = max(depth-1, 0)
			}
		}
	}
	return false
}
