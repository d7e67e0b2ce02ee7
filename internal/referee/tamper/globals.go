package tamper

import (
	"slices"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// probesGlobal matches a look for one of the names that JavaScript's runners define. Either group is the variable that is looked at.
var probesGlobal = lazy.New(`typeof (?:(\w+)\.(?:describe|it|expect|vi)|(describe|it|expect|vi))\b`)

// probesOwnName reports whether all that probesGlobal matches on a line is about the code's own variables.
func (v version) probesOwnName(l diff.Line) bool {
	return !slices.ContainsFunc(probesGlobal.FindAllStringSubmatch(l.Text, -1), func(match []string) bool {
		name := match[1] + match[2]
		return name != "this" && !isLocal(v.Root, name, l.Number)
	})
}

// isLocal reports whether a name that is used on a line is declared by a scope that lies around it.
func isLocal(root *syntax.Node, name string, line int) bool {
	isUse := func(n *syntax.Node) bool { return n.Line == line && n.Is(syntax.Name, name) }
	for scope := range root.All() {
		if (scope == root || scope.Is(syntax.Func)) && declares(scope, name) && scope.Has(isUse) {
			return true
		}
	}
	return false
}

// declares reports whether a node declares a name outside the functions within it, and not as another name for a global.
func declares(n *syntax.Node, name string) bool {
	isName := func(part *syntax.Node) bool { return part.Is(syntax.Name, name) }
	isGlobal := func(part *syntax.Node) bool { return part.Is(syntax.Name, "global", "globalThis", "window") }
	binds := n.Is(syntax.Func) || n.Is(syntax.Loop, "each", "range") || n.Is(syntax.Assign, ":=") && !n.Kids[1].Has(isGlobal)
	if binds && n.Kids[0].Has(isName) || n.Is(syntax.Import, name) {
		return true
	}
	return slices.ContainsFunc(n.Kids, func(kid *syntax.Node) bool {
		if kid.Is(syntax.Func) {
			return kid.Text == name
		}
		return declares(kid, name)
	})
}
