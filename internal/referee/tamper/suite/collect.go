package suite

import (
	"maps"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	goTest   = lazy.New(`^(?:Test|Fuzz|Example|Benchmark)(?:$|[^a-z])`)
	testMark = lazy.New(`(?:^|\.)(?:(?:rs)?test|test_case|Test|ParameterizedTest|RepeatedTest|TestFactory)$`)
	hookName = lazy.New(`^(?:(?:async)?(?:[sS]et_?[uU]p|[tT]ear_?[dD]own)_?(?:Class|Module|Test|Suite|method|class|module|function)?)$`)
	static   = lazy.New(`^static$`)
	nested   = lazy.New(`Nested$`)
	hookMark = lazy.New(`(?:^|\.)(?:Before|After)(?:Each|All|Class|Method)?$`)
)

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func marked(n *syntax.Node, pattern *lazy.Regexp) bool {
	return slices.ContainsFunc(n.Attrs, func(attr *syntax.Node) bool { return pattern.MatchString(attr.Dotted()) })
}

func isTest(file *source, g *group, key string, fn *syntax.Node) bool {
	switch file.dialect {
	case syntax.Go:
		return goTest.MatchString(key) && key != "TestMain"
	case syntax.Python:
		return strings.HasPrefix(key, "test") && !marked(fn, fixtureMark)
	case syntax.Java:
		junit3 := g.class != nil && g.class.framed && strings.HasPrefix(key, "test") && !slices.ContainsFunc(file.Root.Kids, func(n *syntax.Node) bool { return n.Is(syntax.Import, "Test") })
		return junit3 || marked(fn, testMark)
	default:
		return marked(fn, testMark)
	}
}

// functions returns the names of those that a group defines.
func (g *group) functions() (keys []string) {
	if g.scope != nil {
		keys = slices.DeleteFunc(sortedKeys(g.scope.vars), func(key string) bool { return g.scope.vars[key] == nil || g.scope.vars[key].fn == nil })
	}
	return keys
}

// collect traces every test in a group.
func (r *Reader) collect(file *source, g *group) (tests []*Test) {
	if g.parent == nil || g.class == nil {
		top := &Test{Place: g.Place, Name: g.title("top-level code"), support: true}
		for _, s := range g.steps {
			s.guards = slices.Concat(s.guards, g.guards)
			top.steps = append(top.steps, s)
		}
		tests = append(tests, top)
	}
	var named []declared
	for _, key := range g.functions() {
		fn := g.scope.vars[key].fn
		d := declared{Place: Place{fn.scope.file.path, fn.node.Line}, name: key, fn: fn, guards: fn.guards}
		if isTest(file, g, key, fn.node) {
			named = append(named, d)
		} else if own := g.class != nil && fn.node.Line >= g.Line && d.Path == file.path; own && !g.class.hasTests(file, g) && !repeats(g, key) && (key == "main" || !marked(fn.node, static)) {
			tests = append(tests, r.double(file, g, d))
		}
	}
	for _, d := range slices.Concat(g.tests, named) {
		if !repeats(g, d.name) {
			tests = append(tests, r.trace(file, g, d))
		}
	}
	for _, inner := range g.groups {
		// A later class of the same name replaces an earlier one.
		if now := g.scope; inner.class == nil || now == nil || now.vars[inner.name] == nil || now.vars[inner.name].class == inner.class {
			tests = append(tests, r.collect(file, inner)...)
		}
	}
	return tests
}

// repeats reports whether a method is declared in another part of a Go or Rust type than this one.
func repeats(g *group, key string) bool {
	if g.class == nil || g.scope.file.dialect != syntax.Go && g.scope.file.dialect != syntax.Rust {
		return false
	}
	return g.scope.vars[key] != nil && !slices.Contains(g.node.Kids[1].Kids, g.scope.vars[key].fn.node)
}

func (c *class) hasTests(file *source, g *group) bool {
	return slices.ContainsFunc(g.functions(), func(key string) bool { return isTest(file, g, key, c.members[key].fn.node) })
}

func (g *group) title(name string) string {
	if g.parent == nil {
		return name
	}
	return g.parent.title(g.name + " > " + name)
}

// run traces code as if nothing else had run, and leaves no mark on what runs next.
func (r *Reader) run(file *source, g *group, d declared, body func(*tracer)) *Test {
	t := &tracer{Reader: r, scope: d.fn.scope, work: min(budget, file.work), row: d.row}
	start := t.work
	body(t)
	for _, undo := range slices.Backward(t.undo) {
		undo()
	}
	file.work -= start - t.work + len(t.steps)
	file.spent = file.spent || t.work < 0
	return &Test{Place: d.Place, Name: g.title(d.name), steps: t.steps}
}

// double traces a method of a test double, which only the code under test may call.
func (r *Reader) double(file *source, g *group, d declared) *Test {
	test := r.run(file, g, d, func(t *tracer) {
		t.emit(d.fn.node, action, op("returns", t.release(t.invoke(d.fn, nil, t.unknown(d.name)), d.name)))
	})
	// A Java test without a framework is a main method.
	test.support = d.name != "main"
	return test
}

func (r *Reader) trace(file *source, g *group, d declared) *Test {
	return r.run(file, g, d, func(t *tracer) {
		self := name("self")
		self.fields, self.class = map[string]*term{}, g.class
		if file.dialect == syntax.Java && g.class != nil {
			self.fields = g.class.members
		}
		t.set(file.scope.vars, "self", self)
		t.halts = slices.Concat(d.guards, t.marks(d.fn.node.Attrs), t.placement(file, g, d))
		x := &trial{tracer: t, file: file, group: g, self: self, fixtures: map[string]*term{}}
		t.setup = true
		x.prepare(g)
		t.setup = false
		x.rows(d)
	})
}

// placement returns the guards that come of how a test and its class are declared.
func (r *tracer) placement(file *source, g *group, d declared) (guards []guard) {
	focused := func(guards []guard) bool {
		return slices.ContainsFunc(guards, func(g guard) bool { return g.term.is(syntax.Op, "only") })
	}
	if file.only.Line > 0 && !focused(d.guards) {
		guards = append(guards, guard{Place: file.only, term: op("sidelined"), why: "is now left out, since another test is marked only", silences: true})
	}
	off := func(vars map[string]*term) bool {
		return vars["__test__"] != nil && !vars["__test__"].is(syntax.Name, "true")
	}
	for in := g; in != nil; in = in.parent {
		if in.scope != nil && in.scope.vars["pytestmark"] != nil {
			guards = append(guards, markGuards(in.Place, in.scope.vars["pytestmark"])...)
		}
		if in.scope != nil && off(in.scope.vars) || off(g.fieldsOf(d.name)) {
			guards = append(guards, uncollected(in.Place, "__test__ is set"))
		}
	}
	c := g.class
	switch {
	case file.dialect == syntax.Python && neverRuns(d.fn.node):
		guards = append(guards, guard{Place: d.Place, term: op("suspended"), why: "is now a generator or coroutine, whose body does not run", silences: true})
	case file.dialect == syntax.Python && r.unittest && (c == nil || !c.framed):
		guards = append(guards, uncollected(d.Place, "unittest runs only the methods of a TestCase"))
	case file.dialect == syntax.Python && c != nil && !c.framed && (!strings.HasPrefix(g.name, "Test") || c.members["__init__"] != nil):
		guards = append(guards, uncollected(g.Place, "pytest wants a class named Test… with no __init__"))
	case file.dialect == syntax.Python && c != nil && (c.members["run"] != nil || c.members["__call__"] != nil || c.members["failureException"] != nil):
		guards = append(guards, guard{Place: g.Place, term: op("run"), why: "is now run by its class's own code", silences: true})
	case file.dialect == syntax.Java && c != nil && g.parent.class != nil && !marked(c.node, nested):
		guards = append(guards, uncollected(g.Place, "its class is not marked Nested"))
	case file.dialect == syntax.Java && marked(d.fn.node, static):
		guards = append(guards, uncollected(d.Place, "it is static"))
	case file.dialect == syntax.Go && c != nil:
		guards = append(guards, uncollected(d.Place, "it is a method"))
	}
	return guards
}

// neverRuns reports whether a Python test yields, or is async for no reason.
func neverRuns(fn *syntax.Node) bool {
	if slices.ContainsFunc(fn.Kids[1].Kids, func(n *syntax.Node) bool { return n.Is(syntax.Jump, "yield") }) {
		return true
	}
	return len(fn.Attrs) == 1 && fn.Attrs[0].Is(syntax.Name, "async") &&
		!slices.ContainsFunc(slices.Collect(fn.All()), func(n *syntax.Node) bool { return n.Is(syntax.Op, "await") })
}

func (g *group) fieldsOf(key string) map[string]*term {
	if g.scope == nil || g.scope.vars[key] == nil {
		return nil
	}
	return g.scope.vars[key].fields
}
