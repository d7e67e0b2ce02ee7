package suite

import (
	"maps"
	"strconv"

	"github.com/dojo/dojo/internal/lang/syntax"
)

// An Example is a check reduced to its literals: what goes in, and what should come out.
type Example struct {
	Place
	Test string
	// Calls holds the names that the check calls, and Reads the members that it looks at.
	Calls, Reads     map[string]bool
	Inputs, Expected map[string]bool
	// Lengths holds those of the lists in the check.
	Lengths map[string]bool
}

// Examples returns an example for each check of a test. What the test did beforehand is input too.
func (t *Test) Examples() (examples []Example) {
	blank := func(at Place) Example {
		return Example{at, t.Name, map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}}
	}
	done, row := blank(t.Place), Place{}
	for _, s := range t.steps {
		if s.row != row && row.Line > 0 {
			done = blank(t.Place)
		}
		if row = s.row; s.role == action {
			done.read(s.term, done.Inputs, map[*term]bool{})
		} else if s.role == check {
			e := blank(s.Place)
			e.Inputs, e.Calls = maps.Clone(done.Inputs), maps.Clone(done.Calls)
			e.read(s.term, e.Expected, map[*term]bool{})
			examples = append(examples, e)
		}
	}
	return examples
}

func (e Example) read(t *term, into map[string]bool, seen map[*term]bool) {
	switch {
	case t.is(syntax.String), t.is(syntax.Number):
		into[t.text] = true
	case seen[t]:
		return
	case t.is(syntax.Call) && plain(t.last()) != "abs":
		e.Calls[t.last()], into = true, e.Inputs
	case t.is(syntax.Member) && !t.global():
		e.Reads[t.text] = true
	case t.is(syntax.List):
		e.Lengths[strconv.Itoa(len(t.kids))] = true
	}
	seen[t] = true
	for _, kid := range t.kids {
		e.read(kid, into, seen)
	}
}
