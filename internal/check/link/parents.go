package link

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/repo/tree"
)

// parents lists the changes to the documents that gave up to a new one most of its text.
func (t tracer) parents(ctx context.Context, file string) ([]tree.Event, error) {
	events, err := t.history.Lineage(ctx, file)
	if err != nil {
		return nil, err
	}
	var parents []tree.Event
	for _, created := range slices.DeleteFunc(events, func(e tree.Event) bool { return e.Old != "" }) {
		child, err := t.tree.Version(ctx, created.New)
		if err != nil {
			return nil, err
		}
		before, err := t.textsBefore(ctx, created)
		if err != nil {
			return nil, err
		}
		text := pairs(Words(string(child)))
		for _, change := range before.holding(text) {
			copied, err := t.stillHolds(ctx, change, text)
			if err != nil {
				return nil, err
			}
			if !copied {
				parents = append(parents, change)
			}
		}
	}
	return parents, nil
}

// stillHolds reports whether a document has most of a text after a change. The text was then copied, as for a translation, and not cut.
func (t tracer) stillHolds(ctx context.Context, change tree.Event, text []string) (bool, error) {
	if change.New == "" {
		return false, nil
	}
	after, err := t.tree.Version(ctx, change.New)
	return Kept(text, pairs(Words(string(after)))) >= renamedLikeness, err
}

// oldTexts are the documents that one commit changed, as they were before it.
// A commit that moves a folder is asked about each of its pages, so they are indexed once.
type oldTexts struct {
	changes []tree.Event
	byPair  map[string][]holder
}

// A holder is the index of a change whose document had a pair of words, and how often it did.
type holder struct{ change, times int32 }

func (t tracer) textsBefore(ctx context.Context, event tree.Event) (oldTexts, error) {
	return tree.Once(t.tree, "texts before "+event.Commit, func() (oldTexts, error) {
		all := oldTexts{byPair: map[string][]holder{}}
		for _, e := range t.history.Alongside(event) {
			if !tree.IsMarkdown(e.Path) || e.Old == "" {
				continue
			}
			old, err := t.tree.Version(ctx, e.Old)
			if err != nil {
				return oldTexts{}, err
			}
			change := int32(len(all.changes))
			all.changes = append(all.changes, e)
			for _, pair := range pairs(Words(string(old))) {
				if have := all.byPair[pair]; len(have) > 0 && have[len(have)-1].change == change {
					have[len(have)-1].times++
				} else {
					all.byPair[pair] = append(have, holder{change, 1})
				}
			}
		}
		return all, nil
	})
}

// holding lists the changes whose documents had most of a text.
func (all oldTexts) holding(text []string) (changes []tree.Event) {
	wanted := map[string]int32{}
	for _, pair := range text {
		wanted[pair]++
	}
	kept := make([]int32, len(all.changes))
	for pair, times := range wanted {
		for _, h := range all.byPair[pair] {
			kept[h.change] += min(times, h.times)
		}
	}
	for i, n := range kept {
		if n > 0 && float64(n)/float64(len(text)) >= renamedLikeness {
			changes = append(changes, all.changes[i])
		}
	}
	return changes
}
