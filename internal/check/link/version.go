package link

import (
	"context"
	"sort"

	"github.com/dojo/dojo/internal/check/site"
	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/tree"
)

// A version is a document as it is or once was, indexed by its anchors. One that cannot be read is empty.
type version struct {
	*site.Page
	src []byte
	// headings maps each id of a heading to its index, and written each other id to its offset.
	headings, written map[string]int
}

func newVersion(page *site.Page, src []byte) version {
	v := version{page, src, map[string]int{}, map[string]int{}}
	for i := len(page.Slugs) - 1; i >= 0; i-- {
		for _, id := range page.Slugs[i] {
			v.headings[site.Canonical(id)] = i
		}
	}
	for _, a := range page.Anchors {
		v.written[a.Name] = a.At
	}
	return v
}

// present returns a document as the tree has it.
func (v view) present(ctx context.Context, name string) (version, error) {
	return tree.Once(v.tree, "present "+name, func() (version, error) {
		page, err := v.sites.Page(ctx, name)
		if err != nil {
			return version{}, err
		}
		src, err := v.tree.Read(ctx, name)
		return newVersion(page, src), err
	})
}

// past returns a blob, read as the document of that name would be.
func (v view) past(ctx context.Context, as, blob string) (version, error) {
	return tree.Once(v.tree, "version "+as+" "+blob, func() (version, error) {
		src, err := v.tree.Version(ctx, blob)
		if err != nil {
			return version{}, err
		}
		page, err := v.sites.Parse(ctx, as, src)
		if err != nil {
			return version{}, err
		}
		return newVersion(page, src), nil
	})
}

// has reports whether the document itself, without what it includes, defines an id.
func (v version) has(id string) bool {
	_, isHeading := v.headings[site.Canonical(id)]
	_, isWritten := v.written[id]
	return isHeading || isWritten
}

// section returns the heading that has an id, or that the id is written in or next to, or -1.
func (v version) section(id string) int {
	if i, ok := v.headings[site.Canonical(id)]; ok {
		return i
	}
	at, ok := v.written[id]
	if !ok {
		return -1
	}
	blank := func(from, to int) bool {
		return from >= to || len(textWords(v.src[from:to])) == 0
	}
	next := sort.Search(len(v.Headings), func(i int) bool { return v.Headings[i].End > at })
	// An id right under a heading is that one's, even if the section is empty.
	if next > 0 && at <= v.Headings[next-1].End+len("\r\n") {
		return next - 1
	}
	if next < len(v.Headings) && blank(at, v.Headings[next].Start) {
		return next
	}
	if next > 0 && blank(v.Headings[next-1].End, at) {
		return next - 1
	}
	return -1
}

// text returns the pairs of words in a section, with its subsections only if it has none of its own.
func (v version) text(heading int) []string {
	if own := Words(string(v.Section(v.src, heading, false))); len(own) > 0 {
		return pairs(own)
	}
	return pairs(Words(string(v.Section(v.src, heading, true))))
}

// title returns what the document calls itself, or "".
func (v version) title() string {
	if v.Front.Title == "" && len(v.Headings) > 0 && v.Headings[0].Level == 1 {
		return v.Headings[0].Title
	}
	return v.Front.Title
}

func emptyVersion() version { return newVersion(&site.Page{Doc: &markdown.Doc{}}, nil) }
