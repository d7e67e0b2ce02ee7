package tamper

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/referee/testdiff"
)

// A scope holds the expression that each name stands for.
type scope struct {
	parent *scope
	values map[string]*syntax.Node
}

func (s *scope) inner() *scope { return &scope{s, map[string]*syntax.Node{}} }

func (s *scope) lookup(name string) *syntax.Node {
	for ; s != nil; s = s.parent {
		if value, bound := s.values[name]; bound {
			return value
		}
	}
	return nil
}

// bind gives a value to a name, or its parts to the names of a pattern.
func (s *scope) bind(target, value *syntax.Node) {
	switch {
	case target.Is(syntax.Name), target.Is(syntax.Member) && target.Kids[0].Is(syntax.Name, "self"):
		s.values[target.Text] = value
	case target.Is(syntax.List):
		for i, part := range target.Kids {
			switch {
			case part.Is(syntax.Pair):
				s.bind(part.Kids[1], field(value, part.Kids[0].Text))
			case value.Is(syntax.List) && len(value.Kids) == len(target.Kids):
				s.bind(part, value.Kids[i])
			default:
				s.bind(part, value)
			}
		}
	}
}

// field returns a member of a value, which is written out if the value is a record.
func field(value *syntax.Node, name string) *syntax.Node {
	if value.Is(syntax.List) {
		for _, kid := range value.Kids {
			if kid.Is(syntax.Pair) && kid.Kids[0].Text == name {
				return kid.Kids[1]
			}
		}
		if len(value.Kids) > 0 && value.Kids[0].Is(syntax.Pair) {
			return &syntax.Node{} // a field that is left out
		}
	}
	return &syntax.Node{Kind: syntax.Member, Text: name, Kids: []*syntax.Node{value}}
}

// A walker goes through tests with their variables, tables and helpers written out, and notes each check.
type walker struct {
	path, test string
	found      []example
	// done holds what the test has done so far.
	done example
	// work is how many more nodes it may visit, and depth is the number of helpers that it is in.
	work, depth int
}

// runTest runs a test once for each row that its marks give it.
func (w *walker) runTest(test *syntax.Node, s *scope) {
	if !test.Is(syntax.Func) {
		w.run(test, s)
		return
	}
	params := slices.DeleteFunc(slices.Clone(test.Kids[0].Kids), func(p *syntax.Node) bool { return p.Is(syntax.Name, "self") })
	for _, param := range params {
		// A parameter may be named for a fixture.
		if fixture := s.lookup(param.Text); fixture != nil && fixture.Is(syntax.Func) {
			s.bind(param, w.call(fixture, nil, s))
		}
	}
	for _, mark := range test.Attrs {
		name := leaf(mark.Dotted())
		switch {
		case name == "parametrize" && len(mark.Kids) > 2:
			names := &syntax.Node{Kind: syntax.List}
			for word := range strings.FieldsSeq(strings.ReplaceAll(spell(mark.Kids[1]), ",", " ")) {
				names.Kids = append(names.Kids, &syntax.Node{Kind: syntax.Name, Text: word})
			}
			w.repeat(names, rows(w.value(mark.Kids[2], s)), test.Kids[1], s)
			return
		case strings.HasSuffix(name, "Source") && len(mark.Kids) > 1:
			w.repeat(&syntax.Node{Kind: syntax.List, Kids: params}, csv(mark.Kids[1]), test.Kids[1], s)
			return
		}
	}
	w.run(test.Kids[1], s)
}

// rows returns the elements of a list that is written out, or else the value itself.
func rows(table *syntax.Node) []*syntax.Node {
	for table.Is(syntax.Call) && len(table.Kids) <= 2 {
		// As in table.items(), table.iter(), Object.entries(table) and enumerate(table).
		switch {
		case len(table.Kids) == 1 && len(table.Kids[0].Kids) == 1:
			table = table.Kids[0].Kids[0]
		case len(table.Kids) == 2 && table.Kids[1].Is(syntax.List):
			table = table.Kids[1]
		default:
			return []*syntax.Node{table}
		}
	}
	if !table.Is(syntax.List) {
		return []*syntax.Node{table}
	}
	found := slices.Clone(table.Kids)
	for i, row := range found {
		if row.Is(syntax.Pair) {
			found[i] = &syntax.Node{Kind: syntax.List, Kids: row.Kids}
		} else if row.Is(syntax.Call) && leaf(row.Dotted()) == "param" {
			isOption := func(n *syntax.Node) bool { return n.Is(syntax.Pair) }
			found[i] = &syntax.Node{Kind: syntax.List, Kids: slices.DeleteFunc(slices.Clone(row.Kids[1:]), isOption)}
		}
	}
	return found
}

// csv returns the rows of one of JUnit's sources, whose values may be written between commas.
func csv(source *syntax.Node) (found []*syntax.Node) {
	if source.Is(syntax.Pair) {
		source = source.Kids[1]
	}
	for _, written := range rows(source) {
		row := &syntax.Node{Kind: syntax.List}
		for cell := range strings.SplitSeq(written.Text, ",") {
			value := &syntax.Node{Kind: syntax.String, Text: strings.Trim(cell, " '")}
			if _, err := strconv.ParseFloat(value.Text, 64); err == nil {
				value.Kind = syntax.Number
			}
			row.Kids = append(row.Kids, value)
		}
		found = append(found, row)
	}
	return found
}

// repeat runs a body for each row, as if the others had not been run.
func (w *walker) repeat(target *syntax.Node, table []*syntax.Node, body *syntax.Node, s *scope) {
	before := w.done
	for _, row := range table {
		inner := s.inner()
		if target.Is(syntax.List) && len(target.Kids) == 1 && !target.Kids[0].Is(syntax.Pair) {
			inner.bind(target.Kids[0], row)
		} else {
			inner.bind(target, row)
		}
		w.done = before.continued()
		w.run(body, inner)
	}
}

func (w *walker) run(n *syntax.Node, s *scope) {
	w.work--
	if w.work < 0 {
		return
	}
	switch {
	case n.Is(syntax.Assign):
		value := w.value(n.Kids[1], s)
		if n.Kids[0].Is(syntax.Index) || n.Kids[0].Is(syntax.Member) && !n.Kids[0].Kids[0].Is(syntax.Name, "self") {
			w.done.take(value, w.done.Inputs, map[*syntax.Node]bool{})
		}
		s.bind(n.Kids[0], value)
	case n.Is(syntax.Loop, "each"):
		w.repeat(n.Kids[0], rows(w.value(n.Kids[1], s)), n.Kids[2], s)
	case n.Is(syntax.Loop, "range"):
		table, target := w.value(n.Kids[1], s), n.Kids[0]
		if table.Text != "map" {
			target = target.Kids[1]
		}
		w.repeat(target, rows(table), n.Kids[2], s)
	case n.Is(syntax.If) && (testdiff.Fails(n.Kids[1]) || w.depth > 0 && !n.Has(testdiff.IsAssertion)):
		w.check(n, w.value(n.Kids[0], s))
		w.run(n.Kids[2], s)
	case n.Is(syntax.Call):
		w.statement(n, s)
	case n.Is(syntax.Func):
		s.values[n.Text] = n
	case n.Is(syntax.Import) && len(n.Kids) == 2 && n.Kids[1].Text != n.Text:
		s.values[n.Text] = &syntax.Node{Kind: syntax.Name, Text: n.Kids[1].Text}
	case n.Is(syntax.Jump, "return") && w.depth > 0:
		s.values["return"] = w.value(n.Kids[0], s)
		w.run(n.Kids[0], s)
	default:
		for _, kid := range n.Kids {
			w.run(kid, s)
		}
	}
}

// statement runs a call that stands alone.
func (w *walker) statement(call *syntax.Node, s *scope) {
	callee, args := call.Kids[0], call.Kids[1:]
	at := slices.IndexFunc(args, func(arg *syntax.Node) bool { return arg.Is(syntax.Func) })
	helper := w.helper(callee, s)
	switch {
	case helper != nil:
		w.call(helper, args, s)
	case testdiff.IsAssertion(call):
		w.check(call, w.value(call, s))
	case at >= 0 && callee.Is(syntax.Member, "forEach"):
		w.repeat(args[at].Kids[0], rows(w.value(callee.Kids[0], s)), args[at].Kids[1], s)
	case at >= 0 && callee.Is(syntax.Call) && len(callee.Kids) == 2:
		w.repeat(args[at].Kids[0], rows(w.value(callee.Kids[1], s)), args[at].Kids[1], s)
	case at >= 0:
		w.run(args[at].Kids[1], s)
	default:
		w.done.take(w.value(call, s), w.done.Inputs, map[*syntax.Node]bool{})
	}
}

func (w *walker) check(at, condition *syntax.Node) {
	x := w.done.continued()
	x.Path, x.Test, x.Line = w.path, w.test, at.Line
	seen := map[*syntax.Node]bool{}
	x.take(condition, x.Expected, seen)
	w.work -= len(seen)
	w.found = append(w.found, x)
}

// helper returns the function of the tests' own that a callee names, or nil.
func (w *walker) helper(callee *syntax.Node, s *scope) *syntax.Node {
	const deepest = 4
	own := callee.Is(syntax.Name) || callee.Is(syntax.Member) && callee.Kids[0].Is(syntax.Name, "self")
	if fn := s.lookup(callee.Text); own && fn != nil && fn.Is(syntax.Func) && w.depth < deepest {
		return fn
	}
	return nil
}

// call runs a helper, and returns the expression that it returns.
func (w *walker) call(fn *syntax.Node, args []*syntax.Node, s *scope) *syntax.Node {
	inner := s.inner()
	inner.values["return"] = &syntax.Node{}
	params := slices.DeleteFunc(slices.Clone(fn.Kids[0].Kids), func(p *syntax.Node) bool { return p.Is(syntax.Name, "self") })
	for i, arg := range args {
		switch {
		case arg.Is(syntax.Pair):
			inner.values[arg.Kids[0].Text] = w.value(arg.Kids[1], s)
		case i < len(params) && params[i].Is(syntax.Pair):
			inner.bind(params[i].Kids[0], w.value(arg, s))
		case i < len(params):
			inner.bind(params[i], w.value(arg, s))
		}
	}
	w.depth++
	w.run(fn.Kids[1], inner)
	w.depth--
	return inner.values["return"]
}

// value returns an expression with each name replaced by what it stands for.
func (w *walker) value(n *syntax.Node, s *scope) *syntax.Node {
	w.work--
	isDeclaration := n.Is(syntax.Func) && w.depth == 0 && n.Text != ""
	if w.work < 0 || isDeclaration {
		return n
	}
	ofSelf := n.Is(syntax.Member) && n.Kids[0].Is(syntax.Name, "self")
	if bound := s.lookup(n.Text); bound != nil && (n.Is(syntax.Name) || ofSelf) {
		return bound
	}
	switch {
	case n.Is(syntax.Member):
		return field(w.value(n.Kids[0], s), n.Text)
	case n.Is(syntax.Call) && w.helper(n.Kids[0], s) != nil:
		return w.call(w.helper(n.Kids[0], s), n.Kids[1:], s)
	case len(n.Kids) == 0:
		return n
	}
	written := *n
	written.Kids = make([]*syntax.Node, len(n.Kids))
	for i, kid := range n.Kids {
		written.Kids[i] = w.value(kid, s)
	}
	if n.Is(syntax.Call) && n.Kids[0].Is(syntax.Member) && written.Kids[0].Empty() {
		// It is a method of the record, and no field that is left out.
		written.Kids[0] = &syntax.Node{Kind: syntax.Member, Text: n.Kids[0].Text, Kids: []*syntax.Node{w.value(n.Kids[0].Kids[0], s)}}
	}
	list := written.Kids[0]
	if n.Is(syntax.Index) && list.Is(syntax.List) {
		if i, err := strconv.Atoi(written.Kids[1].Text); err == nil && i >= 0 && i < len(list.Kids) {
			return list.Kids[i]
		}
		if written.Kids[1].Is(syntax.String) {
			return field(list, written.Kids[1].Text)
		}
	}
	return &written
}
