package proof

import (
	"cmp"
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
func (p *prover) exposedNames() map[string]bool {
	isOld := p.keptAsItWas()
	old, exposed := map[string]bool{}, map[string]bool{}
	var mentions []string
	for _, f := range p.files {
		if f.Role != diff.Code || !f.ChangesProduct() {
			continue
		}
		functions, _ := functionsIn(f.Path, f.After) // what cannot be parsed exposes none
		added, onlyOld := diff.Numbers(f.Added()), true
		for _, fn := range functions {
			if isOld(fn) {
				old[fn.bare()] = true
				exposed[fn.bare()] = exposed[fn.bare()] || added[fn.Line]
			} else if fn.Name != "" {
				onlyOld = false
			}
		}
		had := namedOutsideFunctions(f.Path, f.Before)
		for name, n := range namedOutsideFunctions(f.Path, f.After) {
			if had[name] == nil {
				mentions = append(mentions, name)
				// A file that has no new use for an import passes it on.
				exposed[name] = exposed[name] || onlyOld && n.Is(syntax.Import)
			}
		}
	}
	for _, name := range mentions {
		exposed[name] = exposed[name] || old[name]
	}
	return exposed
}

// namedOutsideFunctions returns the first node for each text that a file's code has outside its functions, as in a list of exports.
func namedOutsideFunctions(name string, src []byte) map[string]*syntax.Node {
	nodes := map[string]*syntax.Node{}
	var visit func(n *syntax.Node)
	visit = func(n *syntax.Node) {
		if n.Is(syntax.Func) {
			return
		}
		nodes[n.Text] = cmp.Or(nodes[n.Text], n)
		for _, kid := range n.Kids {
			visit(kid)
		}
	}
	code, _ := syntax.SplitTests(name, src)
	if file, err := syntax.Parse(name, code); err == nil {
		visit(file.Root)
	}
	return nodes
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
	words, exposed := p.wordsOfNewTests(), p.exposedNames()
	for name := range words {
		if exposed[name] {
			return true
		}
	}
	return p.testsNeedNewCode()
}

// testsNeedNewCode reports whether the new tests use a name or a parameter that the old code lacks altogether.
func (p *prover) testsNeedNewCode() bool {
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
