package syntax

import (
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	testAttribute = lazy.New(`^#\[\s*(?:(?:\w+::)*(?:\w*test|test_case|quickcheck)\b|cfg\((?:all\((?:[^()]*,\s*)?)?test\b)`)
	mayHaveTests  = lazy.New(`#\[[^]]*(?:test|quickcheck)`)
)

// testItems returns the items at the top of a Rust file that exist only for its tests, each after its attributes.
func testItems(root *concrete) (items []*concrete) {
	var attributes []*concrete
	for _, c := range root.parts() {
		if c.kind == "attribute_item" {
			attributes = append(attributes, c)
			continue
		}
		if slices.ContainsFunc(attributes, func(a *concrete) bool { return testAttribute.MatchString(a.text) }) {
			items = append(append(items, attributes...), c)
		}
		attributes = nil
	}
	return items
}

// SplitTests returns a source file without the tests that it holds, and those tests alone. Each keeps
// the lines that it had. Only Rust has such tests, and a file that cannot be parsed is taken to have none.
func SplitTests(path string, src []byte) (code, tests []byte) {
	if DialectOf(path) != Rust || !mayHaveTests.Match(src) {
		return src, nil
	}
	root, _, err := concreteTree(grammarRust, string(src), 1)
	if err != nil {
		return src, nil
	}
	breaks := func(text []byte) string { return strings.Repeat("\n", strings.Count(string(text), "\n")) }
	done := 0
	for _, item := range testItems(root) {
		between := src[done:item.start]
		done = item.span().End
		code = append(append(code, between...), breaks([]byte(item.text))...)
		tests = append(append(tests, breaks(between)...), item.text+" "...)
	}
	return append(code, src[done:]...), tests
}

// WithTestsOf returns one version of a source file with the tests of another in place of its own.
func WithTestsOf(path string, src, other []byte) []byte {
	code, _ := SplitTests(path, src)
	_, tests := SplitTests(path, other)
	return slices.Concat(code, []byte("\n"), tests, []byte("\n"))
}
