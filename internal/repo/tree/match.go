package tree

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Match reports whether a path is, or lies under, what one of the patterns
// names. A pattern is a path from the root, or a glob in which ** crosses directories.
func Match(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		pattern = path.Clean(pattern)
		return pattern == "." || name == pattern || strings.HasPrefix(name, pattern+"/") ||
			doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**/*", name)
	})
}

// Overlap reports whether some path may match both lists of patterns, as
// [Match] reads them. An empty list is everything. In doubt, the answer is yes.
func Overlap(a, b []string) bool {
	return len(a) == 0 || len(b) == 0 || slices.ContainsFunc(a, func(x string) bool {
		return slices.ContainsFunc(b, func(y string) bool { return overlap(path.Clean(x), path.Clean(y)) })
	})
}

// overlap compares two patterns part by part, as far as both are plain enough to tell.
func overlap(a, b string) bool {
	as, bs := strings.Split(a, "/"), strings.Split(b, "/")
	for i := range min(len(as), len(bs)) {
		x, y := as[i], bs[i]
		xGlob, yGlob := strings.ContainsAny(x, "*?["), strings.ContainsAny(y, "*?[")
		switch {
		case x == "." || y == "." || strings.Contains(x+y, "**") || strings.Contains(x+y, "{"):
			return true
		case (!xGlob || !yGlob) && !Match([]string{y}, x) && !Match([]string{x}, y):
			return false
		}
	}
	return true
}
