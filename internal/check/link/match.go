package link

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/dojo/dojo/internal/lang/markdown"
)

// A use is a link with what a reader would know it by.
type use struct {
	markdown.Link
	text    []string // its own words
	around  []string // the other words of its paragraph
	section string   // the heading above it
}

func (v view) uses(ctx context.Context, name string) ([]use, error) {
	if _, err := v.sites.Page(ctx, name); err != nil { // it may be unfit to parse
		return nil, err
	}
	src, err := v.tree.Read(ctx, name)
	if err != nil {
		return nil, err
	}
	page, err := v.sites.Parse(ctx, name, src)
	if err != nil {
		return nil, err
	}
	uses := make([]use, len(page.Links))
	for i, l := range page.Links {
		uses[i] = use{Link: l, text: Words(l.Text)}
		if b := sort.Search(len(page.Blocks), func(b int) bool { return page.Blocks[b].Start > l.At }); b > 0 {
			for _, s := range page.Blocks[b-1].Prose {
				uses[i].around = append(uses[i].around, Words(string(src[s.Start:s.End]))...)
			}
		}
		if h := sort.Search(len(page.Headings), func(h int) bool { return page.Headings[h].Start > l.At }); h > 0 {
			uses[i].section = page.Headings[h-1].Text
		}
	}
	return uses, nil
}

// A pair is a link before a change, and what became of it. now is nil if it is gone.
type pair struct{ was, now *use }

// pair returns the page's links by the place of their destination on the base, which those that use one definition share.
func (r repair) pair(ctx context.Context) (map[markdown.Span][]pair, error) {
	before, err := r.base.uses(ctx, r.page)
	if err != nil {
		return nil, err
	}
	after, err := r.head.uses(ctx, r.page)
	if err != nil {
		return nil, err
	}
	bySpan := map[markdown.Span][]pair{}
	for i, j := range match(before, after) {
		p := pair{was: &before[i]}
		if j >= 0 {
			p.now = &after[j]
		}
		bySpan[p.was.Span] = append(bySpan[p.was.Span], p)
	}
	return bySpan, nil
}

// affinity says how surely b is what became of a, and is 0 if it cannot be.
// A link may be reworded or its sentence may, but not both beyond recognition.
func affinity(a, b use) float64 {
	text, around := Likeness(a.text, b.text), Likeness(a.around, b.around)
	inPlace := a.section == b.section
	sameSentence := around >= 0.5 && (len(a.around) > 0 || inPlace || text >= 0.5)
	reworded := text >= 0.5 && (inPlace || around > 0) && len(b.around) > 0
	if a.Image != b.Image || !sameSentence && !reworded {
		return 0
	}
	score := 2*text + 3*around
	if a.Dest == b.Dest {
		score += 3
	}
	if inPlace {
		score++
	}
	return score
}

// match pairs each link of a page with what became of it, giving an index in
// after or -1. No link stands in for two.
func match(before, after []use) []int {
	m := matcher{before: before, after: after, partner: slices.Repeat([]int{-1}, len(before)), taken: make([]bool, len(after))}
	m.pairEqual(func(u use) string { return u.Dest + " " + u.setting() })
	m.pairRepointed()
	m.pairByAffinity()
	return m.partner
}

// setting returns all that a link is known by, but for its destination.
func (u use) setting() string {
	return strings.Join(slices.Concat([]string{u.Text, u.section}, u.around), " ")
}

// A matcher holds the pairs that [match] has made so far.
type matcher struct {
	before, after []use
	partner       []int
	taken         []bool
}

// pairEqual pairs, in their order, the links that have no partner yet and have the same key. One whose key is "" is left.
func (m matcher) pairEqual(key func(use) string) {
	unclaimed := map[string][]int{}
	for j, u := range m.after {
		if k := key(u); !m.taken[j] && k != "" {
			unclaimed[k] = append(unclaimed[k], j)
		}
	}
	for i, u := range m.before {
		k := key(u)
		if same := unclaimed[k]; m.partner[i] < 0 && len(same) > 0 {
			m.partner[i], m.taken[same[0]] = same[0], true
			unclaimed[k] = same[1:]
		}
	}
}

// pairRepointed pairs the links that have changed in nothing but their destination, which most repaired ones have.
// It leaves those whose destination is on both sides, since only they can have a greater affinity for another.
func (m matcher) pairRepointed() {
	old, onBothSides := map[string]bool{}, map[string]bool{}
	for i, u := range m.before {
		old[u.Dest] = old[u.Dest] || m.partner[i] < 0
	}
	for j, u := range m.after {
		onBothSides[u.Dest] = onBothSides[u.Dest] || !m.taken[j] && old[u.Dest]
	}
	m.pairEqual(func(u use) string {
		if onBothSides[u.Dest] {
			return ""
		}
		return strconv.FormatBool(u.Image) + " " + u.setting()
	})
}

// pairByAffinity compares each link that is left with each other, and pairs the likeliest first.
func (m matcher) pairByAffinity() {
	type pairing struct {
		i, j  int
		score float64
	}
	var pairings []pairing
	for i, a := range m.before {
		if m.partner[i] >= 0 {
			continue
		}
		for j, b := range m.after {
			if !m.taken[j] {
				pairings = append(pairings, pairing{i, j, affinity(a, b)})
			}
		}
	}
	slices.SortStableFunc(pairings, func(a, b pairing) int { return cmp.Compare(b.score, a.score) })
	for _, p := range pairings {
		if p.score > 0 && m.partner[p.i] < 0 && !m.taken[p.j] {
			m.partner[p.i], m.taken[p.j] = p.j, true
		}
	}
}
