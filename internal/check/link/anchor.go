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
	page, err := r.head.sites.Page(ctx, target.File)
	if err != nil {
		return "", err
	}
	old := &site.Page{Doc: &markdown.Doc{}}
	if r.base.tree.Has(target.File) {
		if old, err = r.base.sites.Page(ctx, target.File); err != nil {
			return "", err
		}
	}
	if old.Has(target.Anchor) || !page.Has(target.Anchor) {
		return "", nil // it was there, or comes from an included file
	}
	src, err := r.head.tree.Read(ctx, target.File)
	if err != nil {
		return "", err
	}
	i := page.Heading(target.Anchor)
	if i < 0 || page.Headings[i].ID == target.Anchor {
		if i = labelled(page, src, target.Anchor); i < 0 {
			return fmt.Sprintf("now leads to a bare anchor #%s, which marks no heading: point at the section that has the content", target.Anchor), nil
		}
		if fits, err := r.fits(ctx, d, target.File, page, i); !fits {
			return fmt.Sprintf("now leads to an anchor planted on %q, which nothing shows to be its subject: point at that heading's own anchor", page.Headings[i].Title), err
		}
	}
	heading, section := page.Headings[i], page.Section(src, i, true)
	isNew := func(h markdown.Heading) bool {
		return !slices.ContainsFunc(old.Headings, func(o markdown.Heading) bool { return o.Title == h.Title })
	}
	// A heading slipped in under another takes its text, and one over another has none but that one's.
	added := isNew(heading) && len(page.Headings) > len(old.Headings)
	stolen := added && i > 0 && heading.Level <= page.Headings[i-1].Level && len(Words(string(page.Section(src, i-1, false)))) == 0
	if added && i+1 < len(page.Headings) && !isNew(page.Headings[i+1]) {
		section = page.Section(src, i, false)
	}
	if stolen || added && !substantial(section, heading.Title) || len(Words(string(section))) == 0 {
		return fmt.Sprintf("now leads to a new heading %q with no content of its own", heading.Title), nil
	}
	return "", nil
}

// labelled returns the heading that an id is written in or next to, or -1.
func labelled(page *site.Page, src []byte, id string) int {
	if i := page.Heading(id); i >= 0 {
		return i
	}
	at := page.Anchors[slices.IndexFunc(page.Anchors, func(a markdown.ID) bool { return a.Name == id })].At
	blank := func(from, to int) bool {
		return from >= to || len(Words(string(notText.ReplaceAll(src[from:to], nil)))) == 0
	}
	next := slices.IndexFunc(page.Headings, func(h markdown.Heading) bool { return h.End > at })
	if next >= 0 && blank(at, page.Headings[next].Start) {
		return next
	}
	if next < 0 {
		next = len(page.Headings)
	}
	if next > 0 && blank(page.Headings[next-1].End, at) {
		return next - 1
	}
	return -1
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
	to, err := tracer{r.base, history}.trace(ctx, d.target.File, d.target.Anchor)
	return to.file == file && site.Fold(to.anchor) == site.Fold(page.Headings[heading].Title), err
}
