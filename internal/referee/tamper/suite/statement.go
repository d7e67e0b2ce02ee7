package suite

import (
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/sys/lazy"
)

func (r *tracer) block(n *syntax.Node) {
	if n.Text == "scope" {
		defer r.enter(r.scope)()
	}
	r.hoist(n)
	for _, kid := range n.Kids {
		r.statement(kid)
	}
}

// hoist makes a block's functions callable from anywhere in it.
func (r *tracer) hoist(n *syntax.Node) {
	for _, kid := range n.Kids {
		if kid.Is(syntax.Func) && kid.Text != "" && r.scope.file.dialect != syntax.Python {
			r.set(r.scope.vars, kid.Text, r.eval(kid))
		}
	}
}

func (r *tracer) statement(n *syntax.Node) {
	if r.spent() {
		return
	}
	if r.scope.file.dialect == syntax.Rust && !n.Is(syntax.Func) && !n.Is(syntax.Module) {
		defer r.under(r.marks(n.Attrs)...)()
	}
	switch n.Kind {
	case syntax.Block:
		r.block(n)
	case syntax.Assign:
		r.assign(n)
	case syntax.If:
		r.branch(n)
	case syntax.Loop:
		r.loop(n)
	case syntax.Try:
		r.try(n)
	case syntax.With:
		r.with(n)
	case syntax.Jump:
		r.jump(n)
	case syntax.Import:
		r.bindImport(n)
	case syntax.Func, syntax.Class, syntax.Module:
		r.define(n)
	default:
		r.perform(n, r.eval(n))
	}
}

// perform notes an expression that is evaluated for its effect.
func (r *tracer) perform(n *syntax.Node, t *term) {
	if subject, words := fluent(t); subject != nil && len(words) > 0 {
		r.matcher(n, subject, words, nil)
	} else if t.is(syntax.Call) && !r.justEmitted(t) || t.is(syntax.Other) && len(t.kids) > 0 || t.is(syntax.Index) || t.is(syntax.Op, "/") {
		r.emit(n, action, t)
		if t.is(syntax.Call) {
			for _, arg := range t.kids[1:] {
				r.lend(arg)
			}
		}
	}
}

func (r *tracer) justEmitted(t *term) bool {
	return len(r.steps) > 0 && parts(r.steps[len(r.steps)-1].term)[t] && r.steps[len(r.steps)-1].role != action
}

func (r *tracer) assign(n *syntax.Node) {
	target := n.Kids[0]
	if n.Kids[1].Empty() {
		for part := range target.All() {
			if part.Is(syntax.Name) && !slices.Contains(target.Attrs, part) {
				r.bind(part, op("unset"), true)
			}
		}
		return
	}
	t := r.eval(n.Kids[1])
	if t.is(syntax.Call) && !r.justEmitted(t) {
		r.emit(n, value, t)
	}
	if n.Text != "=" && n.Text != ":=" {
		old, operator := r.eval(target), strings.TrimSuffix(n.Text, "=")
		if owner := r.scope.find(target.Text); owner != nil && len(r.guards) > owner.depth {
			t = op(operator, old, t)
		} else {
			t = operate(operator, old, t)
		}
	}
	r.bind(target, t, n.Text == ":=")
}

// bind gives a value to a variable, a field or each part of a pattern.
func (r *tracer) bind(target *syntax.Node, t *term, declares bool) {
	switch target.Kind {
	case syntax.Name:
		r.bindName(target, t, declares)
	case syntax.List:
		for i, part := range target.Kids {
			switch {
			case part.Is(syntax.Pair):
				r.bind(part.Kids[1], r.member(t, part.Kids[0].Text), declares)
			case i == 0 && r.scope.file.dialect == syntax.Go && !t.is(syntax.List):
				r.bind(part, t, declares) // so that a function may gain an error result
			default:
				r.bind(part, r.index(t, num(float64(i))), declares)
			}
		}
	case syntax.Member, syntax.Index:
		r.store(target, t)
	default:
		for part := range target.All() {
			if part.Is(syntax.Name) && strings.ToLower(part.Text) == part.Text {
				r.bindName(part, op("part", t), true)
			}
		}
	}
}

func (r *tracer) bindName(target *syntax.Node, t *term, declares bool) {
	owner := r.scope.find(target.Text)
	if t.label == "" && !t.literal() && !t.global() {
		t.label = target.Text
	}
	switch {
	case target.Text == "_":
	case declares, r.scope.file.dialect == syntax.Python && owner != r.scope:
		r.set(r.scope.vars, target.Text, t)
	case owner == nil:
		r.emit(target, patch, op("=", name(target.Text), r.release(t, "=")))
	case len(r.guards) > owner.depth && len(r.frames) > 0:
		// The assignment is a step, so that its conditions are kept: this is how home-made harnesses count failures.
		variable := varying(target.Text, owner.vars[target.Text])
		if t.is(syntax.Op) && len(t.kids) == 2 && t.kids[0] == owner.vars[target.Text] {
			t = op(t.text+"=", t.kids[1])
		}
		r.emit(target, action, op("=", variable, r.release(t, "=")))
		r.set(owner.vars, target.Text, variable)
	default:
		r.set(owner.vars, target.Text, t)
	}
}

func (r *tracer) store(target *syntax.Node, t *term) {
	owner := r.eval(target.Kids[0])
	slot := newTerm(syntax.Member, target.Text, owner)
	if target.Is(syntax.Index) {
		slot = newTerm(syntax.Index, "", owner, r.eval(target.Kids[1]))
	}
	own := owner.is(syntax.Name, "self") || owner.is(syntax.Op, "module") || owner.module != nil
	switch {
	case owner.class != nil && !own && r.scope.file.dialect == syntax.Python:
		r.set(owner.class.members, target.Text, t)
		return
	case owner.global():
		r.emit(target, patch, op("=", slot, r.release(t, "=")))
		return
	case !own:
		t = r.release(t, "=")
		r.emit(target, action, op("=", slot, t))
	}
	if target.Is(syntax.Member) {
		if owner.fields == nil {
			owner.fields = map[string]*term{}
		}
		r.set(owner.fields, target.Text, t)
	} else if owner.is(syntax.List) {
		r.spoil(target.Kids[0], op("=", slot, t))
	}
}

// spoil stops a variable from standing for the literal that it was given.
func (r *tracer) spoil(variable *syntax.Node, by *term) {
	if owner := r.scope.find(variable.Text); owner != nil && variable.Is(syntax.Name) && len(owner.vars[variable.Text].kids) > 0 {
		r.set(owner.vars, variable.Text, op("after", by))
	}
}

func (r *tracer) branch(n *syntax.Node) {
	condition := r.eval(n.Kids[0])
	if holds, known := decide(condition, func(t *term) bool { return t.fixed }); known {
		r.statement(n.Kids[map[bool]int{true: 1, false: 2}[holds]])
		return
	}
	// The other side of a branch that fails is no more conditional than what follows both.
	if r.arm(n, condition, n.Kids[1]) {
		r.statement(n.Kids[2])
	} else {
		r.arm(n, not(condition), n.Kids[2])
	}
}

func (r *tracer) arm(n *syntax.Node, condition *term, body *syntax.Node) (fails bool) {
	var guards []guard
	for _, part := range conjuncts(condition) {
		if holds, known := decide(part, func(t *term) bool { return t.fixed }); !known || !holds {
			holds, known = decide(part, always)
			guards = append(guards, guard{Place: r.place(n), term: part, branch: true, silences: known && !holds})
		}
	}
	defer r.under(guards...)()
	r.statement(body)
	return r.failed
}

var skipError = lazy.New(`Skip|Abort|Assumption|SystemExit`)

func (r *tracer) jump(n *syntax.Node) {
	from := len(r.steps)
	result := r.eval(n.Kids[0])
	switch {
	case n.Text == "throw" && skipError.MatchString(result.last()):
		r.halt(n, "is now skipped")
		return
	case n.Text == "throw", result.is(syntax.Call) && result.last() == "Err" && len(r.frames) == 1:
		r.fail(n)
		return
	}
	r.await(from)
	ends := strings.Replace(n.Text, "yield", "return", 1)
	for _, f := range slices.Backward(r.frames) {
		if f.ends != ends {
			continue
		}
		if !n.Kids[0].Empty() {
			f.results = append(f.results, result)
		}
		if n.Text != "yield" && !r.failed {
			f.exits = append(f.exits, r.escape(n, r.guards[min(f.depth, len(r.guards)):], "can now "+n.Text+" before its assertions", false))
		}
		return
	}
	if n.Text == "return" {
		r.halt(n, "is now cut off by a return")
	}
}

// promise marks the steps from an index on as ones that count only if they are waited for.
func (r *tracer) promise(from int) {
	for i := max(from, 0); i < len(r.steps); i++ {
		r.steps[i].pending = true
	}
}

func (r *tracer) await(from int) {
	for i := from; i < len(r.steps); i++ {
		r.steps[i].pending = false
	}
}
