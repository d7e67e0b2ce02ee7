package link

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
)

// A tracer follows a section through history.
type tracer struct {
	view
	history *tree.History
}

// A lostAnchor is an id that a file no longer has. The file may be gone too.
type lostAnchor struct {
	file, id string
	// inherited is true if the link may have been written for a page that the file was cut from.
	// One that names the file was not, since there was no such file then.
	inherited bool
}

// trace follows a lost anchor through each commit that renamed or moved its section.
func (t tracer) trace(ctx context.Context, lost lostAnchor) (place, error) {
	var proofs []string
	for order := 0; ; {
		s, err := t.succession(ctx, lost)
		if err != nil || s.File == "" || s.Loss.Order <= order {
			return place{}, err
		}
		lost, order = lostAnchor{s.File, s.Anchor, true}, s.Loss.Order
		proofs = append(proofs, fmt.Sprintf("heading %s in %s", s.Proof, git.Short(s.Loss.Commit)))
		if !t.tree.Has(lost.file) {
			move, err := t.history.Successor(ctx, lost.file)
			if err != nil {
				return place{}, err
			}
			if move.To == "" {
				continue // it may have been split up
			}
			lost.file = move.To
		}
		page, err := t.present(ctx, lost.file)
		if tree.Unreadable(err) {
			return place{}, nil
		}
		if err != nil || page.has(lost.id) {
			return place{lost.file, lost.id, strings.Join(proofs, ", ")}, err
		}
	}
}

// A succession is the change in which an anchor was lost, and the heading that took over its text, if any.
type succession struct {
	Loss                tree.Event
	File, Anchor, Proof string
}

func (t tracer) succession(ctx context.Context, lost lostAnchor) (succession, error) {
	empty, err := t.past(ctx, lost.file, "")
	if err != nil {
		return succession{}, err
	}
	key := fmt.Sprintf("succession %s %q %q %t", empty.Renderer, lost.file, lost.id, lost.inherited)
	return tree.Recall(t.tree, key, func() (succession, error) {
		loss, fromParent, err := t.lastLoss(ctx, lost)
		if err != nil || loss.Order == 0 {
			return succession{}, err
		}
		to, err := t.heir(ctx, lost.file, loss, lost.id)
		if fromParent && !lost.inherited && to.file != lost.file {
			return succession{}, err // the link's author chose this file, and the parent's section went to another
		}
		return succession{loss, to.file, to.anchor, to.proof}, err
	})
}

// lastLoss finds the change that took an anchor from its page or, failing that, from a page that it was cut from.
func (t tracer) lastLoss(ctx context.Context, lost lostAnchor) (loss tree.Event, fromParent bool, err error) {
	loss, err = t.loss(ctx, lost, "own", t.changes)
	if err != nil || loss.Order != 0 {
		return loss, false, err
	}
	loss, err = t.loss(ctx, lost, "parents", t.parents)
	return loss, true, err
}

// A changeLister lists changes that bear on a file, newest first.
type changeLister func(ctx context.Context, file string) ([]tree.Event, error)

// loss finds the last of some changes before which a page had an anchor. Name tells the lister apart from others.
func (t tracer) loss(ctx context.Context, lost lostAnchor, name string, list changeLister) (tree.Event, error) {
	suspects, err := tree.Once(t.tree, "outlines "+name+" "+lost.file, func() (map[string][]*tree.Event, error) {
		changes, err := list(ctx, lost.file)
		if err != nil {
			return nil, err
		}
		return t.outlines(ctx, changes)
	})
	if err != nil {
		return tree.Event{}, err
	}
	for _, e := range suspects[outlineKey(lost.id)] {
		if old, err := t.past(ctx, lost.file, e.Old); err != nil || old.has(lost.id) {
			return *e, err
		}
	}
	return tree.Event{}, nil
}

// changes lists a document's committed changes, newest first, from its removal if it is gone.
func (t tracer) changes(ctx context.Context, file string) ([]tree.Event, error) {
	events, err := t.history.Lineage(ctx, file)
	// A rename is one change, from the last version at the old path.
	for i := 1; i < len(events); i++ {
		events[i-1].Old = cmp.Or(events[i-1].Old, events[i].New)
	}
	if removal, ok := t.history.Removal(file); ok && removal.Commit != "" && removal.Path == file {
		events = slices.Insert(events, 0, removal)
	}
	return events, err
}

// onceHad reports whether some committed version of a file, or of a page that it was cut from, had an anchor.
func (t tracer) onceHad(ctx context.Context, lost lostAnchor) (bool, error) {
	versions, err := t.history.Lineage(ctx, lost.file)
	if err != nil || len(versions) == 0 {
		return false, err
	}
	if last, err := t.past(ctx, lost.file, versions[0].New); err != nil || last.has(lost.id) {
		return true, err
	}
	loss, _, err := t.lastLoss(ctx, lost)
	return loss.Order != 0, err
}
