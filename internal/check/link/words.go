package link

import (
	"strings"
	"unicode"
)

// Words splits text into its words, in lower case. In scripts that are written
// without spaces, each character is a word.
func Words(text string) []string {
	var spaced strings.Builder
	for _, r := range text {
		switch {
		case r > unicode.MaxASCII && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			spaced.WriteString(" " + string(r) + " ")
		case unicode.IsLetter(r), unicode.IsDigit(r), unicode.IsMark(r):
			spaced.WriteRune(unicode.ToLower(r))
		default:
			spaced.WriteByte(' ')
		}
	}
	return strings.Fields(spaced.String())
}

// pairs lists adjacent words, which two texts share by descent more often than by subject.
func pairs(words []string) []string {
	if len(words) < 2 {
		return words
	}
	out := make([]string, len(words)-1)
	for i := range out {
		out[i] = words[i] + " " + words[i+1]
	}
	return out
}

// Without returns the words of a that b does not account for, counting repeats.
func Without(a, b []string) []string {
	count := make(map[string]int, len(b))
	for _, word := range b {
		count[word]++
	}
	var rest []string
	for _, word := range a {
		if count[word]--; count[word] < 0 {
			rest = append(rest, word)
		}
	}
	return rest
}

// Kept is the share of a's words that b has, and 1 if a has none.
func Kept(a, b []string) float64 {
	if len(a) == 0 {
		return 1
	}
	return 1 - float64(len(Without(a, b)))/float64(len(a))
}

// Likeness runs from 0, for texts with no word in common, to 1 for the same words.
func Likeness(a, b []string) float64 {
	if len(a)+len(b) == 0 {
		return 1
	}
	return 2 * float64(len(a)-len(Without(a, b))) / float64(len(a)+len(b))
}
