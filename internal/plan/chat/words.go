package chat

import (
	"slices"
	"strings"
	"unicode"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// firstWord splits a text after its first word. The rest keeps its lines, as a pasted list or snippet needs.
func firstWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		return text[:end], strings.TrimSpace(text[end:])
	}
	return text, ""
}

var anyWord = lazy.New(`[^\s\pZ]+`)

// wordsBackward gives the start and end of each word, from the last to the first, so that a caller can cut as it goes.
func wordsBackward(text string) [][]int {
	spans := anyWord.FindAllStringIndex(text, -1)
	slices.Reverse(spans)
	return spans
}

// without removes a word wherever it stands.
func without(text, word string) string {
	for _, at := range wordsBackward(text) {
		if text[at[0]:at[1]] == word {
			text = strings.TrimRight(text[:at[0]], " ") + text[at[1]:]
		}
	}
	return text
}

// isFlag returns a test for the word --name. It also takes the long dash that a phone makes of two hyphens.
func isFlag(name string) func(string) bool {
	return func(word string) bool { return word == "--"+name || word == "—"+name }
}

// flags holds the texts that were given for each flag, in order.
type flags map[string][]string

// text returns what was first given for a flag, or "".
func (f flags) text(name string) string {
	if len(f[name]) == 0 {
		return ""
	}
	return f[name][0]
}

// parseFlags gives each named flag the text up to the next one, from a space or "=" on, and returns the text before the first.
func parseFlags(text string, names ...string) (before string, given flags) {
	given = flags{}
	for _, at := range wordsBackward(text) {
		flag, _, _ := strings.Cut(text[at[0]:at[1]], "=")
		if i := slices.IndexFunc(names, func(name string) bool { return isFlag(name)(flag) }); i >= 0 {
			value := unquote(strings.TrimPrefix(text[at[0]+len(flag):], "="))
			given[names[i]] = slices.Insert(given[names[i]], 0, value)
			text = text[:at[0]]
		}
	}
	return strings.TrimSpace(text), given
}

// unquote trims a text, and drops the one pair of quotation marks that may enclose it all.
func unquote(quoted string) string {
	text := []rune(strings.TrimSpace(quoted))
	quote := func(r rune) bool { return strings.ContainsRune(`"“”`, r) }
	n := len(text)
	enclosed := n > 1 && quote(text[0]) && quote(text[n-1])
	if enclosed && !slices.ContainsFunc(text[1:n-1], quote) {
		text = text[1 : n-1]
	}
	return string(text)
}
