package supervisor

import (
	"cmp"
	_ "embed"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// stopwords are the words of a query that ask for a search and are not its subject.
//
//go:embed stopwords.txt
var stopwords string

const (
	mostExcerpts = 8
	excerptWords = 50
	// saturation and lengthWeight are BM25's k1 and b.
	saturation, lengthWeight = 1.2, 0.75
	// labelWeight is what a word counts for in a passage's label, against 1 in its text.
	labelWeight = 0.4
)

// An index counts the stems of a query in some passages.
type index struct {
	// counts and lengths have an entry for each passage.
	counts  []map[string]float64
	lengths []float64
	// holders counts the passages that have each stem.
	holders    map[string]float64
	meanLength float64
}

func newIndex(passages []Excerpt, isWanted map[string]bool) index {
	ix := index{holders: map[string]float64{}}
	for _, p := range passages {
		counts := map[string]float64{}
		count := func(words []string, weight float64) {
			for _, stem := range words {
				if isWanted[stem] {
					counts[stem] += weight
				}
			}
		}
		words := stems(p.Text)
		if len(words) > 0 {
			count(words, 1)
			count(stems(p.label), labelWeight)
		}
		for stem := range counts {
			ix.holders[stem]++
		}
		ix.counts = append(ix.counts, counts)
		ix.lengths = append(ix.lengths, float64(len(words)))
		ix.meanLength += float64(len(words)) / float64(len(passages))
	}
	return ix
}

// bm25 scores the passage at i. It adds up in a fixed order, so that rounding cannot reorder equal passages.
func (ix index) bm25(i int) (score float64) {
	total := float64(len(ix.counts))
	relativeLength := 1 - lengthWeight + lengthWeight*ix.lengths[i]/ix.meanLength
	for _, stem := range slices.Sorted(maps.Keys(ix.counts[i])) {
		n, holders := ix.counts[i][stem], ix.holders[stem]
		rarity := math.Log(1 + (total-holders+0.5)/(holders+0.5))
		score += rarity * n * (saturation + 1) / (n + saturation*relativeLength)
	}
	return score
}

// rank scores passages by BM25 and returns the best, cut down to where they match.
func rank(passages []Excerpt, query string) []Excerpt {
	isWanted := map[string]bool{}
	for _, stem := range without(stems(query), stems(stopwords)) {
		isWanted[stem] = true
	}
	// To ask what was decided about a thing favours decisions, but only those about the thing.
	subject := without(slices.Collect(maps.Keys(isWanted)), stems("decide assumption perspective"))
	ix := newIndex(passages, isWanted)
	found := []Excerpt{}
	for i, p := range passages {
		counts := ix.counts[i]
		if !slices.ContainsFunc(subject, func(stem string) bool { return counts[stem] > 0 }) {
			continue
		}
		// A passage with all the words beats one that repeats a single rare one.
		coverage := float64(len(counts)) / float64(len(isWanted))
		p.Score = ix.bm25(i) * coverage
		found = append(found, p)
	}
	slices.SortStableFunc(found, func(a, b Excerpt) int { return cmp.Compare(b.Score, a.Score) })
	found = found[:min(len(found), mostExcerpts)]
	for i := range found {
		found[i].Text = around(found[i].Text, isWanted)
	}
	return found
}

// without removes the unwanted words, unless that would leave none.
func without(words, unwanted []string) []string {
	rest := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(unwanted, word) })
	if len(rest) > 0 {
		return rest
	}
	return words
}

// around returns the words of text near its first match.
func around(text string, isWanted map[string]bool) string {
	words := strings.Fields(text)
	first := slices.IndexFunc(words, func(word string) bool {
		return slices.ContainsFunc(stems(word), func(stem string) bool { return isWanted[stem] })
	})
	from := max(0, min(first-excerptWords/4, len(words)-excerptWords))
	to := min(from+excerptWords, len(words))
	text = strings.Join(words[from:to], " ")
	if from > 0 {
		text = "… " + text
	}
	if to < len(words) {
		text += " …"
	}
	return text
}

// stems returns the words of text without case, accents or the common English
// endings. Scripts that put no spaces between words give a stem for each character.
func stems(text string) []string {
	var spaced strings.Builder
	for _, r := range norm.NFD.String(text) {
		switch {
		case r > unicode.MaxASCII && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			spaced.WriteString(" " + string(r) + " ")
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			spaced.WriteRune(unicode.ToLower(r))
		case !unicode.IsMark(r):
			spaced.WriteByte(' ')
		}
	}
	words := strings.Fields(spaced.String())
	for i, word := range words {
		if strings.HasPrefix(word, "decision") {
			word = "decide"
		}
		for _, ending := range []string{"s", "ing", "ed", "e", "i", "y"} {
			if stem := strings.TrimSuffix(word, ending); len(stem) >= 3 {
				word = stem
			}
		}
		words[i] = word
	}
	return words
}
