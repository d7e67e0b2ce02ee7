package testdiff

import (
	"fmt"
	"maps"
	"slices"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/sys/display"
)

// remarkOnRemoved remarks on the old items that nothing has become.
func (c *comparer) remarkOnRemoved(left []*Item) {
	successors := c.successors()
	// A deleted file is one cause, however many tests it had.
	inDeleted := map[string]int{}
	for _, old := range left {
		if old.IsTest && c.deleted[old.file.path] && successors.of(old) == nil {
			inDeleted[old.file.path]++
		}
	}
	for _, old := range left {
		edit := Edit{Path: old.file.path, Line: old.Line, Test: old.title()}
		edit.Cause = fmt.Sprint(old.group.key, old.Name, c.hashes.of(old.Node))
		successor := successors.of(old)
		switch {
		case successor != nil:
			edit = c.editOf(old, successor, old.describe()+" is rewritten here")
		case old.IsTest && inDeleted[edit.Path] > 0:
			edit.Fate, edit.Line, edit.Cause = Removed, 1, "deleted"
			edit.Message = "the file is deleted, with " + display.Count(inDeleted[edit.Path], "test")
		case old.IsTest:
			edit.Fate, edit.Message = Removed, old.describe()+" is gone, or no longer collected under that name"
		case old.makesTests():
			edit.Fate, edit.Message = Removed, "a check that stood here is gone"
		case old.IsHook() && c.servesRemainingTests(old):
			edit.Message = old.describe() + " is gone"
		default:
			continue // what still uses a helper that is gone will fail
		}
		c.Edits = append(c.Edits, edit)
	}
}

// servesRemainingTests reports whether some test that a hook served may still be there.
func (c *comparer) servesRemainingTests(hook *Item) bool {
	now := c.now[slices.Index(c.old, hook.file)]
	g := now.groups[hook.group.key]
	return g != nil && g.hasTests || reachesOtherFiles(hook)
}

// A successorIndex finds the test that has taken an old one's place, by the values that they share.
type successorIndex map[string][]*Item

func (c *comparer) successors() successorIndex {
	// A value that many tests have tells nothing, and would make the search slow.
	const common = 20
	index := successorIndex{}
	for _, o := range c.now {
		for _, test := range o.items {
			for text := range c.grown[test] {
				if len(index[text]) < common {
					index[text] = append(index[text], test)
				}
			}
		}
	}
	return index
}

// of returns the new or grown test that has gained at least half of an old test's values, or nil.
func (l successorIndex) of(old *Item) (successor *Item) {
	if !old.IsTest && !old.makesTests() {
		return nil
	}
	values := literals(old)
	if len(values) == 0 {
		values = calls(old)
	}
	shared := map[*Item]int{}
	for text := range values {
		for _, test := range l[text] {
			shared[test]++
		}
	}
	for test, count := range shared {
		earlier := successor == nil || test.Line < successor.Line || test.Line == successor.Line && test.file.path < successor.file.path
		better := count > shared[successor] || count == shared[successor] && earlier
		if 2*count >= len(values) && better {
			successor = test
		}
	}
	return successor
}

// literals returns the words of a test's strings, and its numbers.
func literals(test *Item) map[string]bool {
	values := map[string]bool{}
	var visit func(n *syntax.Node)
	visit = func(n *syntax.Node) {
		if n.Is(syntax.String) || n.Is(syntax.Number) {
			words := diff.Words(n.Text)
			maps.Copy(values, words)
			if len(words) == 0 {
				values[n.Text] = true
			}
		}
		isRecord := n.Is(syntax.List) && !n.Is(syntax.List, "", "{}", "map")
		for _, part := range slices.Concat(n.Attrs, meaningful(n)) {
			if isRecord && part.Is(syntax.Pair) {
				part = part.Kids[1] // the name of a field is no value
			}
			visit(part)
		}
	}
	visit(test.untitled())
	return values
}

// calls returns the functions that a test calls, other than to check something, in a form that no literal has.
func calls(test *Item) map[string]bool {
	names := map[string]bool{}
	for n := range test.All() {
		if n.Is(syntax.Call) && n != test.Node && !IsAssertion(n) && !Fails(n) {
			names[n.Dotted()+"()"] = true
		}
	}
	return names
}
