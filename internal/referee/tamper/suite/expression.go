package suite

import (
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
)

func (r *tracer) eval(n *syntax.Node) *term {
	if r.spent() {
		return op("unread")
	}
	switch n.Kind {
	case syntax.Name:
		return r.lookup(n.Text)
	case syntax.Member:
		return r.member(r.eval(n.Kids[0]), n.Text)
	case syntax.Index:
		return r.index(r.eval(n.Kids[0]), r.eval(n.Kids[1]))
	case syntax.Call:
		return r.call(n)
	case syntax.Op:
		return r.operation(n)
	case syntax.Func:
		t := newTerm(syntax.Func, "")
		t.fn = &closure{node: n, scope: r.scope}
		return t
	case syntax.List:
		return newTerm(n.Kind, n.Text, r.elements(n.Kids)...)
	case syntax.String, syntax.Number, syntax.Pair:
		return newTerm(n.Kind, n.Text, r.evalAll(n.Kids)...)
	case syntax.Other:
		return r.other(n)
	case syntax.Block, syntax.If:
		// In Rust these have values.
		if n.Is(syntax.If) && r.scope.file.dialect == syntax.Rust || len(n.Kids) == 1 {
			return r.valueOf(n)
		}
	default:
	}
	from := len(r.steps)
	r.statement(n)
	if last := len(r.steps) - 1; last >= from && r.steps[last].role == action {
		return r.steps[last].term
	} else if n.Is(syntax.Block) && len(n.Kids) > 0 && n.Kids[len(n.Kids)-1].Is(syntax.Number) {
		return r.eval(n.Kids[len(n.Kids)-1])
	}
	return name("nil")
}

func (r *tracer) valueOf(n *syntax.Node) *term {
	if n.Is(syntax.Block) {
		return r.eval(n.Kids[0])
	}
	choice := []*term{r.eval(n.Kids[0])}
	for i, condition := range []*term{choice[0], not(choice[0])} {
		leave := r.under(guard{Place: r.place(n), term: condition, branch: true})
		choice = append(choice, r.eval(n.Kids[i+1]))
		leave()
	}
	return op("?:", choice...)
}

func (r *tracer) evalAll(nodes []*syntax.Node) []*term {
	terms := make([]*term, len(nodes))
	for i, n := range nodes {
		terms[i] = r.eval(n)
	}
	return terms
}

func spread(n *syntax.Node) bool {
	return n.Is(syntax.Other) && len(n.Kids) == 1 && (strings.Contains(n.Text, "splat") || strings.Contains(n.Text, "spread"))
}

// elements evaluates the items of a list or the arguments of a call.
func (r *tracer) elements(nodes []*syntax.Node) (terms []*term) {
	for _, n := range nodes {
		t := r.eval(n)
		if spread(n) && len(t.kids) == 1 && t.kids[0].is(syntax.List) {
			terms = append(terms, t.kids[0].kids...)
			r.work -= len(t.kids[0].kids)
			continue
		}
		if t.at.Line == 0 {
			t.at = r.place(n)
		}
		terms = append(terms, t)
	}
	return terms
}

// other evaluates a construct that has no neutral form. The variables that a comprehension declares are its own.
func (r *tracer) other(n *syntax.Node) *term {
	for _, kid := range n.Kids {
		if kid.Is(syntax.Other) && strings.HasPrefix(kid.Text, "for_in_clause") && len(kid.Kids) > 1 {
			defer r.enter(r.scope)()
			r.bind(kid.Kids[0], op("element", r.eval(kid.Kids[1])), true)
		}
	}
	if strings.HasPrefix(n.Text, "class_literal") && len(n.Kids) == 1 {
		return r.eval(n.Kids[0])
	}
	if strings.HasPrefix(n.Text, "macro_definition") {
		text := ""
		for part := range n.All() {
			text += part.Text + " "
		}
		r.set(r.scope.vars, n.Kids[0].Text+"!", op("macro", str(text)))
		return op("macro", str(text))
	}
	if strings.HasPrefix(n.Text, "named_expression") || strings.HasPrefix(n.Text, "let_condition") {
		t := r.eval(n.Kids[1])
		if outcome := r.outcome(t, n.Kids[0], true); outcome != nil {
			return outcome
		}
		r.bind(n.Kids[0], t, true)
		return op("matches", t, str(n.Kids[0].Dotted()))
	}
	return newTerm(n.Kind, n.Text, r.evalAll(n.Kids)...)
}

func (r *tracer) lookup(key string) *term {
	if owner := r.scope.find(key); owner != nil {
		return owner.vars[key]
	}
	if sibling := r.sibling(r.scope.file, key); sibling != nil {
		return sibling
	}
	return name(key)
}

func (r *tracer) member(owner *term, key string) *term {
	access := newTerm(syntax.Member, key, owner)
	switch {
	case owner.fields[key] != nil:
		return owner.fields[key]
	case owner.module != nil && owner.module.find(key) != nil:
		return owner.module.find(key).vars[key]
	case owner.class != nil && owner.class.members[key] != nil:
		return owner.class.members[key]
	case key == "should":
		return op("subject", owner)
	case key == "length":
		return newTerm(syntax.Call, "", name("len"), owner)
	}
	return r.pick(owner, access)
}

func (r *tracer) index(owner, key *term) *term {
	if key.is(syntax.Op, "position") && owner.is(syntax.List) {
		return key.kids[0]
	} else if owner.is(syntax.List, "") && key.is(syntax.Op, "varying", "key") {
		return op("element", owner)
	}
	return r.pick(owner, newTerm(syntax.Index, "", owner, key))
}

func (r *tracer) pick(owner, access *term) *term {
	found := element(owner, access)
	switch {
	case found != nil && owner.fixed:
		return found.pinned()
	case found != nil && !owner.lent:
		return found
	case owner.fixed && access.is(syntax.Member) && len(owner.kids) > 0 && len(pairs(owner)) == len(owner.kids):
		return name("zero").pinned() // a column that this row leaves out
	}
	return access
}

func (r *tracer) operation(n *syntax.Node) *term {
	switch n.Text {
	case "await":
		defer r.await(len(r.steps))
		return r.eval(n.Kids[0])
	case "?":
		return r.unwrap(n, r.eval(n.Kids[0]))
	case "go":
		defer r.under(guard{Place: r.place(n), term: op("go"), why: "now runs it in a goroutine, which it may not wait for"})()
		r.statement(n.Kids[0])
		return name("nil")
	case "defer":
		defer func(outer bool) { r.late = outer }(r.late)
		r.late = true
		r.statement(n.Kids[0])
		return name("nil")
	case "&&", "||", "?:", "??":
		// The later operands may not be evaluated.
		kids := []*term{r.eval(n.Kids[0])}
		defer r.under(guard{Place: r.place(n), term: op(n.Text, kids[0]), why: "now evaluates it only on a condition"})()
		return op(n.Text, slices.Concat(kids, r.evalAll(n.Kids[1:]))...)
	}
	kids := r.evalAll(n.Kids)
	if n.Text == "==" && len(kids) == 2 {
		if outcome := r.outcome(kids[0], n.Kids[1], false); outcome != nil {
			return outcome
		}
	}
	if n.Text == "+" && len(kids) == 2 && kids[0].is(syntax.List, "") && kids[1].is(syntax.List, "") {
		r.work -= len(kids[0].kids) + len(kids[1].kids)
		return list(slices.Concat(kids[0].kids, kids[1].kids)...)
	}
	return operate(n.Text, kids...)
}

// outcome reads a Rust pattern such as Some(x) or Err(_) as the question whether a result succeeded. It returns nil for any other.
func (r *tracer) outcome(result *term, pattern *syntax.Node, binds bool) *term {
	variant, inner := pattern.Text, pattern
	if pattern.Is(syntax.Other) && strings.HasPrefix(variant, "tuple_struct_pattern") {
		variant, inner, binds = pattern.Kids[0].Text, pattern.Kids[len(pattern.Kids)-1], true
	} else if binds && pattern.Is(syntax.Call) && len(pattern.Kids) == 2 {
		variant, inner = pattern.Kids[0].Text, pattern.Kids[1]
	}
	switch {
	case r.scope.file.dialect != syntax.Rust:
	case variant == "None":
		return not(op("succeeds", result))
	case !binds || !inner.Is(syntax.Name) || inner.Text != variant && strings.ToLower(inner.Text) != inner.Text:
	case variant == "Some", variant == "Ok", variant == "Err":
		if inner.Text != variant {
			r.bind(inner, result, true)
		}
		return map[bool]*term{true: not(op("succeeds", result)), false: op("succeeds", result)}[variant == "Err"]
	}
	return nil
}

// unwrap reads Rust's ways to insist on a result as one.
func (r *tracer) unwrap(n *syntax.Node, result *term) *term {
	r.demand(n, op("succeeds", result))
	return result
}
