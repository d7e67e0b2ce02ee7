package link

import (
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check/site"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// How much of its text a section must keep to count as the same section: under
// another heading, and under the same one or in the same place.
const (
	renamedLikeness = 0.6
	movedLikeness   = 0.3
)

var repeatCount = lazy.New(`[-_]\d+$`)

// A slot is a heading's place among those that a commit left alone: the last of them
// before it, how far after that it comes, and how many changed headings lie in that gap.
type slot struct {
	after        string
	offset, size int
}

// slots gives a place to each heading of a version whose id the other lacks.
func slots(v, other version) map[int]slot {
	placed := map[int]slot{}
	after, start := "", 0
	for i := 0; i <= len(v.Headings); i++ {
		if i < len(v.Headings) && !other.has(v.Slugs[i][0]) {
			continue
		}
		for j := start; j < i; j++ {
			placed[j] = slot{after, j - start, i - start}
		}
		start = i + 1
		if i < len(v.Headings) {
			after = v.Slugs[i][0]
		}
	}
	return placed
}

// An arrival is a heading that a commit brought to a page.
type arrival struct {
	file, anchor, title string
	text                []string
	// repeats is true if the page already had a heading of that name, which is more often a slip than a rename.
	repeats bool
}

// arrivals are the headings that one commit added, indexed for finding the successor of one that it removed.
type arrivals struct {
	// byWords is keyed by each pair of words in a text.
	byWords map[string][]*arrival
	// inPlace is keyed by the index of the heading that one replaced, in the file that lost it.
	inPlace map[int]*arrival
}

func (t tracer) arrivals(ctx context.Context, as string, loss tree.Event) (arrivals, error) {
	return tree.Once(t.tree, "arrivals "+loss.Commit+" "+loss.Path+" "+as, func() (arrivals, error) {
		all := arrivals{map[string][]*arrival{}, map[int]*arrival{}}
		for _, e := range t.history.Alongside(loss) {
			if e.Path == loss.Path {
				e = loss // which has the old version of a renamed file
			}
			if e.New == "" {
				continue
			}
			before, err := t.past(ctx, as, e.Old)
			if err != nil {
				return arrivals{}, err
			}
			after, err := t.past(ctx, as, e.New)
			if err != nil {
				return arrivals{}, err
			}
			all.add(e.Path, before, after, e.Path == loss.Path)
		}
		return all, nil
	})
}

func (all arrivals) add(file string, before, after version, lostHere bool) {
	titles := map[string]bool{}
	for _, h := range before.Headings {
		titles[strings.ToLower(h.Title)] = true
	}
	vacated := map[slot]int{}
	for i, s := range slots(before, after) {
		vacated[s] = i
	}
	for i, s := range slots(after, before) {
		h := after.Headings[i]
		a := &arrival{file, after.Slugs[i][0], h.Title, after.text(i), titles[strings.ToLower(h.Title)]}
		for _, pair := range slices.Compact(slices.Sorted(slices.Values(a.text))) {
			all.byWords[pair] = append(all.byWords[pair], a)
		}
		if old, ok := vacated[s]; ok && lostHere {
			all.inPlace[old] = a
		}
	}
}

// sharing lists the arrivals that have a pair of words in common with a text. A pair that very many have tells none apart.
func (all arrivals) sharing(text []string) map[*arrival]bool {
	const most = 50
	found := map[*arrival]bool{}
	for _, pair := range text {
		if have := all.byWords[pair]; len(have) <= most {
			for _, a := range have {
				found[a] = true
			}
		}
	}
	return found
}

// heir finds the one heading that took over a lost anchor's section in the commit of the loss.
func (t tracer) heir(ctx context.Context, file string, loss tree.Event, id string) (place, error) {
	old, err := t.past(ctx, file, loss.Old)
	lost := old.section(id)
	if err != nil || lost < 0 {
		return place{}, err
	}
	title, text := old.Headings[lost].Title, old.text(lost)
	now, err := t.past(ctx, file, loss.New)
	if err != nil {
		return place{}, err
	}
	// The first of two like headings may have taken its id from the second, for which the link was written.
	if old.Slugs[lost][0] == id && old.Headings[lost].ID == "" && (old.has(id+"-1") || old.has(id+"_1")) {
		return place{}, nil
	}
	// An id that was written by hand may go while its heading stays.
	if kept := now.section(old.Slugs[lost][0]); kept >= 0 && Likeness(text, now.text(kept)) >= movedLikeness {
		return place{loss.Path, now.Slugs[kept][0], "lost its id"}, nil
	}
	// A repeated heading loses its number when the first of that name is removed.
	unnumbered := now.section(repeatCount.ReplaceAllString(id, ""))
	if unnumbered >= 0 && len(text) > 0 && Likeness(text, now.text(unnumbered)) >= renamedLikeness {
		return place{loss.Path, now.Slugs[unnumbered][0], "renumbered"}, nil
	}
	all, err := t.arrivals(ctx, file, loss)
	if err != nil {
		return place{}, err
	}
	heirs := all.withText(loss.Path, title, text)
	if len(heirs) == 1 {
		return heirs[0], nil
	}
	to := all.inPlaceOf(lost, title, text)
	if len(heirs) > 0 && !slices.Contains(heirs, to) {
		return place{}, nil
	}
	return to, nil
}

// withText lists the arrivals that have the text of a section which a file lost.
func (all arrivals) withText(file, title string, text []string) []place {
	var heirs, namesakes []place
	for a := range all.sharing(text) {
		to, enough := place{a.file, a.anchor, "renamed"}, renamedLikeness
		sameTitle := site.Fold(a.title) == site.Fold(title)
		if sameTitle {
			enough = movedLikeness
		}
		if sameTitle && a.file != file {
			to.proof = "moved"
		}
		if (sameTitle || !a.repeats) && Likeness(text, a.text) >= enough {
			heirs = append(heirs, to)
			if sameTitle {
				namesakes = append(namesakes, to)
			}
		}
	}
	// Versions and translations of a page often change together, and then its own heading is the one.
	own := slices.DeleteFunc(slices.Clone(heirs), func(p place) bool { return p.file != file })
	if len(own) > 0 {
		return own
	}
	// The entries of a reference are all alike, and only their titles tell them apart.
	if len(namesakes) == 1 {
		return namesakes
	}
	return heirs
}

// inPlaceOf returns the heading that took a lost one's place, if its title or its text is like that one's.
func (all arrivals) inPlaceOf(lost int, title string, text []string) place {
	a := all.inPlace[lost]
	if a == nil || a.repeats && site.Fold(a.title) != site.Fold(title) {
		return place{}
	}
	if len(text) > 0 && Likeness(text, a.text) >= movedLikeness || extends(title, a.title) {
		return place{a.file, a.anchor, "renamed"}
	}
	return place{}
}

// extends reports whether one of two titles is the other with words added, or has the same letters.
func extends(a, b string) bool {
	x, y := Words(a), Words(b)
	return len(x) > 0 && len(y) > 0 && (Kept(x, y) == 1 || Kept(y, x) == 1 || site.Fold(a) == site.Fold(b))
}
