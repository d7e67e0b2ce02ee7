package testdiff

import (
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	// skipping matches the calls and marks that keep a test from running, or its failure from counting.
	skipping = lazy.New(`(?:^|\.)(?:[sS]kip(?:[fI_]\w*|if|Now|Test|Unless)?|importorskip|xfail|` +
		`expectedFailure|ignore|Ignore|Disabled\w*|assume[A-Z]\w*)$`)
	// modifier matches the plain words that do so only as marks, or as members of JavaScript's test functions.
	modifier = lazy.New(`(?:^|\.)(?:todo|only|fails|failing)$`)
	// prefixed matches JavaScript's other names for its test functions, but for fit, which is also a word.
	prefixed = lazy.New(`^(?:x(?:it|test|describe|context)|fdescribe)$`)
)

// skips returns the parts of a tree that keep tests from running.
func skips(dialect syntax.Dialect, root *syntax.Node) (found []*syntax.Node) {
	for n := range root.All() {
		for _, attr := range n.Attrs {
			if !attr.Is(syntax.Call) && (skipping.MatchString(attr.Dotted()) || modifier.MatchString(attr.Dotted())) {
				found = append(found, attr)
			}
		}
		if n.Is(syntax.Call) && isSkip(dialect, n) {
			found = append(found, n)
		}
	}
	return found
}

// isSkip reports whether a call keeps tests from running.
// Methods of these names are common. A framework's own are called on the test, or on nothing.
func isSkip(dialect syntax.Dialect, call *syntax.Node) bool {
	name := strings.TrimSuffix(call.Dotted(), ".each")
	owner, member, isMember := strings.Cut(name, ".")
	isScript := dialect == syntax.JavaScript
	switch {
	case isScript && name == "fit":
		_, fn := callback(call)
		return fn != nil
	case !isMember:
		return skipping.MatchString(name) || isScript && prefixed.MatchString(name)
	case owner == "self":
		return !strings.Contains(member, ".") && skipping.MatchString(member)
	}
	return slices.Contains(frameworkNames(dialect), owner) && (skipping.MatchString(name) || isScript && modifier.MatchString(name))
}

// frameworkNames returns the names by which a dialect's tests know their framework.
func frameworkNames(dialect syntax.Dialect) []string {
	switch dialect {
	case syntax.Go:
		return []string{"t", "tb", "b", "test", "suite"}
	case syntax.Python:
		return []string{"pytest", "unittest"}
	case syntax.JavaScript:
		return []string{"t", "it", "test", "describe", "context", "suite"}
	case syntax.Java:
		return []string{"Assume", "Assumptions"}
	default:
		return nil
	}
}

// skipsOfOld is like skips, but leaves out those by which a new subtest skips only itself. old holds the titles of the other subtests.
func skipsOfOld(dialect syntax.Dialect, root *syntax.Node, old map[string]bool) []*syntax.Node {
	confined := map[*syntax.Node]bool{}
	for n := range root.All() {
		title, fn := subtestOf(n)
		if fn == nil || old[title] {
			continue
		}
		for _, mark := range skips(dialect, fn) {
			confined[mark] = confined[mark] || actsOnParameter(mark, fn) && !isOnly(mark.Dotted())
		}
	}
	return slices.DeleteFunc(skips(dialect, root), func(mark *syntax.Node) bool { return confined[mark] })
}

// subtestOf is like callback, for a call that gives its function a test of its own, as t.Run and t.test do.
func subtestOf(n *syntax.Node) (title string, fn *syntax.Node) {
	if !n.Is(syntax.Call) || !n.Kids[0].Is(syntax.Member, "Run", "test") {
		return "", nil
	}
	return callback(n)
}

func subtestTitles(root *syntax.Node) map[string]bool {
	titles := map[string]bool{}
	for n := range root.All() {
		if title, fn := subtestOf(n); fn != nil {
			titles[title] = true
		}
	}
	return titles
}

// actsOnParameter reports whether a call is a method of one of a function's parameters, or a helper that is given one.
func actsOnParameter(call, fn *syntax.Node) bool {
	if call.Is(syntax.Call) && call.Kids[0].Is(syntax.Member) {
		call = call.Kids[0]
	}
	return slices.ContainsFunc(fn.Kids[0].Kids, func(param *syntax.Node) bool {
		return call.Has(func(n *syntax.Node) bool { return n.Is(syntax.Name, param.Text) })
	})
}

func isOnly(call string) bool {
	return strings.HasSuffix(call, ".only") || strings.Contains(call, ".only.") || call == "fit" || call == "fdescribe"
}
