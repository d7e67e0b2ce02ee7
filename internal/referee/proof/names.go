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

// newNames returns what the product's changed files define, and did not before.
func (p *prover) newNames() map[string]bool {
	names := map[string]bool{}
	code := slices.DeleteFunc(slices.Clone(p.files), func(f diff.File) bool { return f.Role != diff.Code })
	for _, f := range code {
		for _, d := range definitionsIn(f.Path, f.After) {
			names[d.Name] = true
		}
	}
	for _, f := range code {
		for _, d := range definitionsIn(f.Path, f.Before) {
			delete(names, d.Name)
		}
	}
	return names
}

// A revision is a function that a file has on both sides of the change.
type revision struct{ old, now *syntax.Node }

// revisionsIn returns the revisions in a file, by name. A name that is overloaded has several.
func revisionsIn(f diff.File) map[string][]revision {
	type qualifiedName struct{ owner, name string }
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
	for name := range p.newNames() {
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
