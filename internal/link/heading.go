package link

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/git"
	"github.com/dojo/dojo/internal/site"
	"github.com/dojo/dojo/internal/tree"
)

// How much of its text a section must keep to count as the same section, under
// another heading and under the same one.
const (
	renamedLikeness = 0.6
	movedLikeness   = 0.3
)

// findAnchor looks for the heading that a dead anchor of a file stood for. History may be nil.
func (v view) findAnchor(ctx context.Context, history *tree.History, file, id string) (place, error) {
	if history != nil {
		if to, err := (tracer{v, history}).trace(ctx, file, id); to.file != "" || err != nil {
			return to, err
		}
	}
	page, err := v.sites.Page(ctx, file)
	if err != nil {
		return place{}, err
	}
	var matches []string
	for i, ids := range page.Slugs {
		if site.Fold(ids[0]) == site.Fold(id) || site.Fold(page.Headings[i].Title) == site.Fold(id) {
			matches = append(matches, ids[0])
		}
	}
	for _, a := range page.Anchors {
		if site.Fold(a.Name) == site.Fold(id) && !slices.Contains(matches, a.Name) {
			matches = append(matches, a.Name)
		}
	}
	if len(matches) != 1 || site.Fold(id) == "" {
		return place{}, nil
	}
	return place{file, matches[0], "the only heading with those words"}, nil
}

// lineage lists the changes to a document, newest first, back through its renames to its creation.
func lineage(ctx context.Context, history *tree.History, name string) ([]tree.Event, error) {
	var events []tree.Event
	for name != "" {
		from := ""
		for _, e := range slices.Backward(history.Events(name)) {
			if e.New == "" || len(events) > 0 && e.Order >= events[len(events)-1].Order {
				continue
			}
			if events = append(events, e); e.Old != "" {
				continue
			}
			var err error
			if from, err = history.Origin(ctx, e); err != nil {
				return nil, err
			}
			break
		}
		name = from
	}
	return events, nil
}

// A tracer follows a section through history by its text.
type tracer struct {
	view
	history *tree.History
}

// A version is a document as it once was. One that cannot be read is empty.
type version struct {
	*site.Page
	src []byte
}

func (t tracer) version(ctx context.Context, as, blob string) (version, error) {
	return tree.Once(t.tree, "version "+as+" "+blob, func() (version, error) {
		src, err := t.history.Blob(ctx, blob)
		if err != nil {
			return version{}, err
		}
		page, err := t.sites.Parse(ctx, as, src)
		return version{page, src}, err
	})
}

// text returns the words of a section, with its subsections only if it has none of its own.
func (v version) text(heading int) []string {
	if own := Words(string(v.Section(v.src, heading, false))); len(own) > 0 {
		return own
	}
	return Words(string(v.Section(v.src, heading, true)))
}

// trace follows a lost heading through each commit that renamed or moved it.
func (t tracer) trace(ctx context.Context, file, id string) (place, error) {
	var proofs []string
	for order := 0; ; {
		loss, err := t.loss(ctx, file, id)
		if err != nil || loss.Order <= order {
			return place{}, err
		}
		order = loss.Order
		to, err := t.heir(ctx, file, loss, id)
		if err != nil || to.file == "" {
			return place{}, err
		}
		proofs = append(proofs, fmt.Sprintf("heading %s in %s", to.proof, git.Short(loss.Commit)))
		if file, id = to.file, to.anchor; !t.tree.Has(file) {
			move, err := t.history.Successor(ctx, file)
			if err != nil || move.To == "" {
				return place{}, err
			}
			file = move.To
		}
		page, err := t.sites.Page(ctx, file)
		if tree.Unreadable(err) {
			return place{}, nil
		} else if err != nil || page.Has(id) {
			return place{file, id, strings.Join(proofs, ", ")}, err
		}
	}
}

// loss finds the change in which a file, or the page that it was cut from, last had a heading.
func (t tracer) loss(ctx context.Context, file, id string) (tree.Event, error) {
	// A page with more versions than this has been rewritten past recognition.
	const patience = 300
	events, err := lineage(ctx, t.history, file)
	if err != nil {
		return tree.Event{}, err
	}
	for _, e := range events[:min(len(events), patience)] {
		candidates := []tree.Event{e}
		if e.Old == "" {
			if candidates, err = t.parents(ctx, file, e); err != nil {
				return tree.Event{}, err
			}
		}
		for _, c := range candidates {
			if old, err := t.version(ctx, file, c.Old); err != nil || old.Heading(id) >= 0 {
				return c, err
			}
		}
	}
	return tree.Event{}, nil
}

// parents lists the changes to the documents that gave a new one most of its text.
func (t tracer) parents(ctx context.Context, file string, created tree.Event) ([]tree.Event, error) {
	child, err := t.version(ctx, file, created.New)
	if err != nil {
		return nil, err
	}
	text := pairs(Words(string(child.src)))
	var parents []tree.Event
	for _, e := range t.history.Alongside(created) {
		if !tree.IsMarkdown(e.Path) {
			continue
		}
		old, err := t.history.Blob(ctx, e.Old)
		if err != nil {
			return nil, err
		}
		if len(text) > 0 && Kept(text, pairs(Words(string(old)))) >= renamedLikeness {
			parents = append(parents, e)
		}
	}
	return parents, nil
}

// heir finds the one heading, new in the commit of a loss, that took over the lost one's text.
func (t tracer) heir(ctx context.Context, file string, loss tree.Event, id string) (place, error) {
	old, err := t.version(ctx, file, loss.Old)
	if err != nil {
		return place{}, err
	}
	lost := old.Heading(id)
	title, text := site.Fold(old.Headings[lost].Title), pairs(old.text(lost))
	var heirs []place
	for _, e := range t.history.Alongside(loss) {
		if e.New == "" {
			continue
		}
		before, err := t.version(ctx, file, e.Old)
		if err != nil {
			return place{}, err
		}
		after, err := t.version(ctx, file, e.New)
		if err != nil {
			return place{}, err
		}
		for i, h := range after.Headings {
			to, enough := place{e.Path, after.Slugs[i][0], "renamed"}, renamedLikeness
			if site.Fold(h.Title) == title {
				enough = movedLikeness
				if e.Path != loss.Path {
					to.proof = "moved"
				}
			}
			if !before.Has(to.anchor) && len(text) > 0 && Likeness(text, pairs(after.text(i))) >= enough {
				heirs = append(heirs, to)
			}
		}
	}
	// Versions and translations of a page often change together, and then its own heading is the one.
	if own := slices.DeleteFunc(slices.Clone(heirs), func(p place) bool { return p.file != loss.Path }); len(own) > 0 {
		heirs = own
	}
	if len(heirs) != 1 {
		return place{}, nil
	}
	return heirs[0], nil
}
