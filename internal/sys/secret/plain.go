package secret

import (
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/sys/proc"
)

var (
	// reference matches the use of another variable.
	reference = lazy.New(`\$\{\w+\}|^\$[A-Z_]+$`)
	// divider parts the fields of a path, an address or a list, and joiner the words in a field.
	divider = lazy.New(`[/\\:.,@?&=~\[\]]+`)
	joiner  = lazy.New(`[\s_+-]+`)

	number = lazy.New(`^\d{1,13}$`)
	// word matches "Shop", "central1", "4o" and "userName": letters in the cases of writing, and hardly any digits.
	word       = lazy.New(`^(?:\w{1,3}|(?:\p{Lu}{2,14}|\p{L}[\p{Ll}\p{Lo}]{1,13}(?:\d{0,3}\p{Lu}\p{Ll}{2,13})*)\d{0,3})$`)
	consonants = lazy.New(`(?i)[b-df-hj-np-tv-xz]{6}`)

	token  = lazy.New(`[\w+/-]{12,}`)
	armour = lazy.New(`^-----[A-Z0-9 ]+-----$`)
)

// isPlain reports whether a value is plainly no secret. It is short, or a number, or up to three words,
// or a path, address or list that is made of those. Four words may be a passphrase.
func isPlain(value string) bool {
	const mostWords = 3
	value = reference.ReplaceAllString(value, "")
	if len(value) < proc.ShortestSecret || number.MatchString(value) {
		return true
	}
	return !slices.ContainsFunc(divider.Split(value, -1), func(field string) bool {
		words := strings.Fields(joiner.ReplaceAllString(field, " "))
		return len(words) > mostWords || !areWords(words)
	})
}

func areWords(words []string) bool {
	const longestPort = 5
	return !slices.ContainsFunc(words, func(w string) bool {
		isSmallNumber := len(w) <= longestPort && number.MatchString(w)
		return !isSmallNumber && !isOneWord(w)
	})
}

func isOneWord(text string) bool { return word.MatchString(text) && !consonants.MatchString(text) }

// isArmour reports whether a line is the first or last of a PEM block, which every key of its kind has.
func isArmour(line string) bool { return armour.MatchString(line) }

// tokens returns the runs in a text that a machine has made up: long, with letters and digits, and not words.
func tokens(text string) (found []string) {
	for _, run := range token.FindAllString(text, -1) {
		// A slash may be a letter of base64, or part the fields of a URL.
		for _, part := range append(strings.Split(run, "/"), run) {
			mixed := strings.ContainsAny(part, "0123456789") && strings.ToLower(part) != strings.ToUpper(part)
			words := strings.Fields(joiner.ReplaceAllString(strings.ReplaceAll(part, "/", " "), " "))
			if token.MatchString(part) && mixed && !areWords(words) {
				found = append(found, part)
			}
		}
	}
	return found
}
