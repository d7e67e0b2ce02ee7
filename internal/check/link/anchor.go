package link

import (
	"context"
	"fmt"
	"slices"

	"github.com/dojo/dojo/internal/check/site"
	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/tree"
)

// planted objects to an anchor that the change added with no section behind it.
func (r repair) planted(ctx context.Context, d dead, target site.Target) (string, error) {
	page, err := r.head.present(ctx, target.File)
	if err != nil {
		return "", err
	}
	old := emptyVersion()
	if r.base.tree.Has(target.File) {
		if old, err = r.base.present(ctx, target.File); err != nil {
			return "", err
		}
	}
	if old.has(target.Anchor) || !page.has(target.Anchor) {
		return "", nil // it was there, or comes from an included file
	}
	i := page.section(target.Anchor)
	_, isHeading := page.headings[site.Canonical(target.Anchor)]
	if byHand := !isHeading || page.Headings[i].ID == target.Anchor; byHand {
		if i < 0 {
			const why = "now leads to a bare anchor #%s, which marks no heading: point at the section that has the content"
			return fmt.Sprintf(why, target.Anchor), nil
		}
		if fits, err := r.fits(ctx, d, target.File, page.Page, i); !fits {
			const why = "now leads to an anchor planted on %q, which nothing shows to be its subject: point at that heading's own anchor"
			return fmt.Sprintf(why, page.Headings[i].Title), err
		}
	}
	if isEmptySection(old, page, i) {
		return fmt.Sprintf("now leads to a new heading %q with no content of its own", page.Headings[i].Title), nil
	}
	return "", nil
}

// isEmptySection reports whether a page's ith heading has no content, or is new and has only its neighbour's.
func isEmptySection(old, page version, i int) bool {
	isNew := func(h markdown.Heading) bool {
		return !slices.ContainsFunc(old.Headings, func(o markdown.Heading) bool { return o.Title == h.Title })
	}
	heading, section := page.Headings[i], page.Section(page.src, i, true)
	if added := isNew(heading) && len(page.Headings) > len(old.Headings); !added {
		return len(Words(string(section))) == 0
	}
	// A heading that is put right under another takes that one's text.
	if i > 0 && heading.Level <= page.Headings[i-1].Level && len(Words(string(page.Section(page.src, i-1, false)))) == 0 {
		return true
	}
	// One that is put above an old heading gets no credit for that one's text.
	if i+1 < len(page.Headings) && !isNew(page.Headings[i+1]) {
		section = page.Section(page.src, i, false)
	}
	return !substantial(section, heading.Title)
}

// fits reports whether a heading shares a word with a dead link, or is what history shows its section became.
func (r repair) fits(ctx context.Context, d dead, file string, page *site.Page, heading int) (bool, error) {
	title := Words(page.Headings[heading].Title)
	subject := d.target.Anchor
	if page.Headings[heading].Level > 1 {
		subject += " " + d.Text // a link's text often names the page, and so matches any title
	}
	for _, word := range Words(subject) {
		const stemLength = 5
		sameStem := func(other string) bool {
			return other[:min(len(other), stemLength)] == word[:min(len(word), stemLength)]
		}
		if !isFiller(word) && slices.ContainsFunc(title, sameStem) {
			return true, nil
		}
	}
	history, err := r.base.tree.History(ctx)
	if tree.NoHistory(err) || d.target.File == "" {
		return false, nil
	} else if err != nil {
		return false, err
	}
	to, err := tracer{r.base, history}.trace(ctx, d.lostAnchor(d.target.File, d.target.Anchor))
	return to.file == file && site.Fold(to.anchor) == site.Fold(page.Headings[heading].Title), err
}
