package display

import (
	"strings"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// active matches a word that Markdown or a forge would act on: markup, a mention, a reference or a link.
var active = lazy.New(`[\\*_\[\]<&@#~|$!]|://|www\.|(?i:gh-\d)`)

// Code returns a text as a span of code in Markdown, in which nothing is markup, a mention or a link.
func Code(text string) string {
	return "`" + strings.ReplaceAll(OneLine(text), "`", "'") + "`"
}

// Prose returns a text as one line of Markdown, with its spans of code kept and nothing else in it that a forge would act on.
func Prose(text string) string {
	parts := strings.Split(OneLine(text), "`")
	for i, part := range parts {
		isSpan := i%2 == 1 && i < len(parts)-1
		if isSpan && part != "" {
			parts[i] = Code(part)
			continue
		}
		words := strings.Split(part, " ")
		for j, word := range words {
			if active.MatchString(word) {
				words[j] = codeInSentence(word)
			}
		}
		parts[i] = strings.Join(words, " ")
	}
	// Two spans that touched would be read as one, with a longer mark.
	return strings.ReplaceAll(strings.Join(parts, ""), "``", "` `")
}

// codeInSentence is [Code] for a word, whose brackets and stops stay outside the span.
func codeInSentence(word string) string {
	core := strings.TrimRight(word, ".,;:")
	if strings.HasPrefix(core, "(") {
		core = strings.TrimSuffix(core[1:], ")")
	}
	before, after, _ := strings.Cut(word, core)
	return before + Code(core) + after
}

// Cut returns the start of a text, with an ellipsis if it has more than some number of characters.
func Cut(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return text
}
