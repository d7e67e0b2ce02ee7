package link

import (
	"bytes"
	"context"
	"hash/crc32"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check/site"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// IsCode reports whether a path is a text file in which an identifier may be in use: source, a test or a setting.
func IsCode(name string) bool {
	return !tree.IsProse(name) && !tree.IsMarkdown(name) && !site.IsImage(name) &&
		!slices.Contains([]string{".lock", ".sum", ".map", ".txt", ".rst"}, path.Ext(name))
}

// isComment reports whether a line is, by its first characters, all comment.
func isComment(line []byte) bool {
	line = bytes.TrimLeft(line, " \t")
	switch string(line[:min(len(line), 2)]) {
	case "//", "/*", "# ", "* ":
		return true
	}
	return false
}

// Compounds yields the identifiers in a text that are made of several words,
// as fooBar and foo_bar are. No other can be told from an ordinary word.
func Compounds(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for i := 0; i < len(text); i++ {
			start, lower, hump, joint := i, false, false, false
		word:
			for ; i < len(text); i++ {
				switch c := text[i]; {
				case 'a' <= c && c <= 'z':
					lower = true
				case 'A' <= c && c <= 'Z':
					hump = hump || i > start
				case c == '_':
					joint = true
				case c < '0' || c > '9':
					break word
				}
			}
			if (joint || lower && hump) && !yield(text[start:i]) {
				return
			}
		}
	}
}

// IsCompound reports whether a word is one identifier that [Compounds] yields.
func IsCompound(word string) bool {
	for found := range Compounds([]byte(word)) {
		return len(found) == len(word)
	}
	return false
}

// checksums stands for a file's compounds at four bytes each. A collision can only hide a finding.
func checksums(src []byte) ([]uint32, error) {
	var sums []uint32
	var recent [1024]uint32 // spares the sort most repeats
	for line := range bytes.Lines(src) {
		if isComment(line) {
			continue
		}
		for word := range Compounds(line) {
			if sum := crc32.ChecksumIEEE(word); recent[sum%1024] != sum {
				recent[sum%1024] = sum
				sums = append(sums, sum)
			}
		}
	}
	slices.Sort(sums)
	return slices.Clone(slices.Compact(sums)), nil
}

// Absent returns the compound identifiers, of those given, that no code in the tree uses.
func Absent(ctx context.Context, t *tree.Tree, words []string) (map[string]bool, error) {
	absent := map[string]bool{}
	wanted := map[uint32][]string{}
	var maybe [1 << 16]bool // spares the map most look-ups
	for _, word := range words {
		sum := crc32.ChecksumIEEE([]byte(word))
		absent[word] = true
		wanted[sum] = append(wanted[sum], word)
		maybe[uint16(sum)] = true
	}
	for _, f := range t.Files() {
		if len(absent) == 0 || !f.Regular() || !IsCode(f.Path) {
			continue
		}
		sums, err := tree.Derive(ctx, t, f.Path, "compounds", checksums)
		if err != nil && !tree.Unreadable(err) {
			return nil, err
		}
		for _, sum := range sums {
			if maybe[uint16(sum)] {
				for _, word := range wanted[sum] {
					delete(absent, word)
				}
			}
		}
	}
	return absent, nil
}

var hump = lazy.New(`[A-Z]*[a-z0-9]+|[A-Z]+`)

// Humps counts the words in an identifier.
func Humps(name string) int { return len(hump.FindAllString(name, -1)) }

// Akin reports whether two identifiers have a word in common.
func Akin(a, b string) bool {
	others := hump.FindAllString(b, -1)
	return slices.ContainsFunc(hump.FindAllString(a, -1), func(word string) bool {
		return len(word) > 2 && slices.ContainsFunc(others, func(other string) bool { return strings.EqualFold(word, other) })
	})
}
