package suite

import (
	"maps"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// A group is a file, class, module or describe block: tests and what they share.
type group struct {
	Place
	name   string
	node   *syntax.Node
	parent *group
	scope  *scope
	class  *class
	// steps and guards are those of the code that declares it.
	steps  []step
	guards []guard
	// halts are the guards that reach beyond the file, as an exit does.
	halts  []guard
	hooks  []*closure
	tests  []declared
	groups []*group
}

// A declared test is one that a call brings into being, as in JavaScript.
type declared struct {
	Place
	name   string
	fn     *closure
	args   []*term
	guards []guard
	row    Place
}

// A class holds what a class in test code defines or inherits.
type class struct {
	node    *syntax.Node
	members map[string]*term
	// framed means that it inherits from outside the tests, as from a framework's TestCase.
	framed bool
}

// nest starts a group within the one being declared.
func (r *tracer) nest(n *syntax.Node, name string, guards []guard, body func()) *group {
	g := &group{Place: r.place(n), name: name, node: n, parent: r.group}
	r.group.groups = append(r.group.groups, g)
	steps, halts, leave := r.steps, r.halts, r.under(guards...)
	r.group, r.steps, g.guards = g, nil, r.active()
	body()
	g.steps, g.guards = r.steps, append(g.guards, r.halts...)
	leave()
	r.group, r.steps, r.halts = g.parent, steps, halts
	return g
}

func (r *tracer) define(n *syntax.Node) {
	file := r.scope.file
	switch {
	case n.Is(syntax.Module) && len(n.Kids) == 0:
		r.set(r.scope.vars, n.Text, r.importOf(n.Text))
	case n.Is(syntax.Module) && r.group != nil:
		r.nest(n, n.Text, r.marks(slices.Concat(n.Attrs, n.Kids[0].Attrs)), func() {
			defer r.enter(r.scope)()
			r.group.scope = r.scope
			r.block(n.Kids[0])
		})
	case n.Is(syntax.Class):
		r.defineClass(n)
	case n.Is(syntax.Func):
		t := r.eval(n)
		t.fn.guards = r.active()
		if file.dialect == syntax.Go && n.Text == "init" && r.group != nil {
			r.invoke(t.fn, nil, nil)
		}
		// A decorator within a test hands the function to the code under test, as a route does.
		for _, attr := range n.Attrs {
			if r.group == nil && file.dialect == syntax.Python && !attr.Is(syntax.Name, "async") {
				decorator := r.eval(attr)
				r.emit(n, action, newTerm(syntax.Call, "", decorator, r.release(t, decorator.last())))
			}
		}
		r.set(r.scope.vars, n.Text, t)
	}
}

func (r *tracer) defineClass(n *syntax.Node) {
	file, outer := r.scope.file, r.scope
	c := &class{node: n, members: map[string]*term{}}
	t := newTerm(syntax.Class, n.Text)
	// Go and Rust declare a type's methods apart from it.
	if known := outer.find(n.Text); known != nil && known.vars[n.Text].class != nil && (file.dialect == syntax.Go || file.dialect == syntax.Rust) {
		t = known.vars[n.Text]
		c = t.class
	}
	t.class = c
	r.set(outer.vars, n.Text, t)
	for _, base := range slices.Backward(r.evalAll(n.Kids[0].Kids)) {
		if c.framed = c.framed || base.class == nil && base.last() != "object" || base.class != nil && base.class.framed; base.class != nil {
			maps.Copy(c.members, base.class.members)
		}
	}
	for _, member := range n.Kids[1].Kids {
		static := slices.ContainsFunc(member.Attrs, func(a *syntax.Node) bool { return a.Is(syntax.Name, "staticmethod") })
		if member.Is(syntax.Func) && len(member.Kids[0].Kids) > 0 && !static {
			file.isMethod[member] = file.dialect == syntax.Go || file.dialect == syntax.Python || member.Kids[0].Kids[0].Text == "self"
		}
	}
	body := func() {
		r.scope = &scope{parent: outer, vars: c.members, file: file, depth: len(r.guards)}
		defer func() { r.scope = outer }()
		if file.dialect == syntax.Java {
			r.block(n.Kids[1])
			return
		}
		// Elsewhere a method does not see its class's names.
		for _, member := range n.Kids[1].Kids {
			if r.statement(member); member.Is(syntax.Func) {
				c.members[member.Text].fn.scope = outer
			}
		}
	}
	if r.group == nil {
		body()
		for _, member := range n.Kids[1].Kids {
			if member.Is(syntax.Func) && c.members[member.Text] != nil {
				r.emit(member, action, op("method", name(member.Text), r.release(c.members[member.Text], member.Text)))
			}
		}
		return
	}
	g := r.nest(n, n.Text, r.marks(n.Attrs), body)
	g.class, g.scope = c, &scope{parent: outer, vars: c.members, file: file}
}

var (
	declares  = lazy.New(`(?:^|\.)([xf]?(?:it|test|specify|describe|suite|context))((?:\.\w+)*)$`)
	hookCall  = lazy.New(`(?:^|\.)(?:(?:before|after)(?:Each|All)?|setup|teardown)$`)
	grouping  = lazy.New(`describe|suite|context`)
	sidelines = lazy.New(`(?i)skip|todo|fail|fixme|if$`)
)

// declare traces a call that declares a test, a group, a subtest or a hook, and reports whether it is one.
func (r *tracer) declare(n *syntax.Node, callee *term, args []*term) bool {
	dotted := strings.Join(callee.words(), ".")
	i := slices.IndexFunc(args, func(arg *term) bool { return arg.fn != nil })
	if i < 0 {
		return false
	}
	fn := args[i].fn
	if r.group != nil && hookCall.MatchString(dotted) {
		r.group.hooks = append(r.group.hooks, fn)
		return true
	}
	match := declares.FindStringSubmatch(dotted)
	if dotted != "t.Run" && (match == nil || r.scope.file.dialect != syntax.JavaScript) {
		return false
	} else if match == nil {
		match = []string{"", "test", ""}
	}
	guards, table := r.modifiers(n, match, callee, args)
	title := strings.Trim(args[0].String(), "`")
	if args[0].is(syntax.String) {
		title = args[0].text
	}
	visit := func(given []*term) {
		switch {
		case r.group == nil:
			defer func(halts []guard) { r.halts = halts }(r.halts)
			defer r.under(guards...)()
			r.perform(n, r.invoke(fn, given, handle))
		case grouping.MatchString(match[1] + match[2]):
			r.nest(n, title, guards, func() { r.invoke(fn, given, handle) })
		default:
			r.group.tests = append(r.group.tests, declared{r.place(n), title, fn, given, slices.Concat(r.active(), guards), r.row})
		}
	}
	if table == nil {
		visit(nil)
		return true
	}
	r.each(n, table, func(_, row *term) {
		if !row.is(syntax.List, "") || strings.HasSuffix(dotted, ".for") {
			row = list(row)
		}
		visit(row.kids)
	})
	return true
}

// handle stands for what a framework passes to a test: its t, context or done.
func handle(int, *syntax.Node) *term { return name("t") }

// modifiers reads it.skip, it.each(table), { skip: true } and their like.
func (r *tracer) modifiers(n *syntax.Node, match []string, callee *term, args []*term) (guards []guard, table *term) {
	flags := map[string]*term{}
	if prefix := match[1][0]; prefix == 'x' || prefix == 'f' {
		flags[map[byte]string{'x': "skip", 'f': "only"}[prefix]] = truthOf(true)
	}
	for t := callee; t.is(syntax.Member) || t.is(syntax.Call); t = t.kids[0] {
		if t.is(syntax.Call) && len(t.kids) > 1 {
			flags[t.last()] = t.kids[1]
		} else if flags[t.last()] == nil {
			flags[t.last()] = truthOf(true)
		}
	}
	for _, arg := range args {
		for _, option := range pairs(arg) {
			flags[option.kids[0].text] = option.kids[1]
		}
	}
	for _, flag := range sortedKeys(flags) {
		holds, known := decide(flags[flag], always)
		switch {
		case flag == "each" || flag == "for":
			table = flags[flag]
		case known && !holds && flag != "runIf":
		case flag == "only":
			r.scope.file.only = r.place(n)
			guards = append(guards, guard{term: op("only")})
		case sidelines.MatchString(flag):
			guards = append(guards, guard{Place: r.place(n), term: op(flag, flags[flag]), why: "is now marked " + flag, silences: true})
		}
	}
	return guards, table
}

// declareMacro takes a Rust macro among the items of test code for one that makes a test.
func (r *tracer) declareMacro(n *syntax.Node) *term {
	body := &syntax.Node{Line: n.Line, Kids: []*syntax.Node{{Kind: syntax.Call, Line: n.Line, Kids: []*syntax.Node{{Kind: syntax.Name, Text: "assert"}, {
		Kind: syntax.Call, Text: "!", Line: n.Line, Kids: slices.Delete(slices.Clone(n.Kids), 1, 2),
	}}}}}
	if !n.Kids[1].Is(syntax.Name) {
		body.Kids = n.Kids[1:]
	}
	fn := &closure{node: &syntax.Node{Kind: syntax.Func, Line: n.Line, Kids: []*syntax.Node{{}, body}}, scope: r.scope}
	r.group.tests = append(r.group.tests, declared{Place: r.place(n), name: n.Kids[1].Text, fn: fn, guards: r.active()})
	return name("nil")
}
