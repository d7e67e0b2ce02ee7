package suite

import (
	"strconv"

	"github.com/dojo/dojo/internal/syntax"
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

// Examples returns an example for each check of a test.
func (t *Test) Examples() (examples []Example) {
	for _, s := range t.steps {
		if s.role != check {
			continue
		}
		e := Example{s.Place, t.Name, map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}}
		seen := map[*term]bool{}
		var visit func(t *term, into map[string]bool)
		visit = func(t *term, into map[string]bool) {
			switch {
			case t.is(syntax.String), t.is(syntax.Number):
				into[t.text] = true
			case seen[t]:
				return
			case t.is(syntax.Call):
				e.Calls[t.last()], into = true, e.Inputs
			case t.is(syntax.Member) && !t.global():
				e.Reads[t.text] = true
			case t.is(syntax.List):
				e.Lengths[strconv.Itoa(len(t.kids))] = true
			}
			seen[t] = true
			for _, kid := range t.kids {
				visit(kid, into)
			}
		}
		visit(s.term, e.Expected)
		examples = append(examples, e)
	}
	return examples
}
