package site

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// A slugger returns the ids of each heading, the likeliest first. There is
// more than one where versions or settings of a generator disagree.
type slugger func(headings []markdown.Heading) [][]string

// numbered makes a slugger that tells repeats apart with sep and a count. With
// custom, a heading's {#id} replaces its slug.
func numbered(sep string, custom bool, variants ...func(string) string) slugger {
	return func(headings []markdown.Heading) [][]string {
		ids := make([][]string, len(headings))
		for _, slug := range variants {
			used := map[string]int{}
			for i, h := range headings {
				base := slug(h.Text)
				if custom {
					base = slug(strings.TrimSpace(h.Title))
				}
				id := base
				if custom && h.ID != "" {
					id = h.ID
				} else {
					for used[id] > 0 {
						id = base + sep + strconv.Itoa(used[base])
						used[base]++
					}
				}
				used[id]++
				ids[i] = append(ids[i], id)
			}
		}
		return ids
	}
}

func githubSlugs(headings []markdown.Heading) [][]string {
	// A tag or an image at either end of a heading leaves a space, which not every renderer trims.
	return numbered("-", false, githubSlug, func(s string) string { return githubSlug(strings.TrimSpace(s)) })(headings)
}

func githubSlug(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-', unicode.In(r, unicode.L, unicode.Nd, unicode.Nl, unicode.M, unicode.Pc):
			return r
		}
		return -1
	}, strings.ToLower(text))
}

var (
	emojiCode     = lazy.New(`:[a-z][a-z0-9_+-]*:`)
	notPythonWord = lazy.New(`[^\w\s-]`)
	pythonGap     = lazy.New(`[-\s]+`)
	combining     = lazy.New(`[\x{300}-\x{36f}]`)
	vueGap        = lazy.New("[\\s~`!@#$%^&*()\\-_+=[\\]{}|\\\\;:\"'“”‘’<>,.?/]+")
	notKramdown   = lazy.New(`^[^a-zA-Z]+|[^a-zA-Z0-9 -]`)
)

// withoutEmoji is slug for a site that turns :codes: into pictures first.
func withoutEmoji(slug func(string) string) func(string) string {
	return func(text string) string { return slug(emojiCode.ReplaceAllString(text, "")) }
}

// smartened is slug for a site that first turns -- and --- into dashes, which it then drops.
func smartened(slug func(string) string) func(string) string {
	return func(text string) string { return slug(strings.NewReplacer("---", "—", "--", "–").Replace(text)) }
}

func pythonSlug(text string) string {
	text = notPythonWord.ReplaceAllString(norm.NFKD.String(text), "")
	return pythonGap.ReplaceAllString(strings.ToLower(strings.TrimSpace(text)), "-")
}

func vueSlug(text string) string {
	text = combining.ReplaceAllString(norm.NFKD.String(text), "")
	text = strings.ToLower(strings.Trim(vueGap.ReplaceAllString(text, "-"), "-"))
	if text != "" && unicode.IsDigit(rune(text[0])) {
		return "_" + text
	}
	return text
}

func kramdownSlug(text string) string { return githubSlug(notKramdown.ReplaceAllString(text, "")) }

// Fold reduces an anchor to what every renderer keeps of it: its letters and
// digits, in lower case and without accents. Numbers stay apart, so that 1.10
// and 11.0 differ.
func Fold(anchor string) string {
	var out []rune
	gap := false
	for _, r := range norm.NFKD.String(anchor) {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			gap = true
			continue
		}
		if gap && len(out) > 0 && unicode.IsDigit(r) && unicode.IsDigit(out[len(out)-1]) {
			out = append(out, '-')
		}
		out, gap = append(out, unicode.ToLower(r)), false
	}
	return string(out)
}

// hyphenated joins the words of a text with hyphens. The characters of kept count as letters.
func hyphenated(text, kept string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.M, unicode.Nd) && !strings.ContainsRune(kept, r)
	}), "-")
}
