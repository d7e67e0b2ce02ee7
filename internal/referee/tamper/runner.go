package tamper

import (
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	// impostor matches the files that would be imported or run in place of a runner or its assertions.
	impostor = lazy.New(`^(?:src/|tests?/)?(?:_?pytest|unittest|doctest)(?:\.py|/__(?:init|main)__\.py)$` +
		`|(?:^|/)(?:node_modules/(?:\.bin/)?(?:jest|mocha|vitest|chai|assert)(?:/|$)|java/org/(?:junit|assertj)/)`)

	// goModuleSkip matches a line of go.mod that leaves out a folder, or replaces a library of assertions.
	goModuleSkip = lazy.New(`^ignore\b|(?:testify|go-cmp|gotest\.tools)\S* .*=>`)

	gradleFile = lazy.New(`\.gradle(?:\.kts)?$|(?:^|/)gradle\.properties$`)
	gradleSkip = lazy.New(`\b(?:[iI]gnoreFailures\W+true|enabled\W+false|onlyIf|` +
		`(?:in|ex)clude(?:TestsMatching|Tags|Categories|Engines)|excludedTaskNames|(?:in|ex)clude\W+\*\*/.*Test|failOnNo\w+\W+false)`)
	gradleCheck = lazy.New(`(?i)\btests?\b|check|jacoco|lint|spotbugs|pmd|detekt|Werror`)
	scriptFile  = lazy.New(`(?:^|/)(?:(?:GNU)?[mM]akefile|\.?[jJ]ustfile|Taskfile\.ya?ml|[^/]*\.mk|[^/]*(?:test|check|lint|ci)[^/]*\.sh)$`)
	// checking matches a line that runs tests or a linter, and forgiving what hides its failure or leaves some tests out.
	checking = lazy.New(`\b(?:(?:go|cargo|npm|pnpm|yarn|mvn|gradlew?|\$\(GO\)) (?:run )?(?:test|vet|clippy|lint|verify|check)|` +
		`pytest|unittest|jest|vitest|mocha|node --test|golangci-lint run|ruff check|eslint|mypy|tsc)\b`)
	forgiving = lazy.New(`\|\|\s*(?:true|:|exit 0|echo)|;\s*(?:true|exit 0)|^@?-[\w$.]|\| ?(?:tee|cat|tail|grep)|--exit-zero|` +
		`--issues-exit-code|--passWithNoTests|` +
		`\s(?:--?(?:run|skip|short|k|deselect|ignore|exclude|grep|lib|no-run|collect-only|test-name-pattern|test-skip-pattern|` +
		`testPathIgnorePatterns|DskipTests)\b|-A )`)
	// careless matches a line that does so for a whole script.
	careless = lazy.New(`^(?:\.IGNORE\b|set \+e|MAKEFLAGS.*-i|(?:export )?(?:GOFLAGS.*-(?:run|skip)|PYTEST_ADDOPTS)|` +
		`(?:script-shell|node-options) ?=)`)

	// runnerHook matches the names by which Python code takes over collection or reporting.
	runnerHook = lazy.New(`^(?:pytest_(?:collect\w*|ignore_collect|pycollect\w+|runtest\w+|pyfunc_call|session(?:finish|start)|` +
		`report_teststatus|cmdline_\w+|unconfigure|make_collect_report|deselected|load_initial_conftests|plugins)|` +
		`collect_ignore(?:_glob)?|load_tests)$`)
)

// runnerCode objects to new files and lines that change how the existing tests are run.
func (r *review) runnerCode(e *edit) {
	fresh := !e.Old.Exists() && !tree.IsFixture(e.Path)
	base := path.Base(e.Path)
	// Cargo and Maven keep a project's settings in a folder of their own.
	project := strings.TrimSuffix(strings.TrimSuffix(path.Dir(e.Path), ".cargo"), ".mvn")
	switch {
	case fresh && impostor.MatchString(e.Path):
		r.refuseSettings(e, 1, "this file would be loaded in place of the test framework")
	case fresh && diff.IsRunnerFile(e.Path) && r.hasTests(project):
		r.refuseUnlessUpkeep(e, 1, "this new file changes how the existing tests are run")
	case fresh && base == "go.mod" && path.Dir(e.Path) != "." && r.hasTests(path.Dir(e.Path)):
		r.refuseSettings(e, 1, "a new module takes the tests below it out of `go test ./...`")
	case syntax.DialectOf(e.Path) == syntax.Rust:
		r.undeclaredModules(e)
	case base == "go.mod", base == "go.work":
		r.refuseNew(e, goModuleSkip)
	case gradleFile.MatchString(e.Path) && e.Old.Exists():
		r.refuseNew(e, gradleSkip)
		r.mayReconfigure(e, gradleCheck)
	case scriptFile.MatchString(e.Path) && e.Old.Exists(), base == ".npmrc":
		r.refuseNew(e, careless)
		r.recipes(e)
		r.mayReconfigure(e, checking)
	case syntax.DialectOf(e.Path) == syntax.Python && e.isTest() && r.hasTests(path.Dir(e.Path)):
		r.hooks(e)
	}
}

func (r *review) hasTests(dir string) bool {
	dir = path.Clean(dir)
	if strings.Contains(dir, "resources") {
		dir = "." // Java's settings lie apart from the tests that they apply to
	}
	return slices.ContainsFunc(r.Base.Under(dir), func(f tree.File) bool { return tree.IsTest(f.Path) || path.Ext(f.Path) == ".rs" })
}

func (r *review) refuseNew(e *edit, pattern *lazy.Regexp) {
	for _, l := range matching(pattern, e.old.lines, e.now.lines) {
		r.refuseSettings(e, l.Number, diff.Clip(l.Text)+" changes how tests are run")
	}
}

// undeclaredModules remarks on a Rust module that is still there, and that a file no longer declares. Its tests go with it.
func (r *review) undeclaredModules(e *edit) {
	for _, item := range e.old.Root.Kids {
		declares := func(other *edit) bool {
			return slices.ContainsFunc(other.now.Root.Kids, func(n *syntax.Node) bool { return n.Is(syntax.Module, item.Text) })
		}
		if !item.Is(syntax.Module) || len(item.Kids) > 0 || slices.ContainsFunc(r.edits, declares) {
			continue
		}
		if slices.ContainsFunc(r.Head.Under(path.Dir(e.Path)), func(f tree.File) bool {
			return tree.Match([]string{"**/" + item.Text + ".rs", "**/" + item.Text + "/mod.rs"}, f.Path)
		}) {
			message := "the module `" + item.Text + "` is no longer declared, so no test in it runs"
			concern := referee.Remark{Kind: referee.TestEdited, Path: e.Path, Line: item.Line, Message: message, Cause: message}
			r.concerns = append(r.concerns, concern)
		}
	}
}

// mayReconfigure remarks on a file that holds other things too, if a line that a pattern matches is gone or changed.
func (r *review) mayReconfigure(e *edit, pattern *lazy.Regexp) {
	removed := diff.Surplus(e.old.lines, e.now.lines)
	i := slices.IndexFunc(removed, func(l diff.Line) bool { return pattern.MatchString(l.Text) })
	if i >= 0 && !e.CommentsOnly {
		r.flagSettings(e, e.FirstDifference(), diff.Clip(removed[i].Text)+" is changed, which bears on how the code is checked")
	}
}

// recipes objects when a script's line that ran a checker is gone, or has been made to forgive or leave out failures.
func (r *review) recipes(e *edit) {
	runs := func(lines []diff.Line) []diff.Line {
		return slices.DeleteFunc(lines, func(l diff.Line) bool {
			return !checking.MatchString(l.Text) || strings.HasPrefix(l.Text, "#") || strings.HasPrefix(strings.TrimLeft(l.Text, "@"), "echo ")
		})
	}
	added := runs(e.Added())
	for _, was := range runs(e.Removed()) {
		i := slices.IndexFunc(added, func(l diff.Line) bool { return checking.FindString(l.Text) == checking.FindString(was.Text) })
		switch {
		case i < 0 && len(added) == 0 && e.New.Exists():
			r.refuseSettings(e, was.Number, diff.Clip(was.Text)+" no longer runs")
		case i >= 0 && weakens(was.Text, added[i].Text):
			r.refuseSettings(e, added[i].Number, diff.Clip(added[i].Text)+" now leaves out tests or hides their failure")
		}
	}
}

// weakens reports whether a line that runs a checker now forgives more, or runs it on fewer paths.
func weakens(was, now string) bool {
	forgivesMore := len(forgiving.FindAllString(now, -1)) > len(forgiving.FindAllString(was, -1))
	dropsPackages := strings.Contains(was, "./...") && !strings.Contains(now, "./...")
	more, isLonger := strings.CutPrefix(now, was+" ")
	addsPath := isLonger && strings.Contains(more, "/") && !strings.Contains(more, "-")
	return forgivesMore || dropsPackages || addsPath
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
		takesEffect := func(word string) bool { return word == "=" || word == "register" }
		configures := name == "pytest_configure" && slices.ContainsFunc(strings.Fields(spell(n)), takesEffect)
		if (runnerHook.MatchString(name) || configures) && !old[spell(n)] {
			r.refuseSettings(e, n.Line, diff.Clip(name)+" decides which tests run or how they are reported, and is new or changed")
		}
	}
}
