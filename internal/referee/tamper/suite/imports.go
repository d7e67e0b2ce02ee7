package suite

import (
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

func (r *tracer) bindImport(n *syntax.Node) {
	t := r.importOf(n.Kids[0].Text)
	if len(n.Kids) > 1 {
		// The member may be a module itself.
		inner := strings.TrimSuffix(n.Kids[0].Text, ".") + "." + n.Kids[1].Text
		if file := r.scope.file; file.dialect != syntax.JavaScript && r.resolve(file, moduleName(file, inner)) != "" {
			t = r.importOf(inner)
		} else {
			t = r.member(t, n.Kids[1].Text)
		}
	} else if t.module != nil && t.module.vars["default"] != nil {
		t = t.module.vars["default"]
	}
	switch {
	case n.Text != "*":
		r.set(r.scope.vars, n.Text, t)
	case t.module != nil:
		r.scope.wild = append(r.scope.wild, t.module)
	case t.class != nil:
		r.scope.wild = append(r.scope.wild, &scope{vars: t.class.members})
	}
}

// importOf returns a module: its contents if it is test code, and otherwise its name.
func (r *tracer) importOf(spec string) *term {
	from := r.scope.file
	module := moduleName(from, spec)
	t := newTerm(syntax.Import, module)
	t.local = strings.HasPrefix(spec, ".") || r.inRepository(module, from.dialect)
	file := r.load(r.resolve(from, module))
	if file == nil || file == from {
		return t
	}
	r.use(file)
	switch t.module = file.scope; from.dialect {
	case syntax.Go:
		t.module = file.scope.parent
	case syntax.Java:
		if class := file.scope.vars[path.Base(module)]; class != nil {
			return class
		}
	case syntax.JavaScript:
		if exports := file.scope.vars["module"].fields["exports"]; exports != nil && (exports.fields != nil || !exports.is(syntax.Op, "module")) {
			return exports
		}
	default:
	}
	return t
}

var scriptSuffix = lazy.New(`(?:/index)?(?:\.[cm]?[jt]sx?)?/?$`)

// moduleName spells a module as a path, from the root if it is relative.
func moduleName(from *source, spec string) string {
	dir := path.Dir(from.path)
	switch from.dialect {
	case syntax.Go:
		return spec
	case syntax.JavaScript:
		if strings.HasPrefix(spec, ".") {
			return strings.TrimPrefix(scriptSuffix.ReplaceAllString("/"+path.Join(dir, spec), ""), "/")
		}
		return strings.Replace(strings.TrimPrefix(spec, "node:"), ":", "/", 1)
	default:
		rest := strings.TrimLeft(spec, ".")
		if dots := len(spec) - len(rest); dots > 0 {
			return path.Join(dir, strings.Repeat("../", dots-1), strings.ReplaceAll(rest, ".", "/"))
		}
		return strings.ReplaceAll(spec, ".", "/")
	}
}

// resolve returns the file of test code that a module names, or "".
func (r *Reader) resolve(from *source, module string) string {
	var suffixes []string
	switch from.dialect {
	case syntax.Go:
		for dir := module; strings.Contains(dir, "/"); {
			_, dir, _ = strings.Cut(dir, "/")
			if name := r.helperPackage(dir); name != "" {
				return name
			}
		}
		return ""
	case syntax.JavaScript:
		suffixes = strings.Fields(".js .ts .mjs .cjs .mts .jsx .tsx /index.js /index.ts")
	case syntax.Python:
		suffixes = []string{".py", "/__init__.py"}
	case syntax.Rust:
		suffixes, module = []string{".rs", "/mod.rs"}, strings.TrimPrefix(strings.TrimPrefix(module, "crate/"), "super/")
	default:
		suffixes = []string{".java"}
	}
	for dir := path.Dir(from.path); ; dir = path.Dir(dir) {
		for _, suffix := range suffixes {
			name := path.Join(dir, module+suffix)
			if r.tree.Has(name) && tree.IsTest(name) && (dir == "." || from.dialect != syntax.JavaScript) && (name != from.path || from.dialect != syntax.Rust) {
				return name
			}
		}
		if dir == "." {
			return ""
		}
	}
}

// helperPackage returns a file of the Go package in a directory, if every file of it is there to serve tests.
func (r *Reader) helperPackage(dir string) string {
	name, known := r.helpers[dir]
	for _, f := range r.tree.Under(dir) {
		if known || path.Dir(f.Path) != dir || path.Ext(f.Path) != ".go" || strings.HasSuffix(f.Path, "_test.go") {
			continue
		} else if name = f.Path; !tree.IsTest(name) && !ServesTests(string(r.read(name))) {
			name = ""
			break
		}
	}
	r.helpers[dir] = name
	return name
}

// ServesTests reports whether Go source takes a test's handle.
func ServesTests(src string) bool {
	return strings.Contains(src, " *testing.T") || strings.Contains(src, " testing.TB")
}

// assertionClass tells a helper from the code under test, where the two share a directory.
var assertionClass = lazy.New(`^(?:Assert\w*|Checks?|Expect)$`)

// sibling returns the Java test class that needs no import because it is in the same package.
func (r *tracer) sibling(from *source, class string) *term {
	name := path.Join(path.Dir(from.path), class+".java")
	if from.dialect == syntax.Java && name != from.path && (tree.IsTest(name) || assertionClass.MatchString(class)) {
		if file := r.load(name); file != nil {
			return file.scope.vars[class]
		}
	}
	return nil
}

// inRepository reports whether a module that is not written as a relative one seems to be the repository's own.
func (r *Reader) inRepository(module string, dialect syntax.Dialect) bool {
	if r.names == nil {
		r.names = map[string]bool{}
		for _, f := range r.tree.Files() {
			if syntax.DialectOf(f.Path) != "" && !tree.IsTest(f.Path) {
				for _, word := range stems(f.Path) {
					r.names[string(syntax.DialectOf(f.Path))+word] = true
				}
			}
		}
	}
	words := strings.Split(module, "/")
	if dialect == syntax.Python {
		return r.names[string(dialect)+words[0]]
	}
	return !harness.MatchString(module) && slices.ContainsFunc(words, func(word string) bool { return word == "crate" || word == "super" || r.names[string(dialect)+word] })
}

// stems returns the names that a file can be imported by: those of its directories, and its own.
func stems(name string) []string {
	return strings.Split(strings.TrimSuffix(name, path.Ext(name)), "/")
}
