package link

import (
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dojo/dojo/internal/sys/lazy"
)

var escapedLetters = lazy.New(`(?:%[89A-Fa-f][\dA-Fa-f])+`)

// readable spells out the escaped letters of a destination, for a message and never
// for a key or an edit. ASCII, spaces and what cannot be seen keep their escapes.
func readable(dest string) string {
	return escapedLetters.ReplaceAllStringFunc(dest, func(escaped string) string {
		text, _ := url.PathUnescape(escaped) // the pattern admits no bad escape
		if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
			return escaped
		}
		return text
	})
}
