package check

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/repo/tree"
)

const unpaired = -1

// A pairing says which findings before a change are the same as which after it.
type pairing struct {
	// later has, for each finding before, its index among those after. earlier is the reverse.
	later, earlier []int
}

// A likeness is one way in which two findings can be the same.
type likeness struct {
	// key is equal for two that are, and "" for one that this does not apply to.
	key func(Finding) string
	// sameLine means that their lines must also have the same text.
	sameLine bool
}

// pair matches the findings on the two sides of a change, by the closest likeness first.
func (c Change) pair(ctx context.Context, before, after []Finding) (pairing, error) {
	kind := func(f Finding) string { return f.Fingerprint(0) }
	growth := map[string]int{}
	for _, f := range before {
		growth[kind(c.moved(f))]--
	}
	for _, f := range after {
		growth[kind(f)]++
	}
	// The text of a line tells alike findings apart. It is read only where their number has changed.
	changedKind := func(f Finding) string {
		if growth[kind(f)] == 0 {
			return ""
		}
		return kind(f)
	}
	// A type checker's message names types, and so can change with code elsewhere.
	class := func(f Finding) string {
		if f.Class == "" {
			return ""
		}
		return f.Rule + "\x00" + f.Path + "\x00" + f.Class
	}

	p := pairing{later: slices.Repeat([]int{unpaired}, len(before)), earlier: slices.Repeat([]int{unpaired}, len(after))}
	for _, like := range []likeness{{changedKind, true}, {kind, false}, {class, true}} {
		if err := c.pairBy(ctx, like, p, before, after); err != nil {
			return pairing{}, err
		}
	}
	return p, nil
}

// pairBy matches, in their order, the findings that have no partner yet and share a likeness.
func (c Change) pairBy(ctx context.Context, like likeness, p pairing, before, after []Finding) error {
	keyIn := func(t *tree.Tree, f Finding, key string) (string, error) {
		if key == "" || !like.sameLine {
			return key, nil
		}
		line, err := lineOf(ctx, t, f)
		return key + "\x00" + line, err
	}
	waiting := map[string][]int{}
	for i, f := range before {
		if p.later[i] != unpaired {
			continue
		}
		key, err := keyIn(c.Base, f, like.key(c.moved(f)))
		if err != nil {
			return err
		}
		waiting[key] = append(waiting[key], i)
	}
	for j, f := range after {
		if p.earlier[j] != unpaired {
			continue
		}
		key, err := keyIn(c.Head, f, like.key(f))
		if err != nil {
			return err
		}
		if partners := waiting[key]; key != "" && len(partners) > 0 {
			p.later[partners[0]], p.earlier[j] = j, partners[0]
			waiting[key] = partners[1:]
		}
	}
	return nil
}
