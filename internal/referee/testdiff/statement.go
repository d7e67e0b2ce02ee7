package testdiff

import (
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	// asserting matches the calls by which the usual frameworks, and helpers named like theirs, check something.
	asserting = lazy.New(`(?i)^(?:self\.|\w+\.)?(?:debug_)?(?:assert|expect|require|check|verify|should)` +
		`|^(?:t|tap|test)\.(?:is|not|ok|true|false|like|regex|throws|doesNot|match|same|\w*equal)` +
		`|^(?:deep|strict|not)*(?:equals?|same|eq|ok)$|\.should\b|\b(?:raises|warns)$`)
	// failing matches the calls that fail a test, or only say something about it.
	failing   = lazy.New(`(?i)(?:^|\.)(?:errorf?|fatalf?|fail(?:now)?|panic|unreachable)$`)
	reporting = lazy.New(`^(?:t|tb|b|f)\.(?:Error|Fatal|Log)f?$`)
	// mocking matches the calls that put something else in the place of code.
	mocking = lazy.New(`(?i)(?:^|\.)(?:(?:go)?(?:monkey)?patch|mock|domock|stub|spy|setattr|setitem|defineProperty|useFake|sinon|` +
		`when$|when\.|given\.)`)
	listing = lazy.New(`(?:^|\.)(?:each|for|parametrize|expand|\w+Source|forEach|fixture)$`)
)

// IsAssertion reports whether a node is a call that checks its arguments.
func IsAssertion(n *syntax.Node) bool {
	return n.Is(syntax.Call) && n.Dotted() != "require" && asserting.MatchString(n.Dotted())
}

// Fails reports whether a statement fails its test, as the body of an if that checks something does.
func Fails(n *syntax.Node) bool {
	if n.Is(syntax.Block) {
		return slices.ContainsFunc(n.Kids, Fails)
	}
	return n.Is(syntax.Jump, "throw") || n.Is(syntax.Call) && failing.MatchString(n.Dotted())
}

// IsCheck reports whether a statement is an assertion.
func IsCheck(n *syntax.Node) bool {
	if n.Is(syntax.Op, "await") {
		n = n.Kids[0]
	}
	return IsAssertion(n) || n.Is(syntax.If) && Fails(n.Kids[1])
}

// rowsOf returns the parts of a node that give the rows of a table: what it loops over, or is repeated for.
func rowsOf(n *syntax.Node) []*syntax.Node {
	switch {
	case n.Is(syntax.Loop, "each", "range"):
		return n.Kids[1:2]
	case !n.Is(syntax.Call) || n.Kids[0].Is(syntax.Call) || !listing.MatchString(n.Dotted()):
		return nil
	case n.Kids[0].Is(syntax.Member, "forEach"):
		return n.Kids[0].Kids
	}
	return n.Kids[1:]
}

// leaves reports whether a statement can end its test or loop early, or change how its function runs.
func leaves(n *syntax.Node) bool {
	if n.Is(syntax.Func) {
		return false
	}
	// What has already failed may stop.
	if n.Is(syntax.If) && Fails(n.Kids[1]) {
		return leaves(n.Kids[2])
	}
	name := n.Dotted()
	exits := n.Is(syntax.Call) && (name == "done" || name == "t.end" || strings.HasSuffix(strings.ToLower(name), "exit"))
	return exits || n.Is(syntax.Jump, "return", "yield", "break", "continue") || slices.ContainsFunc(n.Kids, leaves)
}

// mayFollow reports whether a new statement at the end of a test leaves the old ones as strong as they were.
func (g *growth) mayFollow(n *syntax.Node) bool {
	hoisted := n.Is(syntax.Func) && g.old[n.Text]
	return !leaves(n) && !hoisted && len(skipsOfOld(g.dialect, n, nil)) == 0
}

// mayComeBetween is like mayFollow, for a statement among the old ones.
// It has to keep to itself: to check something, or to work on names of its own.
func (g *growth) mayComeBetween(n *syntax.Node) bool {
	each := func(statements ...*syntax.Node) bool {
		return !slices.ContainsFunc(statements, func(s *syntax.Node) bool { return !g.mayComeBetween(s) })
	}
	_, subtest := callback(n)
	switch {
	case !g.mayFollow(n):
		return false
	case IsCheck(n), subtest != nil, n.Is(syntax.String), n.Is(syntax.Func):
		return true
	case n.Has(func(part *syntax.Node) bool { return part.Is(syntax.Call) && mocking.MatchString(part.Dotted()) }):
		return false
	case n.Is(syntax.Assign):
		return g.declares(n.Kids[0])
	case n.Is(syntax.Import):
		return !g.old[n.Text]
	case n.Is(syntax.Block, "scope") && len(n.Kids) == 2 && n.Kids[0].Is(syntax.Assign, ":="):
		return each(n.Kids[1]) // Go's if, whose names are its own
	case n.Is(syntax.Block):
		return each(n.Kids...)
	case n.Is(syntax.Loop):
		return each(n.Kids[2])
	case n.Is(syntax.With):
		return IsAssertion(n.Kids[0]) || strings.HasSuffix(n.Kids[0].Dotted(), "subTest") && each(n.Kids[len(n.Kids)-1])
	case n.Is(syntax.Call) && n.Kids[0].Is(syntax.Member):
		owner, _, _ := strings.Cut(n.Dotted(), ".")
		return g.own[owner] || n.Dotted() == "t.Helper" || n.Dotted() == "t.Parallel" || reporting.MatchString(n.Dotted())
	}
	return false
}

// declares reports whether the target of an assignment is the new statements' own, and notes its names as theirs.
func (g *growth) declares(target *syntax.Node) bool {
	switch {
	case target.Is(syntax.List):
		// Go's err is checked before it is used again.
		return !slices.ContainsFunc(target.Kids, func(n *syntax.Node) bool { return !n.Is(syntax.Name, "err") && !g.declares(n) })
	case target.Is(syntax.Pair):
		return g.declares(target.Kids[1])
	case target.Is(syntax.Member), target.Is(syntax.Index):
		return target.Kids[0].Is(syntax.Name) && g.own[target.Kids[0].Text]
	case !target.Is(syntax.Name) || g.old[target.Text] && target.Text != "_":
		return false
	}
	g.own[target.Text] = true
	return true
}
