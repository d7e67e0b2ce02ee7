package proof

import (
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/referee/diff"
)

// An inventory is what the product's changed files hold on one side, wherever in them that is.
type inventory struct {
	values map[string]bool
	// functions counts them by name, since methods of two classes may share one, and behaviours by what they do.
	functions, behaviours map[string]int
	// branches counts the conditions, and the operators that join them.
	branches int
}

func (p *prover) inventoryOf(side func(diff.File) []byte) inventory {
	s := inventory{values: map[string]bool{}, functions: map[string]int{}, behaviours: map[string]int{}}
	for _, f := range p.files {
		if f.Role != diff.Code {
			continue
		}
		functions, _ := functionsIn(f.Path, side(f)) // what cannot be parsed holds nothing
		for _, fn := range functions {
			s.functions[fn.bare()]++
			s.behaviours[fn.behaviour()]++
			for _, m := range fn.breaks(isSubtle) {
				if m.Kind == syntax.ValueChanged {
					s.values[m.value()] = true
				} else if m.Kind == syntax.Negated || slices.Contains([]string{"&&", "||", "and", "or"}, m.value()) {
					s.branches++
				}
			}
		}
	}
	return s
}

// value returns the text that the break replaces, without quotes.
func (m mutant) value() string { return strings.Trim(m.Replaces(m.in.src), "\"'`") }

func (s inventory) has(m mutant) bool { return s.values[m.value()] }

func oldSide(f diff.File) []byte { return f.Before }
func newSide(f diff.File) []byte { return f.After }

// keptAsItWas returns a filter for the change's functions that the base has too, if under another name or in another place.
func (p *prover) keptAsItWas() func(function) bool {
	before, after := p.inventories()
	return func(fn function) bool {
		behaviour := fn.behaviour()
		return fn.Name != "" && after.behaviours[behaviour] <= before.behaviours[behaviour]
	}
}
