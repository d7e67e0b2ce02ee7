package phrase

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A clause is a run of words with no punctuation between them.
type clause struct {
	// words are in their plain form, and from and to say where in the text each was typed.
	words    []string
	from, to []int
	bits     []uint32
}

func isApostrophe(r rune) bool { return strings.ContainsRune("'’‘ʼ‛`´′＇", r) }
func isLetter(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)) && !isApostrophe(r)
}

// split cuts text into clauses. It leaves out what is in double quotes, which
// are someone else's words, unless there is nothing else.
func (g *Grammar) split(text string) []clause {
	var own, quoted []clause
	var current clause
	inQuotes := false
	flush := func() {
		if len(current.words) > 0 && inQuotes {
			quoted = append(quoted, current)
		} else if len(current.words) > 0 {
			own = append(own, current)
		}
		current = clause{}
	}
	for at := 0; at < len(text); {
		gap := span(text[at:], func(r rune) bool { return !isLetter(r) })
		if between := text[at : at+len(gap)]; strings.ContainsAny(between, ".,;:!?()\n…—–\"“”。，？！") || strings.Contains(between, " -") {
			flush()
			marks := strings.Count(between, `"`) + strings.Count(between, "“") + strings.Count(between, "”")
			inQuotes = inQuotes != (marks%2 == 1) && strings.ContainsAny(text[at+len(gap):], `"”`)
		}
		at += len(gap)
		typed := span(text[at:], func(r rune) bool { return isLetter(r) || isApostrophe(r) })
		for _, word := range g.plain(typed) {
			current.words, current.bits = append(current.words, word), append(current.bits, bitOf(word))
			current.from, current.to = append(current.from, at), append(current.to, at+len(typed))
		}
		at += len(typed)
	}
	if flush(); len(own) == 0 {
		return quoted
	}
	return own
}

func span(text string, within func(rune) bool) string {
	return text[:len(text)-len(strings.TrimLeftFunc(text, within))]
}

// plain returns the words that a typed word stands for, which for a filler are none.
func (g *Grammar) plain(typed string) []string {
	word := strings.Map(func(r rune) rune {
		if isApostrophe(r) {
			return '\''
		}
		return unicode.ToLower(r)
	}, typed)
	word = norm.NFKC.String(strings.TrimRight(word, "'"))
	bare := strings.ReplaceAll(word, "'", "")
	for _, spelling := range []string{word, bare} {
		if words, ok := g.spellings[spelling]; ok {
			return words
		}
	}
	if bare == "" {
		return nil
	}
	return []string{bare}
}
