package suite

import (
	"slices"

	"github.com/dojo/dojo/internal/lang/syntax"
)

// A scope holds variables.
type scope struct {
	parent *scope
	vars   map[string]*term
	file   *source
	// depth is how many guards enclosed it when it was made.
	depth int
	// wild are the test modules whose every name it imports.
	wild []*scope
}

// A closure is a function that is defined in test code.
type closure struct {
	node  *syntax.Node
	scope *scope
	// guards are those that its definition is under.
	guards []guard
}

// A frame is a call or a turn of a loop, which a jump can end early.
type frame struct {
	// ends is the jump that ends it: return, continue or break.
	ends string
	// depth is how many guards enclosed it.
	depth   int
	exits   []guard
	results []*term
	fn      *syntax.Node
}

// A tracer follows test code and notes its steps.
type tracer struct {
	*Reader
	scope *scope
	group *group
	steps []step
	// guards enclose the code being traced. halts hold from a skip to the end of the test.
	guards, halts []guard
	frames        []*frame
	// failed is set once the branch being traced is sure to have failed the test.
	failed      bool
	setup, late bool
	row         Place
	undo        []func()
	// work counts down, so that no file takes for ever.
	work int
}

// budget is the work that one test may take, which bounds its memory too.
const budget = 300_000

// deepest is how far calls and callbacks are followed into one another.
const deepest = 40

func (r *tracer) place(n *syntax.Node) Place { return Place{r.scope.file.path, n.Line} }

func (r *tracer) enter(parent *scope) (leave func()) {
	outer := r.scope
	r.scope = &scope{parent: parent, vars: map[string]*term{}, file: parent.file, depth: len(r.guards)}
	return func() { r.scope = outer }
}

// under puts guards on whatever is traced until leave is called.
func (r *tracer) under(guards ...guard) (leave func()) {
	outer, failed := r.guards, r.failed
	r.guards = slices.Concat(outer, guards)
	return func() { r.guards, r.failed = outer, failed }
}

func (r *tracer) push(ends string, fn *syntax.Node) (f *frame, leave func()) {
	f = &frame{ends: ends, depth: len(r.guards), fn: fn}
	r.frames = append(r.frames, f)
	return f, func() { r.frames = r.frames[:len(r.frames)-1] }
}

// set writes a variable or field in a way that the end of the test takes back.
func (r *tracer) set(vars map[string]*term, key string, t *term) {
	old := vars[key]
	r.undo = append(r.undo, func() { vars[key] = old })
	vars[key] = t
}

func (s *scope) find(key string) *scope {
	for ; s != nil; s = s.parent {
		if s.vars[key] != nil {
			return s
		}
		for _, w := range s.wild {
			if w.vars[key] != nil {
				return w
			}
		}
	}
	return nil
}

func (r *tracer) active() []guard {
	guards := slices.Concat(r.halts, r.guards)
	for _, f := range r.frames {
		guards = append(guards, f.exits...)
	}
	r.work -= 5 + len(guards)
	return guards
}

func (r *tracer) emit(n *syntax.Node, role role, t *term) {
	// What follows a failure only explains it.
	if !r.failed {
		r.steps = append(r.steps, step{Place: r.place(n), role: role, term: t, guards: r.active(), setup: r.setup, late: r.late, row: r.row, source: n})
	}
}

func (r *tracer) demand(n *syntax.Node, condition *term) *term {
	for _, part := range conjuncts(condition) {
		r.emit(n, check, part)
	}
	return truthOf(true).pinned()
}

// fail reads "if x { fail }" as the demand that x be false.
func (r *tracer) fail(n *syntax.Node) *term {
	outer, condition := r.guards, truthOf(false)
	if last := len(outer) - 1; last >= 0 && outer[last].branch {
		r.guards, condition = outer[:last], not(outer[last].term)
	}
	r.demand(n, condition)
	r.guards, r.failed = outer, true
	return truthOf(false)
}

// escape returns the guard on everything after a jump or skip that is under the given guards.
func (r *tracer) escape(n *syntax.Node, from []guard, why string, silences bool) guard {
	g := guard{Place: r.place(n), term: truthOf(false), why: why, silences: silences || len(from) == 0}
	for i, enclosing := range from {
		if g.silences = g.silences || enclosing.term.is(syntax.Name, "true"); i == 0 {
			g.term = not(enclosing.term)
		} else {
			g.term = op("||", g.term, not(enclosing.term))
		}
	}
	return g
}

func (r *tracer) halt(n *syntax.Node, why string) {
	from := r.guards
	for _, f := range r.frames {
		from = slices.Concat(from, f.exits)
	}
	if !r.failed {
		r.halts = append(slices.Clip(r.halts), r.escape(n, from, why, true))
	}
}

// invoke traces a call of a function that the tests define, and returns its result.
func (r *tracer) invoke(fn *closure, args []*term, missing func(i int, param *syntax.Node) *term) *term {
	if len(r.frames) > deepest || slices.ContainsFunc(r.frames, func(f *frame) bool { return f.fn == fn.node }) {
		return op("recursion", args...)
	}
	defer r.enter(fn.scope)()
	f, leave := r.push("return", fn.node)
	defer leave()
	keywords := list()
	if r.scope.file.dialect == syntax.Python {
		keywords = list(args...)
		args = slices.DeleteFunc(slices.Clone(args), func(arg *term) bool { return arg.is(syntax.Pair) })
	}
	for i, param := range fn.node.Kids[0].Kids {
		target := param
		if param.Is(syntax.Pair) {
			target = param.Kids[0]
		}
		arg := keywords.entry(target.Text)
		switch {
		case variadic(param):
			arg = list(slices.Concat(args[min(i, len(args)):], pairs(keywords))...)
			if len(param.Kids) > 0 {
				target = param.Kids[0]
			}
		case arg != nil:
		case i < len(args):
			arg = args[i]
		case param.Is(syntax.Pair):
			arg = r.eval(param.Kids[1])
		case missing != nil:
			arg = missing(i, param)
		default:
			arg = name("undefined")
		}
		if arg.literal() {
			arg = arg.pinned()
		}
		r.bind(target, arg, true)
	}
	r.block(fn.node.Kids[1])
	if len(f.results) == 1 {
		return f.results[0]
	}
	return op("result", f.results...)
}

func variadic(param *syntax.Node) bool {
	dots := func(n *syntax.Node) bool { return n.Is(syntax.Other) && len(n.Text) > 3 && n.Text[:3] == "..." }
	return param.Is(syntax.Other) && len(param.Kids) > 0 || slices.ContainsFunc(param.Attrs, dots)
}

func pairs(t *term) []*term {
	return slices.DeleteFunc(slices.Clone(t.kids), func(kid *term) bool { return !kid.is(syntax.Pair) })
}

// release hands a value to code that cannot be followed. Any function in it may
// be called from there, so its steps count, under a guard that says so.
func (r *tracer) release(t *term, to string) *term {
	if t.fn != nil && len(r.guards) < deepest {
		at := Place{t.fn.scope.file.path, t.fn.node.Line}
		defer r.under(guard{Place: at, term: op("callback", name(to)), why: "now runs it in a callback, whose failure may never reach it", silences: to == "catch_unwind"})()
		return op("func", r.release(r.invoke(t.fn, nil, r.unknown(to)), to))
	}
	if !t.is(syntax.List) && !t.is(syntax.Pair) || r.spent() {
		return t
	}
	kids := make([]*term, len(t.kids))
	for i, kid := range t.kids {
		kids[i] = r.release(kid, to)
	}
	if slices.Equal(kids, t.kids) {
		return t
	}
	return newTerm(t.kind, t.text, kids...)
}

// unknown makes up the arguments that outside code passes to a function.
func (r *tracer) unknown(from string) func(int, *syntax.Node) *term {
	return func(i int, param *syntax.Node) *term {
		if len(param.Attrs) > 0 && slices.Contains([]string{"testing.T", "testing.TB", "testing.B", "testing.F"}, param.Attrs[0].Dotted()) {
			return name("t")
		}
		return op("argument", num(float64(i)), name(from))
	}
}

func (r *tracer) spent() bool {
	r.work--
	return r.work < 0
}
