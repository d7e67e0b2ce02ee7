package outline

import (
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	failure = lazy.New(`^(?:panic|todo|unimplemented|unreachable|bail|Err|Promise\.reject|errors\.New` +
		`|(?:fmt|errors|status)\.Errorf?|log\.(?:Fatal|Panic)f?|(?:os|sys|process)\.[Ee]xit)$`)
	// errorName matches a sentinel such as ErrClosed.
	errorName = lazy.New(`(?:^|\.)(?:[Ee]rr[A-Z]\w*|NotImplemented)$`)
	// wrapper matches calls that only build or convert a value.
	wrapper = lazy.New(`^(?:Ok|Some|vec|make|new|list|dict|set|tuple|frozenset|str|string|bytes|int\d*|float\d*` +
		`|bool|String|Number|Promise\.resolve|` +
		`Collections\.empty\w+|(?:Optional|List|Set|Map|Stream)\.(?:of|empty)` +
		`|(?:Vec|String|Box|\w+Map|\w+Set)\.(?:new|from)|\w+\.default|\.(?:to_string|to_owned|into))$`)
	constructor = lazy.New(`^(?:[Nn]ew|[Mm]ake|[Dd]efault)`)
	collection  = lazy.New(`(?:List|Map|Set|Array|Object|String)$`)
	logging     = lazy.New(`^(?:e?print(?:ln)?|dbg|fmt\.Print\w*|(?:console|log|logger|logging|slog|warnings|System\.out|System\.err)\.\w+)$`)
)

func all(nodes []*syntax.Node, holds func(*syntax.Node) bool) bool {
	return !slices.ContainsFunc(nodes, func(n *syntax.Node) bool { return !holds(n) })
}

// spell joins the names and literals of a tree.
func spell(root *syntax.Node) string {
	var text strings.Builder
	for n := range root.All() {
		text.WriteString(" " + n.Text)
	}
	return text.String()
}

// fails reports whether a statement throws, panics or gives an error.
func fails(n *syntax.Node) bool {
	switch {
	case n.Is(syntax.Jump, "throw"):
		return true
	case n.Is(syntax.Jump, "return"):
		value := n.Kids[0]
		if value.Kind == syntax.List && len(value.Kids) > 0 {
			value = value.Kids[len(value.Kids)-1]
		}
		return fails(value)
	case n.Kind == syntax.Call:
		return failure.MatchString(n.Dotted())
	}
	return errorName.MatchString(n.Dotted())
}

// parts returns what a value is merely put together from, if that is all that it is.
func parts(n *syntax.Node) ([]*syntax.Node, bool) {
	switch {
	case n.Kind == syntax.List, n.Kind == syntax.Pair, n.Empty(), n.Is(syntax.Op, "-") && len(n.Kids) == 1:
		return n.Kids, true
	case n.Kind != syntax.Call:
		return nil, false
	case n.Dotted() == "make", n.Dotted() == "new":
		return nil, true
	case n.Text == "new":
		return n.Kids[1:], collection.MatchString(n.Dotted())
	case strings.HasPrefix(n.Dotted(), "."):
		return n.Kids[0].Kids, wrapper.MatchString(n.Dotted())
	}
	return n.Kids[1:], wrapper.MatchString(n.Dotted())
}

func zero(n *syntax.Node) bool {
	if kids, ok := parts(n); ok {
		return all(kids, zero)
	}
	return n.Is(syntax.Name, "nil", "None", "undefined", "false") || n.Is(syntax.Number, "0") || n.Is(syntax.String, "") || n.Is(syntax.Other, "()")
}

func constant(n *syntax.Node) bool {
	if kids, ok := parts(n); ok {
		return all(kids, constant)
	}
	return zero(n) || n.Kind == syntax.String || n.Kind == syntax.Number || n.Is(syntax.Name, "true")
}

// bulk counts the names and literals that are neither empty values nor part of a failure.
func bulk(n *syntax.Node) int {
	if zero(n) || fails(n) {
		return 0
	}
	total := 0
	if len(n.Kids) == 0 {
		total++
	}
	for _, kid := range n.Kids {
		total += bulk(kid)
	}
	return total
}

// An effort looks for anything that a function computes or changes.
type effort struct {
	params, locals map[string]bool
	// decides means that the function can end in more than one way, so its conditions matter.
	decides bool
	// hollow holds the names of functions that are known to do nothing.
	hollow map[string]bool
}

type function struct {
	*syntax.Node
	dialect syntax.Dialect
}

func (fn function) works(hollow map[string]bool) bool {
	e := effort{params: map[string]bool{"self": true}, locals: map[string]bool{}, hollow: hollow}
	for n := range fn.Kids[0].All() {
		e.params[n.Text] = true
	}
	endings := map[string]bool{}
	for n := range fn.Kids[1].All() {
		switch {
		case n.Kind == syntax.Assign && (n.Text == ":=" || fn.dialect == syntax.Python && n.Text == "="):
			e.locals[n.Kids[0].Dotted()] = true
		case n.Kind == syntax.List && n.Text != "" && len(n.Kids) > 0 && constructor.MatchString(fn.Text):
			return true // filling a record with constants is a constructor's whole job
		case fails(n):
			e.decides = true
		case n.Kind == syntax.Jump:
			endings[spell(n)] = true
		}
	}
	e.decides = e.decides || len(endings) > 1
	return slices.ContainsFunc(statements(fn.Kids[1]), e.in)
}

// in reports whether a node is work. A parameter handed straight back is not.
func (e effort) in(n *syntax.Node) bool {
	if fails(n) || constant(n) {
		return false
	}
	if kids, ok := parts(n); ok {
		return slices.ContainsFunc(kids, e.operand)
	}
	switch name := n.Dotted(); n.Kind {
	case syntax.Name:
		return !e.params[name] && !e.locals[name] && !isCapitalised(name) // a field, or other state
	case syntax.Member:
		owner := n.Kids[0]
		isNamedConstant := owner.Kind == syntax.Name && !e.params[owner.Text] && isCapitalised(n.Text)
		return e.operand(owner) && !isNamedConstant
	case syntax.Call:
		own := n.Kids[0].Kind == syntax.Name || n.Kids[0].Kind == syntax.Member && e.params[n.Kids[0].Kids[0].Text]
		printsInput := slices.ContainsFunc(n.Kids[1:], e.operand) && !unimplemented.MatchString(spell(n))
		return (!own || !e.hollow[n.Kids[0].Text]) && (!logging.MatchString(name) || printsInput)
	case syntax.Assign:
		target := n.Kids[0]
		local := target.Kind == syntax.Name && (e.locals[target.Text] || e.params[target.Text])
		return !discards(target) && (!local || n.Text != "=" && n.Text != ":=" || e.in(n.Kids[1]))
	case syntax.If:
		condition, then, otherwise := n.Kids[0], n.Kids[1], n.Kids[2]
		if zero(condition) {
			return e.in(otherwise)
		}
		conditionMatters := (e.decides || chooses(n)) && e.operand(condition)
		return conditionMatters || e.in(then) || e.in(otherwise)
	case syntax.Block, syntax.Jump:
		return slices.ContainsFunc(n.Kids, e.in)
	case syntax.Loop:
		return e.in(n.Kids[2]) || len(statements(n.Kids[2])) > 0 && e.operand(n.Kids[1])
	default:
		return slices.ContainsFunc(n.Kids, e.operand)
	}
}

// chooses reports whether an If picks between values, or sets a variable.
func chooses(n *syntax.Node) bool {
	return !n.Kids[2].Empty() && spell(n.Kids[1]) != spell(n.Kids[2]) ||
		slices.ContainsFunc(statements(n.Kids[1]), func(n *syntax.Node) bool { return n.Kind == syntax.Assign })
}

func (e effort) operand(n *syntax.Node) bool {
	return n.Kind == syntax.Name && e.params[n.Text] || e.in(n)
}

// isCapitalised reports whether a name is written as constants and types are.
func isCapitalised(name string) bool { return strings.ToLower(name[:1]) != name[:1] }
