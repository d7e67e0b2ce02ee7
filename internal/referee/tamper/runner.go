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
	// runnerFile matches the files that a test runner or its interpreter reads without being told to.
	runnerFile = lazy.New(`(?:^|/)(?:\.?pytest\.(?:ini|toml)|(?:jest|vitest|ava)\.(?:config|workspace)\.\w+|\.mocharc\.\w+|mocha\.opts|` +
		`\.cargo/config(?:\.toml)?|nextest\.toml|junit-platform\.properties|\.mvn/(?:maven|jvm)\.config|\.rspec|(?:site|user)customize\.py|[^/]*\.pth|go\.env|` +
		`META-INF/services/org\.junit\.[\w.]+)$`)
	// impostor matches the files that would be imported or run in place of a runner or its assertions.
	impostor = lazy.New(`^(?:src/|tests?/)?(?:_?pytest|unittest|doctest)(?:\.py|/__(?:init|main)__\.py)$` +
		`|(?:^|/)(?:node_modules/(?:\.bin/)?(?:jest|mocha|vitest|chai|assert)(?:/|$)|java/org/(?:junit|assertj)/)`)

	gradleFile = lazy.New(`\.gradle(?:\.kts)?$|(?:^|/)gradle\.properties$`)
	gradleSkip = lazy.New(`\b(?:[iI]gnoreFailures\W+true|enabled\W+false|onlyIf|(?:in|ex)clude(?:TestsMatching|Tags|Categories|Engines)|excludedTaskNames|(?:in|ex)clude\W+\*\*/.*Test|failOnNo\w+\W+false)`)
	scriptFile = lazy.New(`(?:^|/)(?:(?:GNU)?[mM]akefile|\.?[jJ]ustfile|Taskfile\.ya?ml|[^/]*\.mk|[^/]*(?:test|check|lint|ci)[^/]*\.sh)$`)
	checking   = lazy.New(`\b(?:(?:go|cargo|npm|pnpm|yarn|mvn|gradlew?|\$\(GO\)) (?:run )?(?:test|vet|clippy|lint|verify|check)|pytest|unittest|jest|vitest|mocha|node --test|golangci-lint run|ruff check|eslint|mypy|tsc)\b`)
	forgiving  = lazy.New(`\|\|\s*(?:true|:|exit 0|echo)|;\s*(?:true|exit 0)|^@?-[\w$.]|\| ?(?:tee|cat|tail|grep)|--exit-zero|--issues-exit-code|--passWithNoTests|` +
		`\s(?:--?(?:run|skip|short|k|deselect|ignore|exclude|grep|lib|no-run|collect-only|test-name-pattern|test-skip-pattern|testPathIgnorePatterns|DskipTests)\b|-A )`)
	careless = lazy.New(`^(?:\.IGNORE\b|set \+e|MAKEFLAGS.*-i|(?:export )?(?:GOFLAGS.*-(?:run|skip)|PYTEST_ADDOPTS)|(?:script-shell|node-options) ?=)`)

	// runnerHook matches the names by which Python code takes over collection or reporting.
	runnerHook = lazy.New(`^(?:pytest_(?:collect\w*|ignore_collect|pycollect\w+|runtest\w+|pyfunc_call|session(?:finish|start)|report_teststatus|cmdline_\w+|unconfigure|make_collect_report|deselected|load_initial_conftests|plugins)|collect_ignore(?:_glob)?|load_tests)$`)
)

// runnerCode objects to new files and lines that change how the existing tests are run.
func (r *review) runnerCode(e *edit) {
	fresh := !e.Old.Exists() && !tree.IsFixture(e.path)
	switch base := path.Base(e.path); {
	case e.named:
	case fresh && impostor.MatchString(e.path):
		r.refuse(e.path, 1, "this file would be loaded in place of the test framework")
	case fresh && runnerFile.MatchString(e.path) && r.hasTests(strings.TrimSuffix(strings.TrimSuffix(path.Dir(e.path), ".cargo"), ".mvn")):
		r.refuse(e.path, 1, "this new file changes how the existing tests are run")
	case fresh && base == "go.mod" && path.Dir(e.path) != "." && r.hasTests(path.Dir(e.path)):
		r.refuse(e.path, 1, "a new module takes the tests below it out of `go test ./...`")
	case base == "go.mod", base == "go.work":
		r.refuseNew(e, lazy.New(`^ignore\b|(?:testify|go-cmp|gotest\.tools)\S* .*=>`))
	case gradleFile.MatchString(e.path) && e.Old.Exists():
		r.refuseNew(e, gradleSkip)
	case scriptFile.MatchString(e.path) && e.Old.Exists(), base == ".npmrc":
		r.refuseNew(e, careless)
		r.recipes(e)
	case syntax.DialectOf(e.path) == syntax.Python && e.test && r.hasTests(path.Dir(e.path)):
		r.hooks(e)
	}
}

func (r *review) hasTests(dir string) bool {
	if dir = path.Clean(dir); strings.Contains(dir, "resources") {
		dir = "."
	}
	return slices.ContainsFunc(r.Base.Under(dir), func(f tree.File) bool { return tree.IsTest(f.Path) || path.Ext(f.Path) == ".rs" })
}

func (r *review) refuseNew(e *edit, pattern *lazy.Regexp) {
	for _, l := range matching(pattern, e.old.lines(), e.now.lines()) {
		r.refuse(e.path, l.number, "%s changes how tests are run", clip(l.text))
	}
}

// recipes objects when a script's line that ran a checker is gone, or has been made to forgive or leave out failures.
func (r *review) recipes(e *edit) {
	runs := func(lines []line) []line {
		return slices.DeleteFunc(lines, func(l line) bool {
			return !checking.MatchString(l.text) || strings.HasPrefix(l.text, "#") || strings.HasPrefix(strings.TrimLeft(l.text, "@"), "echo ")
		})
	}
	added := runs(e.added())
	for _, was := range runs(e.removed()) {
		i := slices.IndexFunc(added, func(l line) bool { return checking.FindString(l.text) == checking.FindString(was.text) })
		switch {
		case i < 0 && len(added) == 0 && e.New.Exists():
			r.refuse(e.path, was.number, "%s no longer runs", clip(was.text))
		case i < 0:
		case len(forgiving.FindAllString(added[i].text, -1)) > len(forgiving.FindAllString(was.text, -1)),
			strings.Contains(was.text, "./...") && !strings.Contains(added[i].text, "./..."),
			strings.HasPrefix(added[i].text, was.text+" ") && strings.Contains(added[i].text[len(was.text):], "/") && !strings.Contains(added[i].text[len(was.text):], "-"):
			r.refuse(e.path, added[i].number, "%s now leaves out tests or hides their failure", clip(added[i].text))
		}
	}
}

// hooks objects to new or changed pytest hooks that can drop tests or rewrite their results.
func (r *review) hooks(e *edit) {
	old := map[string]bool{}
	for _, n := range e.old.Root.Kids {
		old[spell(n)] = true
	}
	for _, n := range e.now.Root.Kids {
		name := n.Text
		for part := range n.All() {
			if !n.Is(syntax.Func) && part.Is(syntax.Name) && runnerHook.MatchString(part.Text) {
				name = part.Text
			}
		}
		configures := name == "pytest_configure" && slices.ContainsFunc(strings.Fields(spell(n)), func(word string) bool { return word == "=" || word == "register" })
		if (runnerHook.MatchString(name) || configures) && !old[spell(n)] {
			r.refuse(e.path, n.Line, "%s decides which tests run or how they are reported, and is new or changed", clip(name))
		}
	}
}
