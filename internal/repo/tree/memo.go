package tree

import "sync"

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
	stored, ok := m.cells.Load(memoKey[T]{name})
	if !ok {
		stored, _ = m.cells.LoadOrStore(memoKey[T]{name}, &cell[T]{})
	}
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
