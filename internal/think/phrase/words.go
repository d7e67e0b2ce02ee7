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

func (c *clause) add(word string, from, to int) {
	c.words = append(c.words, word)
	c.from = append(c.from, from)
	c.to = append(c.to, to)
	c.bits = append(c.bits, bitOf(word))
}

func isApostrophe(r rune) bool { return strings.ContainsRune("'’‘ʼ‛`´′＇", r) }
func isLetter(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)) && !isApostrophe(r)
}

const clauseBreaks = ".,;:!?()\n…—–\"“”。，？！"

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
		at += len(gap)
		if strings.ContainsAny(gap, clauseBreaks) || strings.Contains(gap, " -") {
			flush()
			marks := strings.Count(gap, `"`) + strings.Count(gap, "“") + strings.Count(gap, "”")
			if marks%2 == 1 {
				inQuotes = !inQuotes
			}
			// A quotation mark that is never closed opens no quotation.
			inQuotes = inQuotes && strings.ContainsAny(text[at:], `"”`)
		}
		typed := span(text[at:], func(r rune) bool { return isLetter(r) || isApostrophe(r) })
		for _, word := range g.plain(typed) {
			current.add(word, at, at+len(typed))
		}
		at += len(typed)
	}
	flush()
	if len(own) == 0 {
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
