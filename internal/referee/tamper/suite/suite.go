// Package suite reads what tests do, and finds what a new version of them no
// longer does.
//
// A test is traced rather than matched as text. Variables stand for their
// values, helpers and fixtures are followed into, tables are unrolled row by
// row, and every style of assertion becomes the condition that it demands. What
// is left is a list of steps, each with the guards that it runs under. Layout,
// names, messages and the division into files and helpers leave no mark on it.
package suite

import "github.com/dojo/dojo/internal/lang/syntax"

// A Place is a line of a file.
type Place struct {
	Path string
	Line int
}

// A Test is one test with its set-up, or a piece of test code that stands alone.
type Test struct {
	Place
	Name  string
	steps []step
	// support marks the top level of a file and the methods of a test double.
	support bool
}

// A role is what a step is for.
type role uint8

const (
	check  role = iota // fails the test unless its term holds
	action             // is done for its effect
	value              // is computed and kept
	patch              // changes something outside the test, as a mock does
)

// A step is one thing that a test does.
type step struct {
	Place
	role   role
	term   *term
	guards []guard
	// pending marks what happens in a promise that nothing waits for.
	pending bool
	// setup marks what is shared between tests: top-level code, hooks and fixtures.
	setup bool
	// late marks what is deferred to the end of the test.
	late bool
	// row is where the table row that it belongs to is written, if there is one.
	row    Place
	source *syntax.Node
}

// A guard is something that must hold for a step to count.
type guard struct {
	Place
	term *term
	// why completes a sentence that starts with the test's name.
	why string
	// silences marks a guard that can have no purpose but to keep a failure from being seen.
	silences bool
	// branch marks the condition of an enclosing if.
	branch bool
}

// fingerprint is equal for tests that do the same.
func (t *Test) fingerprint() uint64 {
	var terms []*term
	for _, s := range t.steps {
		terms = append(terms, s.term, truthOf(s.pending), truthOf(s.role == check))
		for _, g := range s.guards {
			terms = append(terms, g.term)
		}
	}
	return op("test", terms...).hash
}
