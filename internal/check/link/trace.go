package link

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check/site"
	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// How much of its text a section must keep to count as the same section, under
// another heading and under the same one.
const (
	renamedLikeness = 0.6
	movedLikeness   = 0.3
)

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
		src, err := t.tree.Version(ctx, blob)
		if err != nil {
			return version{}, err
		}
		page, err := t.sites.Parse(ctx, as, src)
		return version{page, src}, err
	})
}

var (
	repeat = lazy.New(`[-_]\d+$`)
	markup = lazy.New(`\]\([^)]*\)|</?[a-z]+>`)
)

// outline folds together the lines of a blob that may be headings, which shows
// far more cheaply than a parse that a version lacks one.
func (t tracer) outline(ctx context.Context, blob string) (string, error) {
	return tree.Once(t.tree, "outline "+blob, func() (string, error) {
		src, err := t.tree.Version(ctx, blob)
		var outline strings.Builder
		var previous []byte
		for line := range bytes.Lines(src) {
			if line = bytes.TrimSpace(line); bytes.HasPrefix(line, []byte("#")) {
				outline.WriteString(site.Fold(string(line)) + " " + site.Fold(string(markup.ReplaceAll(line, nil))) + " ")
			} else if len(line) > 0 && len(bytes.Trim(line, "=-")) == 0 {
				outline.WriteString(site.Fold(string(previous)) + " ")
			}
			previous = line
		}
		return strings.ReplaceAll(outline.String(), "-", ""), err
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
		s, err := t.succession(ctx, file, id)
		if err != nil || s.File == "" || s.Loss.Order <= order {
			return place{}, err
		}
		order = s.Loss.Order
		proofs = append(proofs, fmt.Sprintf("heading %s in %s", s.Proof, git.Short(s.Loss.Commit)))
		if file, id = s.File, s.Anchor; !t.tree.Has(file) {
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

// A succession is the change in which a heading was lost, and the one that took over its text, if any.
type succession struct {
	Loss                tree.Event
	File, Anchor, Proof string
}

func (t tracer) succession(ctx context.Context, file, id string) (succession, error) {
	page, err := t.sites.Page(ctx, file)
	if err != nil {
		return succession{}, err
	}
	return tree.Recall(t.tree, fmt.Sprintf("succession %s %q %q", page.Renderer, file, id), func() (succession, error) {
		loss, err := t.loss(ctx, file, id)
		if err != nil || loss.Order == 0 {
			return succession{}, err
		}
		to, err := t.heir(ctx, file, loss, id)
		return succession{loss, to.file, to.anchor, to.proof}, err
	})
}

// loss finds the change in which a file, or the page that it was cut from, last had a heading.
func (t tracer) loss(ctx context.Context, file, id string) (tree.Event, error) {
	// A page with more versions than this has been rewritten past recognition.
	const patience = 300
	events, err := t.history.Lineage(ctx, file)
	if err != nil {
		return tree.Event{}, err
	}
	needle := strings.ReplaceAll(site.Fold(repeat.ReplaceAllString(id, "")), "-", "")
	for _, e := range events[:min(len(events), patience)] {
		candidates := []tree.Event{e}
		if e.Old == "" {
			candidates, err = tree.Once(t.tree, "parents "+e.Commit+" "+file, func() ([]tree.Event, error) { return t.parents(ctx, file, e) })
			if err != nil {
				return tree.Event{}, err
			}
		}
		for _, c := range candidates {
			if outline, err := t.outline(ctx, c.Old); err != nil {
				return tree.Event{}, err
			} else if !strings.Contains(outline, needle) {
				continue
			}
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
		old, err := t.tree.Version(ctx, e.Old)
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
			sameTitle := site.Fold(h.Title) == title
			if sameTitle {
				enough = movedLikeness
			}
			if sameTitle && e.Path != loss.Path {
				to.proof = "moved"
			}
			// A second heading of a name that the page already had is more often a slip than a rename.
			repeats := !sameTitle && slices.ContainsFunc(before.Headings, func(o markdown.Heading) bool { return strings.EqualFold(o.Title, h.Title) })
			if !before.Has(to.anchor) && !repeats && len(text) > 0 && Likeness(text, pairs(after.text(i))) >= enough {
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
