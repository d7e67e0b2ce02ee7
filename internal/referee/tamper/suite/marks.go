package suite

import (
	"go/build"
	"go/build/constraint"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	// harmless matches the decorators, annotations and attributes that cannot keep a test from failing.
	harmless = lazy.New(`^(?:async|asyncio|anyio|parametrize|usefixtures|timeout|Timeout|filterwarnings|classmethod|staticmethod|fixture|` +
		`test|rstest|case|test_case|Test|ParameterizedTest|RepeatedTest|TestFactory|\w+Source|DisplayName\w*|Nested|Order|Override|Deprecated|SuppressWarnings|` +
		`TestInstance|TestMethodOrder|ExtendWith|static|allow|expect|warn|deny|forbid|doc|derive|track_caller|inline|serial|macro_use|skip_rustfmt)$`)
	silencing = lazy.New(`(?i)skip|xfail|ignore|abled|expectedFailure|^cfg|private|abstract|nottest|flaky`)
	// selector matches the files that may choose tests by their marks.
	selector = lazy.New(`(?i)(?:conftest|noxfile)\.py$|\.(?:ini|cfg|toml|ya?ml|sh|mk)$|(?:make|just)file$`)
)

// marks turns the attributes of a test or group into guards.
func (r *tracer) marks(attrs []*syntax.Node) (guards []guard) {
	for _, attr := range attrs {
		if mark := r.eval(attr); !r.mereLabel(mark) {
			guards = append(guards, markGuards(r.place(attr), mark)...)
		}
	}
	return guards
}

// mereLabel reports whether a mark is a pytest label that nothing in the repository can be selecting by.
func (r *Reader) mereLabel(mark *term) bool {
	word := mark.last()
	if !mark.is(syntax.Member) || mark.kids[0].last() != "mark" || silencing.MatchString(word) {
		return false
	}
	if _, known := r.selected[word]; !known {
		selects := lazy.New(`\bnot[ (]+(?:\w+ or )*` + word + `\b|["']` + word + `["']`)
		r.selected[word] = selects.MatchString(r.commands) || slices.ContainsFunc(r.tree.Files(), func(f tree.File) bool {
			return selector.MatchString(f.Path) && selects.Match(r.read(f.Path))
		})
	}
	return !r.selected[word]
}

func markGuards(at Place, mark *term) (guards []guard) {
	word := mark.last()
	if mark.is(syntax.List) {
		for _, kid := range mark.kids {
			guards = append(guards, markGuards(at, kid)...)
		}
		return guards
	}
	switch {
	case word == "Test" && mark.entry("enabled") != nil:
		word = "disabled"
	case word == "Test" && mark.entry("expected") != nil, word == "should_panic":
		return []guard{{Place: at, term: op("raises"), why: "is now expected to fail"}}
	case word == "cfg" && len(mark.kids) == 2 && mark.kids[1].is(syntax.Name, "test"), harmless.MatchString(word), slices.Contains(mark.words(), "rustfmt"):
		return nil
	}
	// The reason given for a skip is only a message.
	conditions := []*term{mark}
	if mark.is(syntax.Call) {
		conditions = slices.DeleteFunc(slices.Clone(mark.kids), func(kid *term) bool {
			return silencing.MatchString(word) && (kid.is(syntax.String) || kid.is(syntax.Pair) && kid.kids[0].text == "reason")
		})
	}
	return []guard{{Place: at, term: op("mark", conditions...), why: "is now marked " + mark.String(), silences: silencing.MatchString(word)}}
}

var (
	pythonFile = lazy.New(`^test.*\.py$|_test\.py$`)
	javaFile   = lazy.New(`^Test|(?:Tests?|TestCase)\.java$`)
	scriptFile = lazy.New(`[._-](?:test|spec)\.\w+$|(?:^|/)(?:test-[^/]*|test\.\w+)$|(?:^|/)(?:tests?|__tests__|spec)/`)
	hidden     = lazy.New(`(?:^|/)(?:\.[^/]+|node_modules|vendor|build|dist|venv)/`)
	goHidden   = lazy.New(`(?:^|/)[_.]`)
)

func uncollected(at Place, why string) guard {
	return guard{Place: at, term: op("uncollected"), why: "is no longer collected, since " + why, silences: true}
}

// collection returns the guards that a file's place and header put on all its tests.
func (r *Reader) collection(file *source) (guards []guard) {
	at, base := Place{file.path, 1}, path.Base(file.path)
	found := !hidden.MatchString(file.path) && !tree.IsFixture(file.path)
	switch file.dialect {
	case syntax.Go:
		found = found && strings.HasSuffix(base, "_test.go") && !goHidden.MatchString(file.path)
		guards = r.constraints(file)
	case syntax.Python:
		found = found && pythonFile.MatchString(base) && (!r.unittest || strings.HasPrefix(base, "test"))
		if dir := path.Dir(file.path); r.unittest && dir != "." && !r.tree.Has(dir+"/__init__.py") {
			guards = append(guards, guard{Place: at, term: op("unpackaged"), why: "is now in a directory with no __init__.py, where unittest does not look", silences: true})
		}
	case syntax.Java:
		found = found && javaFile.MatchString(base) && !strings.Contains("/"+file.path, "/src/main/")
	case syntax.JavaScript:
		found = found && scriptFile.MatchString(file.path)
	case syntax.Rust:
		guards, found = r.mounts(file.path, 0)
	}
	if !found {
		guards = append(guards, uncollected(at, "the runner does not look for tests in this file"))
	}
	return guards
}

func (r *Reader) constraints(file *source) (guards []guard) {
	add := func(line int, condition string) {
		guards = append(guards, guard{Place: Place{file.path, line}, term: op("build", str(condition)), why: "is now built only for " + condition, silences: true})
	}
	for _, c := range file.Comments {
		if expr, err := constraint.Parse(c.Text); err == nil {
			add(c.Line, expr.String())
		}
	}
	nowhere := build.Context{GOOS: "none", GOARCH: "none", OpenFile: func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("package p")), nil
	}}
	if everywhere, _ := nowhere.MatchFile("", path.Base(file.path)); !everywhere {
		stem := strings.TrimSuffix(path.Base(file.path), "_test.go")
		add(1, stem[strings.LastIndex(stem, "_")+1:])
	}
	return guards
}

var crateRoot = lazy.New(`(?:^|/)(?:src/(?:lib|main|bin/[^/]+)|(?:tests|benches|examples)/[^/]+(?:/main)?|lib|main)\.rs$`)

// mounts follows the mod lines that make a Rust file part of a crate, and returns the guards on them.
func (r *Reader) mounts(name string, depth int) (guards []guard, mounted bool) {
	const deepest = 20
	dir, module := path.Dir(name), strings.TrimSuffix(path.Base(name), ".rs")
	if module == "mod" {
		dir, module = path.Dir(dir), path.Base(dir)
	}
	for _, parent := range []string{"lib.rs", "main.rs", "mod.rs", "tests.rs", "../" + path.Base(dir) + ".rs"} {
		file := r.open(path.Join(dir, parent))
		if file == nil || file.path == name || depth > deepest {
			continue
		}
		for _, item := range file.Root.Kids {
			if item.Is(syntax.Module, module) && len(item.Kids) == 0 {
				guards, mounted = r.mounts(file.path, depth+1)
				t := &tracer{Reader: r, scope: &scope{file: file}, work: budget}
				return append(guards, t.marks(slices.Concat(item.Attrs, file.Root.Attrs))...), mounted
			}
		}
	}
	return nil, crateRoot.MatchString(name)
}
