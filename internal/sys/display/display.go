// Package display prepares values for a person to read: it makes outside text
// safe to show, and words the amounts that the terminal and the web pages share.
//
// Text from a repository, an agent or a model may hold characters that drive a
// terminal or disguise what is written. [Unsafe] says which they are, and
// [Drop], [Spell] and [OneLine] are the ways to deal with them. None of these
// escapes Markdown or HTML: [Code], [Prose] and [Fence] are for Markdown.
package display

import (
	"fmt"
	"strings"
	"unicode"
)

// Unsafe reports whether a character can drive a terminal, reorder text, or hide in it.
// Line feeds and tabs are safe. So are the joiners and variation selectors, which emoji and many scripts need.
func Unsafe(r rune) bool {
	if r <= unicode.MaxLatin1 {
		return unicode.IsControl(r) && r != '\n' && r != '\t'
	}
	switch r {
	case '\u200b', '\u2060', '\ufeff': // the spaces of no width
		return true
	case '\u2028', '\u2029': // the separators of lines and paragraphs
		return true
	}
	isTag := 0xe0000 <= r && r <= 0xe007f // an invisible copy of ASCII
	return isTag || unicode.Is(unicode.Bidi_Control, r)
}

// Drop removes the unsafe characters. A byte that is not UTF-8 becomes U+FFFD.
func Drop(text string) string {
	return strings.Map(func(r rune) rune {
		if Unsafe(r) {
			return -1
		}
		return r
	}, text)
}

// Spell writes each unsafe or invisible character as its code, like ⟨U+202E⟩, for a reader who has to know that it is there.
// A Windows line end becomes a line feed, and a run of bytes that are not UTF-8 becomes U+FFFD.
func Spell(text string) string {
	text = strings.ToValidUTF8(strings.ReplaceAll(text, "\r\n", "\n"), "\ufffd")
	var shown strings.Builder
	shown.Grow(len(text))
	var previous rune
	for _, r := range text {
		hidden := Unsafe(r) || hides(r, previous)
		previous = r
		if hidden {
			fmt.Fprintf(&shown, "⟨%U⟩", r)
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

// hides reports whether a character takes no room, and has no part in the writing before it.
// A joiner has one within an emoji or a Persian word, and none within a name in ASCII.
func hides(r, previous rune) bool {
	const nonJoiner, joiner, asEmoji = '\u200c', '\u200d', '\ufe0f'
	switch {
	case r <= unicode.MaxASCII:
		return false
	case r == nonJoiner || r == joiner:
		return previous <= unicode.MaxASCII || previous == nonJoiner || previous == joiner
	case unicode.Is(unicode.Variation_Selector, r):
		isKeycap := r == asEmoji && strings.ContainsRune("0123456789#*", previous)
		return previous <= unicode.MaxASCII && !isKeycap || unicode.Is(unicode.Variation_Selector, previous)
	}
	return unicode.In(r, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point)
}

// OneLine puts one space for each run of white space and unsafe characters, and none at either end.
func OneLine(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || Unsafe(r) })
	return strings.Join(words, " ")
}
