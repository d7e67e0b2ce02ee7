package tree

import (
	"context"
	"sync"
)

// A memo holds values that are costly to compute. Failures are not kept, since
// one caller's cancelled context must not fail the next.
type memo struct{ cells sync.Map }

type cell[T any] struct {
	mu    sync.Mutex
	done  bool
	value T
}

// memoKey includes the value's type, so that two callers cannot collide.
type memoKey[T any] struct{ name string }

func remember[T any](m *memo, name string, compute func() (T, error)) (T, error) {
	stored, _ := m.cells.LoadOrStore(memoKey[T]{name}, &cell[T]{})
	c := stored.(*cell[T])
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.done {
		value, err := compute()
		if err != nil {
			return value, err
		}
		c.value, c.done = value, true
	}
	return c.value, nil
}

// Once computes a fact about the whole tree at most once. Callers share the
// value and must not change it.
func Once[T any](t *Tree, name string, compute func() (T, error)) (T, error) {
	return remember(&t.memo, name, compute)
}

// Derive computes a fact from a file's content, at most once for all the trees
// that hold the same content. The name must cover every other input of compute.
func Derive[T any](ctx context.Context, t *Tree, path, name string, compute func(content []byte) (T, error)) (T, error) {
	read := func() (T, error) {
		content, err := t.Read(ctx, path)
		if err != nil {
			var zero T
			return zero, err
		}
		return compute(content)
	}
	if f, _ := t.Lookup(path); f.Object != "" {
		return remember(&t.source.memo, name+"\x00"+f.Object, read)
	}
	return remember(&t.memo, name+"\x00"+path, read)
}
