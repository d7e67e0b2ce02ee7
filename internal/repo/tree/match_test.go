package tree_test

import (
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/repo/tree"
)

func TestOverlap(t *testing.T) {
	for pair, want := range map[string]bool{
		"src/a src/b": false, "src/a/** src/b/**": false, "*.go a.py": false, "src/*/a.go src/x/b.go": false, "api/** apis": false,
		"src src/a.go": true, "*.go a.go": true, "**/*.go src/a": true, "a*.go *b.go": true, ". a": true, "{a,b}/x b": true,
	} {
		a, b, _ := strings.Cut(pair, " ")
		if tree.Overlap([]string{a}, []string{b}) != want || tree.Overlap([]string{b}, []string{a}) != want {
			t.Errorf("%s: want %v", pair, want)
		}
	}
}
