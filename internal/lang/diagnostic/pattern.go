package diagnostic

import (
	"fmt"
	"strings"

	"github.com/reviewdog/errorformat"
)

// space stands in for each space, in patterns and in lines alike, because errorformat's %f ends at a real one.
const space = "\ue000"

// A compiled layout has its patterns ready to match.
type compiled struct {
	Layout
	remarks, problems patterns
}

func compile(layout Layout) (c compiled, err error) {
	c.Layout = layout
	if c.remarks, err = compilePatterns(layout.Remarks); err != nil {
		return c, err
	}
	c.problems, err = compilePatterns(layout.Problems)
	return c, err
}

// patterns are matched one line at a time. errorformat's own scanner is not
// used, because it stops without an error at a line of over 64 KiB.
type patterns []*errorformat.Efm

func compilePatterns(texts []string) (all patterns, _ error) {
	for _, text := range texts {
		// Any line may be indented.
		pattern, err := errorformat.NewEfm(strings.ReplaceAll(" %#"+text, " ", space))
		if err != nil {
			return nil, fmt.Errorf("the pattern %q: %w", text, err)
		}
		all = append(all, pattern)
	}
	return all, nil
}

// match returns what the first pattern that fits a line reads in it.
func (all patterns) match(line string) (Problem, bool) {
	restore := func(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, space, " ")) }
	line = strings.ReplaceAll(line, " ", space)
	for _, pattern := range all {
		if m := pattern.Match(line); m != nil {
			return Problem{Path: restore(m.F), Line: m.L, Code: restore(m.S), Message: restore(m.M)}, true
		}
	}
	return Problem{}, false
}
