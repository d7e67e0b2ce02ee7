package suite

import "github.com/dojo/dojo/internal/syntax"

// An Example is a check reduced to its literals: what goes in, and what should come out.
type Example struct {
	Place
	// Calls holds the names that the check calls.
	Calls            map[string]bool
	Inputs, Expected map[string]bool
}

// Examples returns an example for each check of a test.
func (t *Test) Examples() (examples []Example) {
	for _, s := range t.steps {
		if s.role != check {
			continue
		}
		e := Example{s.Place, map[string]bool{}, map[string]bool{}, map[string]bool{}}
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
