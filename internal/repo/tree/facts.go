package tree

import (
	"context"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/plaintext"
)

// Derive computes a fact from a file's content, at most once for all the trees
// that hold the same content. The name must cover every other input of compute,
// which must not change the content. Callers share the value.
//
// The fact outlives the process if T is plain data in exported fields, and an
// empty slice or map may then come back nil. A file that is binary, minified or
// deeply nested gives an [UnreadableError].
func Derive[T any](ctx context.Context, t *Tree, path, name string, compute func(content []byte) (T, error)) (T, error) {
	var zero T
	id, err := t.blobID(ctx, path)
	if err != nil {
		return zero, err
	}
	return keep(t.source, name, id, func() (T, error) {
		content, err := t.text(ctx, path, id)
		if err != nil {
			return zero, err
		}
		return compute(content)
	})
}

// DeriveText is [Derive] for a fact about a file's text, as [Tree.ReadText] returns it.
// The two must not share a name.
func DeriveText[T any](
	ctx context.Context, t *Tree, path, name string, compute func(text []byte) (T, error),
) (T, error) {
	return Derive(ctx, t, path, name, func(content []byte) (T, error) { return compute(plaintext.Trim(content)) })
}

// Recall is [Derive] for a fact about the commits up to the tree's own. Neither
// uncommitted changes nor the clock may have a part in it.
func Recall[T any](t *Tree, name string, compute func() (T, error)) (T, error) {
	return keep(t.source, name, t.Commit+t.source.fetched(), compute)
}

// keep computes a fact about a git object at most once. Facts whose names share
// a first word are stored together.
func keep[T any](s *Source, name, object string, compute func() (T, error)) (T, error) {
	table, variant := tableOf[T](s, name)
	f := table.fact(factKey{variant, object})
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.stored && !f.used {
		start := time.Now()
		value, err := compute()
		if err != nil {
			return value, err
		}
		f.Value = value
		table.spent.Add(max(1, int64(time.Since(start))))
	}
	f.used = true
	return f.Value, nil
}

// latest returns the stored fact of a name that was used last, and the object that it is about, or "".
func latest[T any](s *Source, name string) (object string, value T) {
	table, variant := tableOf[T](s, name)
	for i := range table.stored {
		if f := &table.stored[i]; f.Key.Variant == variant {
			return f.Key.Object, f.Value
		}
	}
	return "", value
}

func tableOf[T any](s *Source, name string) (t *table[T], variant string) {
	family, variant, _ := strings.Cut(name, " ")
	t, _ = remember(&s.memo, family, func() (*table[T], error) { return openTable[T](s, family), nil })
	return t, variant
}

type factKey struct{ Variant, Object string }

type fact[T any] struct {
	Key   factKey
	Value T

	mu           sync.Mutex
	stored, used bool
}

// A table holds one family of facts.
type table[T any] struct {
	family string
	stored []fact[T] // the most recently used first
	// spent is the time that went into the facts which are not stored.
	spent atomic.Int64

	mu    sync.Mutex
	byKey map[factKey]*fact[T]
}

func openTable[T any](s *Source, family string) *table[T] {
	t := &table[T]{family: family}
	if s.cache != nil && storable(reflect.TypeFor[T](), map[reflect.Type]bool{}) {
		t.stored = load[[]fact[T]](s.cache, family)
		s.saving.Lock()
		s.savers = append(s.savers, t.save)
		s.saving.Unlock()
	}
	t.byKey = make(map[factKey]*fact[T], len(t.stored))
	for i := range t.stored {
		t.stored[i].stored = true
		t.byKey[t.stored[i].Key] = &t.stored[i]
	}
	return t
}

func (t *table[T]) fact(key factKey) *fact[T] {
	t.mu.Lock()
	defer t.mu.Unlock()
	f := t.byKey[key]
	if f == nil {
		f = &fact[T]{Key: key}
		t.byKey[key] = f
	}
	return f
}

// save writes the table if it has grown. It keeps the facts that were used or
// are about a current file, and a share of the others for the way back to a branch.
func (t *table[T]) save(c *cache, current func() map[string]bool) error {
	// Rewriting a large table for each edit would cost more than the edit's own facts do.
	const large, cheap = 200, 3 * time.Millisecond
	if spent := time.Duration(t.spent.Load()); spent == 0 || len(t.stored) > large && spent < cheap {
		return nil
	}
	var kept, idle []fact[T]
	for _, f := range t.byKey {
		if f.used {
			kept = append(kept, fact[T]{Key: f.Key, Value: f.Value})
		}
	}
	for i := range t.stored {
		switch f := &t.stored[i]; {
		case f.used:
		case current()[f.Key.Object] && len(kept) < 4*len(current()): // one file can gather facts under many names
			kept = append(kept, fact[T]{Key: f.Key, Value: f.Value})
		default:
			idle = append(idle, fact[T]{Key: f.Key, Value: f.Value})
		}
	}
	return store(c, t.family, slices.Concat(kept, idle[:min(len(idle), 8+len(kept)/4)]))
}

// NewCachedSource is [NewSource] with the facts and history that earlier
// processes saved. Anything that can write to the git directory can forge
// those, so no verdict on an agent's work may rest on them.
func NewCachedSource(repo *git.Repo) *Source {
	s := NewSource(repo)
	s.cache = openCache(filepath.Join(repo.Common, "dojo", "cache"))
	return s
}

// Save stores what a cached source has learnt, favouring the files of one tree.
// Nothing else may be using the source.
func (s *Source) Save(t *Tree) error {
	if s.cache == nil {
		return nil
	}
	s.cache.sweep()
	current := sync.OnceValue(func() map[string]bool {
		objects := make(map[string]bool, len(t.files))
		for _, f := range t.files {
			objects[f.Object] = true
		}
		return objects
	})
	var group errgroup.Group
	if s.lastLog != nil {
		group.Go(func() error { return store(s.cache, logName, *s.lastLog) })
	}
	for _, save := range s.savers {
		group.Go(func() error { return save(s.cache, current) })
	}
	return group.Wait()
}
