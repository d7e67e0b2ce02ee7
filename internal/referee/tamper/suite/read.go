package suite

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/repo/tree"
)

// A Reader reads the tests of one tree.
type Reader struct {
	tree *tree.Tree
	// read returns a file, or nothing if it cannot be read.
	read func(name string) []byte
	// unittest is set when Python's own runner is in use, which collects less than pytest.
	unittest bool
	commands string
	// selected holds, for each pytest mark asked about, whether tests are chosen by it.
	selected map[string]bool

	sources map[string]*source
	helpers map[string]string
	names   map[string]bool
	err     error
}

// A source is a file of test code that has been traced down to its top level.
type source struct {
	path    string
	dialect syntax.Dialect
	*syntax.File
	scope *scope
	top   *group
	// isMethod marks the functions whose first parameter is their receiver.
	isMethod map[*syntax.Node]bool
	// uses are the other test files that it runs by importing them.
	uses []*source
	// only is where a test or group asks to be the only one that runs.
	only Place
	// work is what is left for all its tests together, and spent is set if any ran out.
	work  int
	spent bool
}

// NewReader returns a reader whose reads end with ctx. commands is the text of whatever runs the tests.
func NewReader(ctx context.Context, t *tree.Tree, commands string) *Reader {
	r := &Reader{
		tree: t, unittest: strings.Contains(commands, "unittest"), commands: commands,
		selected: map[string]bool{}, sources: map[string]*source{}, helpers: map[string]string{},
	}
	r.read = func(name string) []byte {
		content, err := t.Read(ctx, name)
		if err != nil && !tree.Unreadable(err) {
			r.err = err
		}
		return content
	}
	return r
}

// ErrTooIntricate is a file that takes too many steps to trace.
var ErrTooIntricate = errors.New("it is too intricate to follow")

// Tests returns the tests in a file. One that is absent or cannot be parsed has none.
func (r *Reader) Tests(name string) ([]*Test, error) {
	file := r.load(name)
	if file == nil {
		return nil, r.err
	}
	file.work = 10 * budget
	tests := r.collect(file, file.top)
	if file.spent && r.err == nil {
		return nil, ErrTooIntricate
	}
	return tests, r.err
}

func (r *Reader) open(name string) *source {
	if file, ok := r.sources[name]; ok || !r.tree.Has(name) {
		return file
	}
	parsed, err := syntax.Parse(name, r.read(name))
	if r.sources[name] = nil; err != nil {
		return nil
	}
	file := &source{path: name, dialect: syntax.DialectOf(name), File: parsed, isMethod: map[*syntax.Node]bool{}}
	file.scope = &scope{vars: map[string]*term{}, file: file}
	r.sources[name] = file
	return file
}

func (r *Reader) load(name string) *source {
	file := r.open(name)
	if file == nil || file.top != nil {
		return file
	}
	if file.dialect != syntax.Go {
		r.traceTop(file)
		return file
	}
	// The test files of a Go package share their names.
	shared := &scope{vars: map[string]*term{}, file: file}
	var files []*source
	for _, f := range r.tree.Under(path.Dir(name)) {
		if path.Dir(f.Path) == path.Dir(name) && path.Ext(f.Path) == ".go" && (tree.IsTest(f.Path) || !tree.IsTest(name)) && r.open(f.Path) != nil {
			sibling := r.open(f.Path)
			sibling.scope.parent, sibling.top = shared, &group{}
			files = append(files, sibling)
		}
	}
	// The second round sees what the first could not, because it is declared further on.
	for range 2 {
		for _, sibling := range files {
			r.traceTop(sibling)
			for key, t := range sibling.scope.vars {
				if !t.is(syntax.Import) && t.module == nil {
					shared.vars[key] = t
				}
			}
		}
	}
	for _, sibling := range files {
		sibling.uses = files
	}
	return file
}

func (r *Reader) traceTop(file *source) {
	file.top = &group{Place: Place{file.path, 1}, scope: file.scope}
	t := &tracer{Reader: r, scope: file.scope, group: file.top, setup: true, work: budget}
	root := file.Root
	switch file.dialect {
	case syntax.JavaScript:
		exports, module := op("module"), op("module")
		module.fields = map[string]*term{"exports": exports}
		file.scope.vars["exports"], file.scope.vars["module"] = exports, module
	case syntax.Rust:
		if !tree.IsTest(file.path) {
			root = testItems(root)
		}
	case syntax.Python:
		for dir := path.Dir(file.path); ; dir = path.Dir(dir) {
			for _, name := range []string{"conftest.py", "__init__.py"} {
				if name = path.Join(dir, name); name != file.path && tree.IsTest(name) && path.Base(file.path) != "__init__.py" {
					t.use(r.load(name))
				}
			}
			if dir == "." {
				break
			}
		}
	default:
	}
	t.guards = slices.Concat(r.collection(file), t.marks(root.Attrs))
	t.block(root)
	file.top.steps, file.top.guards, file.top.halts, file.spent = t.steps, t.active(), t.halts, t.work < 0
}

// testItems returns the part of a Rust source file that exists only for its tests.
func testItems(root *syntax.Node) *syntax.Node {
	items := &syntax.Node{Attrs: root.Attrs}
	for _, item := range root.Kids {
		forTests := slices.ContainsFunc(item.Attrs, namesTest) || item.Is(syntax.Module) && len(item.Kids) > 0
		shadow := item.Is(syntax.Other) && len(item.Kids) > 0 && strings.Contains(item.Kids[0].Text, "assert")
		if forTests && !item.Is(syntax.Class) || shadow || item.Is(syntax.Import) || item.Is(syntax.Block) {
			if item.Is(syntax.Module) && len(item.Kids) > 0 && !slices.ContainsFunc(item.Attrs, namesTest) && !strings.Contains(item.Text, "test") {
				item = &syntax.Node{Kind: item.Kind, Text: item.Text, Line: item.Line, Attrs: item.Attrs, Kids: []*syntax.Node{testItems(item.Kids[0])}}
			}
			items.Kids = append(items.Kids, item)
		}
	}
	return items
}

func namesTest(attr *syntax.Node) bool {
	words := slices.Collect(attr.All())
	return slices.ContainsFunc(words, func(n *syntax.Node) bool { return !n.Is(syntax.String) && strings.HasSuffix(n.Text, "test") }) &&
		!slices.ContainsFunc(words, func(n *syntax.Node) bool { return n.Is(syntax.Name, "not", "cfg_attr") })
}

func (r *tracer) use(file *source) {
	if own := r.scope.file; file != nil && file != own && !slices.Contains(own.uses, file) {
		own.uses = append(own.uses, file)
	}
}
