package suite

import (
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/sys/lazy"
)

func (r *tracer) loop(n *syntax.Node) {
	target, body := n.Kids[0], n.Kids[2]
	_, leave := r.push("break", nil)
	defer leave()
	turn := func(bind func()) {
		if r.scope.file.dialect != syntax.Python {
			defer r.enter(r.scope)()
		}
		_, leave := r.push("continue", nil)
		defer leave()
		bind()
		r.statement(body)
	}
	if n.Text == "while" {
		r.repeat(n, func() { turn(func() {}) })
		return
	}
	r.each(n, r.eval(n.Kids[1]), func(key, row *term) {
		turn(func() {
			if n.Text == "range" {
				row = list(key, row)
			}
			r.bind(target, row, true)
		})
	})
}

// repeat unrolls a loop that counts through a table, and takes one turn of any other.
func (r *tracer) repeat(n *syntax.Node, turn func()) {
	more := func() (holds, known bool) {
		t := r.eval(n.Kids[1])
		if !t.is(syntax.Op, "<", "<=") || !t.kids[1].is(syntax.Call) || compute(t.kids[1]).is(syntax.Number, "0") {
			return false, false
		}
		return relate(t.text, t.kids[0], compute(t.kids[1]))
	}
	holds, known := more()
	for ; holds && known && !r.spent(); holds, known = more() {
		turn()
	}
	if known {
		return
	}
	for part := range n.Kids[2].All() {
		if !part.Is(syntax.Assign) || !part.Kids[0].Is(syntax.Name) || part.Text == ":=" {
			continue
		}
		if key := part.Kids[0].Text; r.scope.find(key) != nil && r.lookup(key).literal() {
			r.set(r.scope.find(key).vars, key, varying(key, r.lookup(key)))
		}
	}
	defer r.under(guard{Place: r.place(n), term: r.eval(n.Kids[1])})()
	turn()
}

// varying stands for a variable that may have been assigned since it had a value.
func varying(label string, first *term) *term {
	if first.is(syntax.Op, "varying") {
		return first
	}
	t := op("varying", first)
	t.label = label
	return t
}

// each visits every row of a table that is written out, or else one that stands for them all.
func (r *tracer) each(n *syntax.Node, table *term, visit func(key, row *term)) {
	if table.fixed && table.is(syntax.Name, "zero", "nil") {
		return
	} else if !table.is(syntax.List) || len(table.kids) == 0 {
		defer r.under(guard{Place: r.place(n), term: op("each", table), why: "now runs it in a loop that may be empty"})()
		visit(op("key", table), op("element", table))
		return
	}
	outer := r.row
	defer func() { r.row = outer }()
	for _, row := range table.kids {
		if row.at.Line > 0 {
			r.row = row.at
		}
		key := op("position", row.pinned())
		if row.is(syntax.Pair) && r.scope.file.dialect == syntax.Go {
			key, row = row.kids[0], row.kids[1]
		} else if row.is(syntax.Pair) {
			row = row.kids[0]
		}
		visit(key.pinned(), row.pinned())
	}
}

var catchesFailure = lazy.New(`^(|Assertion.*|BaseException|Exception|Throwable|Error)$`)

func (r *tracer) try(n *syntax.Node) {
	catches, finally := n.Kids[1:len(n.Kids)-1], n.Kids[len(n.Kids)-1]
	body := n.Kids[0].Kids
	if len(body) == 1 && body[0].Is(syntax.Block) {
		body = body[0].Kids
	}
	if len(catches) == 1 && len(body) > 1 && givesUp(body[len(body)-1]) && !r.swallow(n, r.eval(catches[0].Kids[0]).kids).silences {
		caught := r.expectError(n, r.eval(catches[0].Kids[0]).kids, func() { r.block(&syntax.Node{Kids: body[:len(body)-1]}) })
		r.set(r.scope.vars, catches[0].Text, caught)
		r.statement(catches[0].Kids[1])
		r.statement(finally)
		return
	}
	var guards []guard
	for _, c := range catches {
		caught := r.eval(c.Kids[0])
		if !slices.ContainsFunc(c.Kids[1].Kids, rethrows) {
			guards = append(guards, r.swallow(c, caught.kids))
		}
	}
	if slices.ContainsFunc(slices.Collect(finally.All()), func(n *syntax.Node) bool { return n.Is(syntax.Jump, "return") }) {
		guards = append(guards, r.swallow(finally, nil))
	}
	leave := r.under(guards...)
	r.statement(n.Kids[0])
	leave()
	for _, c := range catches {
		caught := op("error", r.eval(c.Kids[0]))
		r.set(r.scope.vars, c.Text, caught)
		leave := r.under(guard{Place: r.place(c), term: caught, why: "now runs it only after an error"})
		r.statement(c.Kids[1])
		leave()
	}
	r.statement(finally)
}

// givesUp reports whether a statement fails the test just for being reached.
func givesUp(n *syntax.Node) bool {
	return n.Is(syntax.Call) && fails.MatchString(n.Dotted()) || n.Is(syntax.Jump, "throw") && n.Kids[0].Dotted() == "AssertionError"
}

// expectError traces code that must raise an error, and returns that.
func (r *tracer) expectError(n *syntax.Node, expected []*term, body func()) *term {
	raised := op("raises", expected...)
	r.demand(n, raised)
	defer r.under(r.expecting(n, raised))()
	body()
	return op("error")
}

func (r *tracer) expecting(n *syntax.Node, raised *term) guard {
	g := r.swallow(n, raised.kids[:min(1, len(raised.kids))])
	g.term, g.why = op("raises"), "now expects an error from it"
	return g
}

func rethrows(n *syntax.Node) bool {
	callee := n.Dotted()
	return n.Is(syntax.Jump, "throw") || n.Is(syntax.Call) && (strings.HasSuffix(callee, "fail") || callee == "done" && len(n.Kids) > 1)
}

func (r *tracer) swallow(n *syntax.Node, types []*term) guard {
	broad := len(types) == 0
	for part := range parts(types...) {
		broad = broad || !part.is(syntax.List) && catchesFailure.MatchString(part.last())
	}
	return guard{Place: r.place(n), term: op("catch", types...), why: "now catches the error that would fail it", silences: broad}
}

func (r *tracer) with(n *syntax.Node) {
	var guards []guard
	for _, item := range n.Kids[:len(n.Kids)-1] {
		source := item
		if item.Is(syntax.Assign) {
			source = item.Kids[1]
		}
		t := r.eval(source)
		switch {
		case t.is(syntax.Op, "raises"):
			guards = append(guards, r.expecting(item, t))
		case t.is(syntax.Call) && t.last() == "suppress":
			guards = append(guards, r.swallow(item, t.kids[1:]))
		case t.last() != "subTest":
			r.perform(item, t)
		}
		if t.is(syntax.Op, "raises") {
			t = op("error")
		}
		if item.Is(syntax.Assign) {
			r.bind(item.Kids[0], t, true)
		}
	}
	defer r.under(guards...)()
	r.statement(n.Kids[len(n.Kids)-1])
}
