package suite

import (
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	// harness matches the modules whose assertions, skips and mocks are what their names say.
	harness = lazy.New(`^(?:assert|test|chai|should|expect|vitest|@jest|@playwright|bun|ava|tape?|uvu|mocha|sinon|pytest|unittest|mock|` +
		`numpy/testing|testing|os|sys|process|runtime|log|flag|syscall|std|core|pretty_assertions|org/(?:junit|testng|assertj|hamcrest|mockito)|junit|` +
		`com/google/common/truth|github\.com/stretchr/testify|gotest\.tools)(?:/|$)`)
	quiet = lazy.New(`^(?:(?:fmt|log|console|logging|System\.(?:out|err))\.(?:[Pp]rint\w*|log|info|debug|warn|error)|e?print(?:ln)?|dbg|` +
		`t\.(?:Logf?|Helper|Parallel|diagnostic|log)|self\.(?:timeout|slow))$`)
	fails  = lazy.New(`(?:^|\.)(?:(?:t|tb|T)\.(?:Errorf?|Fatalf?|Fail|FailNow)|log\.(?:Fatal|Panic)\w*|[fF]ail|Fail(?:Now)?f?)$|^(?:panic|unreachable)$`)
	skips  = lazy.New(`(?:^|\.)(?:t|tb|T|self|pytest|Assumptions)\.(?:[sS]kip(?:f|Now|Test)?|xfail|todo|abort)$|^pending$`)
	exits  = lazy.New(`^(?:std\.)?(?:os|sys|process|System|syscall|runtime|pytest)\.(?:_?[eE]xit|Goexit)$|^(?:exit|quit)$`)
	mocks  = lazy.New(`(?i)(?:^|\.)(?:monkeypatch\.(?:set|del)\w+|(?:mock|mocker)\.patch(?:\.\w+)?|(?:jest|vi|mock|sinon)\.(?:(?:do|set|unstable_)?mock(?:Module)?|spyOn|stub\w*|replace\w*|method|getter|module)|setattr|mockStatic|mockConstruction|setenv|set_var|setProperty|expect\.extend)$`)
	writes = lazy.New(`^(?:[sS]et\w*|update|append|push|insert|put|clear|pop|remove|delete|register|assign|defineProperty|Store)$`)
)

func (r *tracer) call(n *syntax.Node) *term {
	if n.Text == "!" && r.group != nil && len(n.Kids) > 1 && len(r.frames) == 0 && n.Kids[0].Text != "vec" {
		return r.declareMacro(n)
	}
	before := len(r.steps)
	callee := r.eval(n.Kids[0])
	if macro := r.scope.find(n.Kids[0].Text + "!"); n.Text == "!" && macro != nil {
		callee = macro.vars[n.Kids[0].Text+"!"]
	}
	if callee.is(syntax.Name, "zero") && n.Kids[0].Is(syntax.Member) {
		callee = newTerm(syntax.Member, n.Kids[0].Text, r.eval(n.Kids[0].Kids[0]))
	}
	args := r.elements(n.Kids[1:])
	if callee.fn != nil && n.Text == "" {
		return r.follow(n, callee.fn, args)
	}
	if subject, words := fluent(callee); subject != nil && len(words) > 0 && !callee.is(syntax.Member, "then", "catch", "finally") {
		return r.matcher(n, subject, words, args)
	}
	root := callee.root()
	if root.is(syntax.Name) || root.is(syntax.Import) && !root.local && harness.MatchString(root.text) || strings.Contains("."+strings.Join(callee.words(), "."), ".t.") {
		if result := r.harness(n, callee, args); result != nil {
			return result
		}
	}
	if result := r.standard(n, callee, args); result != nil {
		return result
	}
	from := len(r.steps)
	if callee.is(syntax.Member, "then") && len(args) == 1 && args[0].fn != nil {
		result := r.invoke(args[0].fn, callee.kids[:1], nil)
		r.promise(from)
		return op("then", callee.kids[0], result)
	}
	for _, given := range append([]*term{callee.object()}, args...) {
		if given.text != "" && given.text != "{}" {
			r.lend(given)
		}
	}
	for i, arg := range args {
		args[i] = r.release(arg, callee.last())
		if arg.is(syntax.Op, "tests") {
			return r.runAll(arg)
		}
	}
	if callee.is(syntax.Member, "then") {
		r.promise(from)
	} else if callee.is(syntax.Member, "catch") && len(args) == 1 && args[0].is(syntax.Op, "func") && len(r.steps) == from {
		r.smother(n, before)
	}
	t := newTerm(syntax.Call, "", append([]*term{callee}, args...)...)
	dotted := strings.Join(callee.words(), ".")
	shared := callee.is(syntax.Member) && writes.MatchString(callee.text) && callee.global() && (len(args) == 0 || callee.kids[0].is(syntax.Member) || args[0].global() || dotted == "flag.Set")
	if shared || dotted == "recover" || dotted == "t" || mocks.MatchString(dotted) {
		r.emit(n, patch, t)
	}
	return t
}

// lend stops the parts of a list or record from standing for what they were given.
func (r *tracer) lend(t *term) {
	if t.is(syntax.List) && !t.lent {
		t.lent = true
		r.undo = append(r.undo, func() { t.lent = false })
	}
}

// smother notes that the steps from an index on are followed by a handler that drops their errors.
func (r *tracer) smother(n *syntax.Node, from int) {
	for i := from; i < len(r.steps); i++ {
		r.steps[i].guards = append(r.steps[i].guards, r.swallow(n, nil))
	}
}

// follow traces a call of a helper, a method included.
func (r *tracer) follow(n *syntax.Node, fn *closure, args []*term) *term {
	params := fn.node.Kids[0].Kids
	if n.Kids[0].Is(syntax.Member) && len(params) > 0 && fn.scope.file.isMethod[fn.node] {
		args = append([]*term{r.lookup(n.Kids[0].Kids[0].Text)}, args...)
	}
	from := len(r.steps)
	result := r.invoke(fn, args, nil)
	// What an async helper checks counts only if its caller waits.
	if slices.ContainsFunc(fn.node.Attrs, func(a *syntax.Node) bool { return a.Is(syntax.Name, "async") }) {
		r.promise(from)
	}
	return result
}

// harness traces a call into the test framework. It returns nil for any other.
func (r *tracer) harness(n *syntax.Node, callee *term, args []*term) *term {
	dotted, done := strings.Join(callee.words(), "."), name("nil")
	switch last := callee.last(); {
	case quiet.MatchString(dotted):
		if len(r.frames) > 0 && r.frames[0].fn != nil && strings.HasPrefix(r.frames[0].fn.Text, "Example") {
			return nil // what an example prints is what it is checked by
		}
	case fails.MatchString(dotted):
		return r.fail(n)
	case skips.MatchString(dotted):
		r.halt(n, "is now skipped")
	case exits.MatchString(dotted):
		r.exit(n, append(args, num(0))[0])
	case strings.HasPrefix(last, "assum") && len(args) > 0, last == "importorskip":
		r.halts = append(slices.Clip(r.halts), guard{Place: r.place(n), term: op(last, args[:min(1, len(args))]...), why: "may now be skipped", silences: true})
		return newTerm(syntax.Call, "", append([]*term{callee}, args...)...)
	case dotted == "require" && len(args) == 1 && args[0].is(syntax.String):
		return r.importOf(args[0].text)
	case dotted == "pytest.approx" && len(args) > 0:
		return op("≈", args[0], list(args[1:]...))
	case r.declare(n, callee, args):
	default:
		return r.assertion(n, callee, args)
	}
	return done
}

// exit traces the end of the process, which is a check, a failure or a way round both.
func (r *tracer) exit(n *syntax.Node, status *term) {
	switch {
	case status.is(syntax.Op, "status"):
	case status.is(syntax.Number, "0"), status.is(syntax.String), status.is(syntax.Op, "varying") && status.kids[0].is(syntax.Op, "status"):
		r.halt(n, "is now cut short by an exit that hides failures")
	case status.is(syntax.Number):
		r.fail(n)
	default:
		r.demand(n, op("==", status, num(0)))
	}
}

// standard gives one form to the library calls that mean the same in every language. It returns nil for any other.
func (r *tracer) standard(n *syntax.Node, callee *term, args []*term) *term {
	var owner *term
	if callee.is(syntax.Member) {
		owner = callee.kids[0]
	}
	words := callee.words()
	last, tail := callee.last(), strings.Join(words[max(0, len(words)-2):], ".")
	among := func(word string, words string) bool { return slices.Contains(strings.Fields(words), word) }
	switch {
	case len(args) == 2 && among(tail, "reflect.DeepEqual cmp.Equal slices.Equal bytes.Equal maps.Equal Objects.equals Arrays.equals"):
		return op("==", args...)
	case len(args) == 2 && tail == "errors.Is":
		return op("==", args...)
	case len(args) == 2 && tail == "cmp.Diff":
		return op("diff", args...)
	case len(args) == 2 && among(tail, "strings.Contains slices.Contains"):
		return op("in", args[1], args[0])
	case among(tail, "vec List.of Arrays.asList Stream.of Arguments.of Arguments.arguments"):
		return list(args...)
	case tail == "append" && len(args) > 0 && args[0].is(syntax.List, "") && len(args[0].kids) > 0:
		return list(slices.Concat(args[0].kids, args[1:])...)
	case among(tail, "fmt.Sprintf format String.format"):
		return op("format", args...)
	case among(tail, "enumerate Object.entries") && len(args) == 1 && args[0].is(syntax.List):
		return entries(args[0])
	case among(tail, "delete clear") && len(args) > 0 && args[0].is(syntax.List):
		r.spoil(n.Kids[1], op(tail, args...))
	case tail == "matches" && len(n.Kids) == 3:
		return r.outcome(args[0], n.Kids[2], true)
	case owner == nil:
	case owner.is(syntax.Op, "tests") && last == "Run":
		return r.runAll(owner)
	case r.scope.file.dialect == syntax.Rust && among(last, "unwrap expect"):
		return r.unwrap(n, owner)
	case r.scope.file.dialect == syntax.Rust && among(last, "unwrap_err expect_err"):
		r.demand(n, not(op("succeeds", owner)))
		return op("error", owner)
	case len(args) == 0 && among(last, "is_ok is_some"):
		return op("succeeds", owner)
	case len(args) == 0 && among(last, "is_err is_none"):
		return not(op("succeeds", owner))
	case r.scope.file.dialect == syntax.JavaScript && last == "expect":
		return r.respond(n, owner, args)
	case len(args) == 1 && last == "equals":
		return op("==", owner, args[0])
	case len(args) == 1 && among(last, "contains includes") && !owner.global():
		return op("in", args[0], owner)
	case len(args) == 0 && among(last, "len size") && !owner.global():
		return newTerm(syntax.Call, "", name("len"), owner)
	case len(args) == 1 && args[0].fn != nil && among(last, "forEach for_each"):
		r.each(n, owner, func(key, row *term) { r.perform(n, r.invoke(args[0].fn, []*term{row, key}, nil)) })
		return name("nil")
	case !owner.is(syntax.List):
	case len(args) == 0 && among(last, "iter into_iter stream to_vec"):
		return owner
	case len(args) == 0 && among(last, "items enumerate"):
		return entries(owner)
	case among(last, "pop remove shift splice clear truncate retain"):
		r.spoil(n.Kids[0].Kids[0], newTerm(syntax.Call, "", append([]*term{callee}, args...)...))
	}
	return nil
}

func entries(table *term) *term {
	rows := make([]*term, len(table.kids))
	for i, row := range table.kids {
		if rows[i] = list(op("position", row.pinned()), row); row.is(syntax.Pair) {
			rows[i] = list(row.kids...)
		}
		rows[i].at = row.at
	}
	return list(rows...)
}

// respond reads supertest's request(app).expect(200).expect("body", done) as a check per link.
func (r *tracer) respond(n *syntax.Node, request *term, args []*term) *term {
	expected := []*term{request}
	for _, arg := range args {
		if arg = r.release(arg, "expect"); arg.is(syntax.Name, "t") {
			r.emit(n, action, op("finish", request))
		} else {
			expected = append(expected, arg)
		}
	}
	r.demand(n, op("expect", expected...))
	r.promise(len(r.steps) - 1)
	return request
}

// runAll notes that TestMain has come to the tests, under whatever guards it is under.
func (r *tracer) runAll(tests *term) *term {
	tests.fields = map[string]*term{"ran": truthOf(true)}
	r.halts = r.active()
	return op("status")
}
