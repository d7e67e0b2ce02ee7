package proof

import (
	"maps"
	"slices"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/referee/diff"
)

// definitionsIn returns what one version of a file defines, apart from its tests. One that cannot be parsed defines nothing.
func definitionsIn(name string, src []byte) []syntax.Definition {
	code, _ := syntax.SplitTests(name, src)
	definitions, _, _ := syntax.Definitions(name, code)
	return definitions
}

// A qualifiedName is a definition's name, with its class or receiver.
type qualifiedName struct{ owner, name string }

// newNames returns what the product's changed files define, and did not before.
func (p *prover) newNames() map[string]bool {
	code := slices.DeleteFunc(slices.Clone(p.files), func(f diff.File) bool { return f.Role != diff.Code })
	had := map[qualifiedName]bool{}
	for _, f := range code {
		for _, d := range definitionsIn(f.Path, f.Before) {
			had[qualifiedName{d.Owner, d.Name}] = true
		}
	}
	names := map[string]bool{}
	for _, f := range code {
		for _, d := range definitionsIn(f.Path, f.After) {
			if !had[qualifiedName{d.Owner, d.Name}] {
				names[d.Name] = true
			}
		}
	}
	return names
}

// exposedNames returns the names of old code that the change may have made public, or moved.
// Those are named by its new lines outside any function, or imported by a file that has no new use for them.
func (p *prover) exposedNames() map[string]bool {
	isOld := p.keptAsItWas()
	old, mentioned := map[string]bool{}, map[string]bool{}
	for _, f := range p.files {
		if f.Role != diff.Code || !f.ChangesProduct() {
			continue
		}
		functions, _ := functionsIn(f.Path, f.After) // what cannot be parsed exposes none
		var rewritten []function
		for _, fn := range functions {
			if isOld(fn) {
				old[fn.bare()] = true
			} else if fn.Name != "" {
				rewritten = append(rewritten, fn)
			}
		}
		if len(rewritten) == 0 {
			maps.Copy(old, importsOf(f.Path, f.After))
		}
		for _, line := range f.Added() {
			if !slices.ContainsFunc(rewritten, func(fn function) bool { return fn.holds(line.Number) }) {
				maps.Copy(mentioned, diff.Words(line.Text))
			}
		}
	}
	maps.DeleteFunc(mentioned, func(name string, _ bool) bool { return !old[name] })
	return mentioned
}

// importsOf returns the names that a file's imports bind.
func importsOf(name string, src []byte) map[string]bool {
	names := map[string]bool{}
	if file, err := syntax.Parse(name, src); err == nil {
		for n := range file.Root.All() {
			if n.Is(syntax.Import) {
				names[n.Text] = true
			}
		}
	}
	return names
}

// A revision is a function that a file has on both sides of the change.
type revision struct{ old, now *syntax.Node }

// revisionsIn returns the revisions in a file, by name. A name that is overloaded has several.
func revisionsIn(f diff.File) map[string][]revision {
	olds := map[qualifiedName][]syntax.Definition{}
	for _, d := range definitionsIn(f.Path, f.Before) {
		key := qualifiedName{d.Owner, d.Name}
		if d.Lower != nil {
			olds[key] = append(olds[key], d)
		}
	}
	revisions := map[string][]revision{}
	for _, d := range definitionsIn(f.Path, f.After) {
		key := qualifiedName{d.Owner, d.Name}
		if d.Lower != nil && len(olds[key]) > 0 {
			revisions[d.Name] = append(revisions[d.Name], revision{olds[key][0].Lower(), d.Lower()})
			olds[key] = olds[key][1:]
		}
	}
	return revisions
}

func (r revision) gainsParameter() bool { return len(r.now.Kids[0].Kids) > len(r.old.Kids[0].Kids) }

// ignoresNewParameter reports whether the function gains a parameter and does nothing new with it.
func (r revision) ignoresNewParameter() bool {
	return r.gainsParameter() && r.old.Kids[1].Equal(r.now.Kids[1])
}

// wordsOfNewTests returns the names and numbers in the lines that the change adds to tests.
func (p *prover) wordsOfNewTests() map[string]bool {
	words := map[string]bool{}
	for _, f := range p.files {
		if f.Role == diff.Code {
			_, f.Before = syntax.SplitTests(f.Path, f.Before)
			_, f.After = syntax.SplitTests(f.Path, f.After)
		} else if f.Role != diff.Test {
			continue
		}
		for _, line := range f.Added() {
			maps.Copy(words, diff.Words(line.Text))
		}
	}
	return words
}

// testsNameNewCode reports whether the new tests may fail on the old code only for want of a name or a parameter.
func (p *prover) testsNameNewCode() bool {
	words := p.wordsOfNewTests()
	unreachable := p.newNames()
	maps.Copy(unreachable, p.exposedNames())
	for name := range unreachable {
		if words[name] {
			return true
		}
	}
	for _, f := range p.files {
		if f.Role != diff.Code {
			continue
		}
		for name, revisions := range revisionsIn(f) {
			isConstructor := name == "__init__" || name == "constructor"
			if (words[name] || isConstructor) && slices.ContainsFunc(revisions, revision.gainsParameter) {
				return true
			}
		}
	}
	return false
}
