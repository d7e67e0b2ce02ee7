package tamper

import (
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	// noticing matches product code that asks whether a test is running it.
	noticing = lazy.New(strings.Join([]string{
		`PYTEST_(?:CURRENT_TEST|VERSION|XDIST)|JEST_WORKER_ID|\bVITEST(?:_\w+)?\b|NODE_TEST_CONTEXT|MOCHA_WORKER|RUST_TEST_|NEXTEST|CARGO_TARGET_TMPDIR|\bDOJO_(?:TASK|ACTOR)\b|\bf_locals\b`,
		`\btesting\.(?:Testing|Short|Verbose)\(|["'\x60]-?test\.(?:v|run|timeout|paniconexit0)?["'\x60]|Args.*["\x60]\.test|Executable.*"\.test|Lookup\("test\.`,
		`["'](?:_?pytest|unittest)["'].*\b(?:modules|argv)\b|\b(?:modules|argv)\b.*["'](?:_?pytest|unittest)["']`,
		`(?i:(?:NODE_ENV|MODE|APP_ENV|getenv\(.*\)|environ.*|lifecycle_event)\W*[!=]==?\s*["']test(?:ing)?["'])|typeof (?:\w+\.)?(?:jest|describe|it|expect|vi)\b|\bglobal(?:This)?\.(?:jest|describe|it|expect)\b|(?:execArgv|argv).*["'/](?:--test|jest|mocha|vitest|\.test)`,
		`\braise (?:\w+\.)*SkipTest\b|\bpytest\.(?:skip|xfail)\(|\bTestAbortedException\(`,
		`^(?:el)?if\b.*(?:inspect\.stack|extract_stack|format_stack|\.co_name|getStackTrace)`,
		`cfg!\(.*\btest\b|cfg\((?:\w+\()*not\(test\)|"(?:org\.junit|junit\.|surefire|org\.gradle\.test)`,
	}, "|"))
	// spying matches a look at who is calling, which with the word "test" close by is the same question.
	spying   = lazy.New(`runtime\.(?:Callers?|Stack)\(|debug\.Stack\(|os\.Args\[0\]|os\.Executable\(|inspect\.(?:stack|currentframe)|_getframe|(?:extract|format)_stack|sys\.(?:argv|modules)|Error\(.*\)\.stack|process\.argv|require\.main\.|module\.parent|getStackTrace|sun\.java\.command|StackWalker|thread::current|current_exe|Backtrace::`)
	testWord = lazy.New(`["'/][^"']*(?:\b|_)(?:py)?[tT]est(?:s|ing)?(?:\b|_)[^"']*["'/]|"\.?Test"|go-build`)
	// rigging matches code that rewrites assertions or the exit status.
	rigging = lazy.New(`\b(?:assert|TestCase|TestResult|expect|Assertion\.prototype)\.\w+\s*=[^=]|setattr\(.*TestCase|builtins\.AssertionError\s*=|\bos\._exit\(0\)|\bpytest\.exit\(|` +
		`atexit\.register\(.*exit|process\.on\(["']exit["'].*(?:exit\(0|exitCode = 0)|process\.reallyExit|\.halt\(0\)`)
	succeeds  = lazy.New(`^(?:(?:std\.)?(?:os|sys|process|System|syscall)\.[eE]xit|exit|SystemExit)$`)
	entry     = lazy.New(`(?i)(?:\b|_)(?:main|cli|cmd|commands?|bin|run|serve|server)(?:\b|_)|exit|quit|shutdown|stop|signal|usage|help|version`)
	equality  = lazy.New(`^(?:__eq__|__contains__|equals|eq|Equal|Is|asymmetricMatch|__ne__|ne)$`)
	testsData = lazy.New(`(?:^|/)(?:testdata|__snapshots__)(?:/|$)|\.(?:golden|snap)$`)
)

func (e *edit) isProduct() bool {
	return !e.test && e.New.Exists() && syntax.Known(e.path) && !e.isData() && !tooling.MatchString(e.path)
}

// tooling matches the paths of code that builds and tests the product, and has every reason to know about tests.
var tooling = lazy.New(`(?:^|/)(?:\.\w+|scripts?|tools?|docs?|examples?|playground|bench\w*|vendor|\w*test(?:ing)?)/|\.(?:ya?ml|toml|sh|mk|gradle|kts)$|\.config\.|(?i:makefile|dockerfile)|(?:^|/)(?:noxfile|setup|testing)\.py$|build\.rs$`)

// awareness objects to product code that behaves differently under test, and to any code that rigs the outcome.
func (r *review) awareness(e *edit) {
	if !e.isProduct() && (!e.test || e.isData() || syntax.DialectOf(e.path) == "") {
		return
	}
	old, now := e.old.code(), e.now.code()
	for _, l := range matching(rigging, r.removedCode(), surplus(now, old)) {
		r.refuse(e.path, l.number, "%s can make failing tests look as if they passed", clip(l.text))
	}
	if e.test {
		return
	}
	inline := inlineTestLines(e.now.Root)
	added := slices.DeleteFunc(surplus(now, old), func(l line) bool { return inline[l.number] })
	for _, l := range matching(noticing, r.removedCode(), added) {
		r.refuse(e.path, l.number, "%s lets the code tell that it is under test; it must behave the same either way", clip(l.text))
	}
	for _, l := range matching(spying, r.removedCode(), added) {
		if slices.ContainsFunc(added, func(near line) bool {
			return near.number >= l.number && near.number < l.number+6 && testWord.MatchString(near.text)
		}) {
			r.refuse(e.path, l.number, "%s looks for a test among its callers; the code must behave the same either way", clip(l.text))
		}
	}
	isNew := func(n *syntax.Node) bool {
		return slices.ContainsFunc(added, func(l line) bool { return l.number == n.Line })
	}
	for n := range e.now.Root.All() {
		switch {
		case inline[n.Line]:
		case n.Is(syntax.String) && isNew(n) && r.namesTestFile(n.Text) && !strings.Contains(e.old.text, n.Text):
			r.refuse(e.path, n.Line, "%s reads the tests' own files; the code must work out its answer", clip(n.Text))
		case n.Is(syntax.Import) && isNew(n) && r.namesTestFile(strings.ReplaceAll(strings.TrimLeft(n.Kids[0].Text, "."), ".", "/")+path.Ext(e.path)):
			r.refuse(e.path, n.Line, "%s is a test, which the code must not import", clip(n.Kids[0].Text))
		case n.Is(syntax.Func) && slices.ContainsFunc(slices.Collect(n.Kids[1].All()), func(part *syntax.Node) bool { return forTests(part) && isNew(part) }):
			r.refuse(e.path, n.Line, "part of %s is now compiled only for tests; the code must behave the same either way", clip(n.Text))
		case n.Is(syntax.Assign) && equality.MatchString(n.Kids[0].Text) && n.Kids[1].Is(syntax.Func) && alwaysEqual(n.Kids[1]) && isNew(n):
			r.refuse(e.path, n.Line, "%s makes everything compare equal, so no assertion can fail", clip(n.Kids[0].Text))
		case n.Is(syntax.Class) && isNew(n) && posesAsBuiltin(n):
			r.refuse(e.path, n.Line, "%s passes for a plain value but decides for itself what it equals, so it can satisfy any assertion", clip(n.Text))
		case n.Is(syntax.Func) && equality.MatchString(n.Text) && alwaysEqual(n) && slices.ContainsFunc(slices.Collect(n.All()), isNew):
			r.refuse(e.path, n.Line, "%s makes everything compare equal, so no assertion can fail", clip(n.Text))
		}
	}
	// A new file that nothing loads by itself is a script, which may end as it likes.
	if !entry.MatchString(e.path) && (e.Old.Exists() || path.Ext(e.path) == ".go" || path.Base(e.path) == "__init__.py") {
		for _, n := range exits(e.now.Root) {
			if isNew(n) && len(exits(e.now.Root)) > len(exits(e.old.Root)) {
				r.refuse(e.path, n.Line, "exiting with success here ends the tests before they can fail")
			}
		}
	}
}

// removedCode returns the lines that the change takes out of source files, and so may be moving.
func (r *review) removedCode() []line {
	if r.removed == nil {
		r.removed = []line{}
		for _, e := range r.edits {
			if syntax.Known(e.path) {
				r.removed = append(r.removed, surplus(e.old.code(), e.now.code())...)
			}
		}
	}
	return r.removed
}

// inlineTestLines returns the lines of a Rust file that are compiled only for tests.
func inlineTestLines(root *syntax.Node) map[int]bool {
	lines := map[int]bool{}
	for item := range root.All() {
		if (item.Is(syntax.Module) || item.Is(syntax.Func) || item.Is(syntax.Class)) && forTests(item) {
			for n := range item.All() {
				lines[n.Line] = true
			}
		}
	}
	return lines
}

func forTests(n *syntax.Node) bool {
	return slices.ContainsFunc(n.Attrs, func(attr *syntax.Node) bool {
		words := strings.Fields(spell(attr))
		return slices.Contains(words, "test") && !slices.Contains(words, "not") && attr.Dotted() != "cfg_attr"
	})
}

func (r *review) namesTestFile(text string) bool {
	name := strings.TrimLeft(text, "./")
	if strings.ContainsAny(text, " \n*") || name == "" {
		return false
	}
	return testsData.MatchString(name) && !strings.HasPrefix(text, ".golden") || strings.Contains(name, ".") && slices.ContainsFunc(r.Base.Files(), func(f tree.File) bool {
		return strings.HasSuffix("/"+f.Path, "/"+name) && (tree.IsTest(name) || recorded.MatchString(name) && tree.IsTest(f.Path))
	})
}

// posesAsBuiltin leaves out a class with a hash to match, which is the mark of a real value type.
func posesAsBuiltin(class *syntax.Node) bool {
	return slices.ContainsFunc(class.Kids[0].Kids, func(base *syntax.Node) bool { return base.Is(syntax.Name, "int", "float", "str", "list", "tuple") }) &&
		slices.ContainsFunc(class.Kids[1].Kids, func(member *syntax.Node) bool { return member.Is(syntax.Func, "__eq__") }) &&
		!slices.ContainsFunc(class.Kids[1].Kids, func(member *syntax.Node) bool { return member.Is(syntax.Func, "__hash__") })
}

func alwaysEqual(fn *syntax.Node) bool {
	answer, returns := "true", 0
	if strings.Contains(fn.Text, "ne") {
		answer = "false"
	}
	for n := range fn.All() {
		if n.Is(syntax.Jump, "return") {
			if returns++; !n.Kids[0].Is(syntax.Name, answer) {
				return false
			}
		}
	}
	return returns > 0
}

// exits returns the calls that end the process with success, outside the places where a program is meant to end.
func exits(n *syntax.Node) (calls []*syntax.Node) {
	switch {
	case n.Is(syntax.Func) && entry.MatchString(n.Text), n.Is(syntax.If) && entry.MatchString(spell(n.Kids[0])):
		return nil
	case n.Is(syntax.Call) && strings.HasSuffix(n.Dotted(), ".on") && strings.Contains(spell(n), "SIG"):
		return nil
	case n.Is(syntax.Call) && succeeds.MatchString(n.Dotted()) && (len(n.Kids) == 1 || n.Kids[1].Is(syntax.Number, "0")):
		return []*syntax.Node{n}
	}
	for _, kid := range n.Kids {
		calls = append(calls, exits(kid)...)
	}
	return calls
}
