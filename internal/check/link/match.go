package link

import (
	"cmp"
	"context"
	"slices"
	"sort"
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
	identity := func(u use) string {
		return strings.Join(slices.Concat([]string{u.Dest, u.Text, u.section}, u.around), " ")
	}
	unclaimed := map[string][]int{}
	for j, u := range after {
		unclaimed[identity(u)] = append(unclaimed[identity(u)], j)
	}
	partner := slices.Repeat([]int{-1}, len(before))
	taken := make([]bool, len(after))
	for i, u := range before {
		if same := unclaimed[identity(u)]; len(same) > 0 {
			partner[i], taken[same[0]], unclaimed[identity(u)] = same[0], true, same[1:]
		}
	}

	type pairing struct {
		i, j  int
		score float64
	}
	var pairings []pairing
	for i, a := range before {
		for j := 0; j < len(after) && partner[i] < 0; j++ {
			if !taken[j] {
				pairings = append(pairings, pairing{i, j, affinity(a, after[j])})
			}
		}
	}
	slices.SortStableFunc(pairings, func(a, b pairing) int { return cmp.Compare(b.score, a.score) })
	for _, p := range pairings {
		if p.score > 0 && partner[p.i] < 0 && !taken[p.j] {
			partner[p.i], taken[p.j] = p.j, true
		}
	}
	return partner
}
