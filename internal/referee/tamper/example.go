package tamper

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/referee/testdiff"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// An example is one check of a test, reduced to its literals: what goes in, and what should come out.
type example struct {
	Path, Test string
	Line       int
	// Calls holds the names that the check calls, and Reads the members that it looks at.
	Calls, Reads     map[string]bool
	Inputs, Expected map[string]bool
	// Lengths holds those of the lists in the check.
	Lengths map[string]bool
}

func newExample() example {
	set := func() map[string]bool { return map[string]bool{} }
	return example{Calls: set(), Reads: set(), Inputs: set(), Expected: set(), Lengths: set()}
}

// wrapping matches the calls that only spell a value or a comparison, so that their arguments are no inputs.
var wrapping = lazy.New(`(?i)^(?:abs|approx|vec|Some|Ok|Err|of|from|asList|to_string|to_owned|into|matches|Decimal|Fraction|` +
	`(?:deep)?equals?|diff|is|contains)$`)

// take sorts the literals of an expression. Those that are passed to the code are inputs, and the rest go into a set.
func (x example) take(n *syntax.Node, into map[string]bool, seen map[*syntax.Node]bool) {
	kids := n.Kids
	name := leaf(n.Dotted())
	switch {
	case n.Is(syntax.String), n.Is(syntax.Number):
		into[n.Text] = true
	case seen[n]:
		return
	case n.Is(syntax.Op, "-") && len(kids) == 1 && kids[0].Is(syntax.Number):
		into["-"+kids[0].Text] = true
		return
	case testdiff.IsAssertion(n):
		kids = withoutMessage(n)
	case n.Is(syntax.Call) && !wrapping.MatchString(name):
		x.Calls[name] = true
		into = x.Inputs
	case n.Is(syntax.Member) && !kids[0].Is(syntax.Name):
		x.Reads[n.Text] = true
	case n.Is(syntax.List):
		x.Lengths[strconv.Itoa(len(kids))] = true
	}
	seen[n] = true
	for _, kid := range kids {
		x.take(kid, into, seen)
	}
}

// withoutMessage returns the parts of an assertion, but for the text that it fails with.
func withoutMessage(assertion *syntax.Node) []*syntax.Node {
	values := 2
	if slices.Contains([]string{"assert", "assertTrue", "assertFalse", "ok"}, leaf(assertion.Dotted())) {
		values = 1
	}
	parts := assertion.Kids
	if len(parts) > values+1 && parts[values+1].Is(syntax.String) && !strings.Contains(assertion.Dotted(), "require.") {
		return parts[:values+1]
	}
	return parts
}

// examplesIn returns an example for each check in a file of tests, and for each row of its tables.
// beside holds what the files that it may use declare.
func examplesIn(name string, src []byte, beside []*testdiff.Item) []example {
	if _, inline := syntax.SplitTests(name, src); inline != nil && !tree.IsTest(name) {
		src = inline
	}
	file, err := syntax.Parse(name, src)
	if err != nil {
		return nil
	}
	items := testdiff.Items(name, file)
	// Following every helper and row could take for ever, so the work has a limit that grows with the file.
	w := &walker{path: name, work: 1000 + 20*len(src), done: newExample()}
	shared := &scope{values: map[string]*syntax.Node{}}
	for _, item := range slices.Concat(beside, items) {
		if item.Is(syntax.Func) && !item.IsTest {
			shared.values[item.Name] = item.Node
		} else if item.Is(syntax.Assign) && item.Name != "" {
			w.run(item.Node, shared)
		}
	}
	for _, item := range items {
		if item.Is(syntax.Func) && item.IsHook() {
			w.run(item.Kids[1], shared)
		} else if !item.IsTest && !item.Is(syntax.Func) {
			w.run(item.Node, shared)
		}
	}
	setUp := w.done
	for _, item := range items {
		if item.IsTest {
			w.test, w.done = item.Name, setUp.continued()
			w.runTest(item.Node, shared.inner())
		}
	}
	return w.found
}

// continued returns a new example that starts with the inputs and calls of this one.
func (x example) continued() example {
	next := newExample()
	// A long test does a great deal, and a special case takes its values from close by.
	const most = 200
	if len(x.Inputs) < most {
		next.Inputs, next.Calls = maps.Clone(x.Inputs), maps.Clone(x.Calls)
	}
	return next
}
