package config

import (
	"slices"
	"strings"
)

// Nearest returns the first choice that begins with word, or else the one that is the fewest edits away.
func Nearest(word string, choices []string) string {
	word = strings.ToLower(word)
	if i := slices.IndexFunc(choices, func(c string) bool { return strings.HasPrefix(strings.ToLower(c), word) }); i >= 0 {
		return choices[i]
	}
	return slices.MinFunc(choices, func(a, b string) int {
		return distance(word, strings.ToLower(a)) - distance(word, strings.ToLower(b))
	})
}

// Likely is like [Nearest], and returns "" if no choice is near enough for word to be a slip for it.
func Likely(word string, choices []string) string {
	if word == "" || len(choices) == 0 {
		return ""
	}
	nearest := Nearest(word, choices)
	word, choice := strings.ToLower(word), strings.ToLower(nearest)
	if strings.HasPrefix(choice, word) || distance(word, choice) <= min(len(word)/2, 2+len(word)/8) {
		return nearest
	}
	return ""
}

// distance returns the Levenshtein distance between two words.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
