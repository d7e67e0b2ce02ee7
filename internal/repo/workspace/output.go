package workspace

import (
	"io"
	"sync"
)

// capped passes on as many bytes as it has room for, and calls full when it is given more or cannot write them.
type capped struct {
	to   io.Writer
	room int
	full func()
	err  error
}

func (c *capped) Write(p []byte) (int, error) {
	c.room -= len(p)
	if c.room >= 0 && c.err == nil {
		_, c.err = c.to.Write(p)
	}
	if c.room < 0 || c.err != nil {
		c.full()
	}
	return len(p), nil
}

// tail keeps the last keptOutput bytes written to it.
type tail struct {
	mu    sync.Mutex
	bytes []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.bytes = append(t.bytes, p...)
	if len(t.bytes) > 2*keptOutput {
		t.bytes = append(t.bytes[:0], t.bytes[len(t.bytes)-keptOutput:]...)
	}
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.bytes[max(0, len(t.bytes)-keptOutput):])
}
