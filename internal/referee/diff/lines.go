package diff

import (
	"slices"
	"strings"
	"unicode"
)

// A Line is a line of text without the blank space around it.
type Line struct {
	Number int
	Text   string
}

// Lines returns those of a text that are not blank.
func Lines(text string) (lines []Line) {
	for i, line := range strings.Split(text, "\n") {
		// A comma comes and goes with the line after it.
		if line = strings.TrimSuffix(strings.TrimSpace(line), ","); line != "" {
			lines = append(lines, Line{i + 1, line})
		}
	}
	return lines
}

// Surplus returns the lines of a that b has fewer of.
func Surplus(a, b []Line) []Line {
	have := map[string]int{}
	for _, l := range b {
		have[l.Text]++
	}
	return slices.DeleteFunc(slices.Clone(a), func(l Line) bool {
		have[l.Text]--
		return have[l.Text] >= 0
	})
}

// Numbers returns the numbers of some lines.
func Numbers(lines []Line) map[int]bool {
	set := map[int]bool{}
	for _, l := range lines {
		set[l.Number] = true
	}
	return set
}

// Added returns the lines that the file has gained.
func (f File) Added() []Line { return Surplus(Lines(string(f.After)), Lines(string(f.Before))) }

// Removed returns the lines that the file has lost.
func (f File) Removed() []Line { return Surplus(Lines(string(f.Before)), Lines(string(f.After))) }

// FirstDifference returns the number of the first line at which the file's versions differ.
func (f File) FirstDifference() int {
	i := 0
	for i < len(f.Before) && i < len(f.After) && f.Before[i] == f.After[i] {
		i++
	}
	return strings.Count(string(f.Before[:i]), "\n") + 1
}

// Words returns the names and numbers in a text.
func Words(text string) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		words[word] = true
	}
	return words
}

// Clip quotes a text so that it fits within a sentence.
func Clip(text string) string {
	const most = 100
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > most {
		return "`" + string(runes[:most]) + "…`"
	}
	return "`" + string(runes) + "`"
}
