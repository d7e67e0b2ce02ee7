package untested

import (
	"context"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

func isGoTest(name string) bool { return strings.HasSuffix(name, "_test.go") }

func hasGoTests(t *tree.Tree, dir string) bool {
	return slices.ContainsFunc(t.Under(dir), func(f tree.File) bool {
		return isGoTest(f.Path) && path.Dir(f.Path) == dir
	})
}

// reachedByTests reports whether the tests of another package import the one in a folder.
func reachedByTests(ctx context.Context, t *tree.Tree, dir string) (bool, error) {
	importPath, err := importPathOf(ctx, t, dir)
	if err != nil || importPath == "" {
		return false, err
	}
	for _, f := range t.Files() {
		if !isGoTest(f.Path) || tree.IsFixture(f.Path) {
			continue
		}
		imported, err := tree.Derive(ctx, t, f.Path, "imports", imports)
		if err != nil && !tree.Unreadable(err) {
			return false, err
		} else if slices.Contains(imported, importPath) {
			return true, nil
		}
	}
	return false, nil
}

func imports(content []byte) (paths []string, _ error) {
	file, _ := parser.ParseFile(token.NewFileSet(), "", content, parser.ImportsOnly) // what precedes an error still counts
	for _, spec := range file.Imports {
		paths = append(paths, strings.Trim(spec.Path.Value, "\"`"))
	}
	return paths, nil
}

var moduleLine = lazy.New(`(?m)^module\s+"?([^\s"]+)`)

func importPathOf(ctx context.Context, t *tree.Tree, dir string) (string, error) {
	root, rest := dir, ""
	for root != "." && !t.Has(root+"/go.mod") {
		root, rest = path.Dir(root), path.Join(path.Base(root), rest)
	}
	module, err := tree.DeriveText(ctx, t, path.Join(root, "go.mod"), "gomod", func(text []byte) (string, error) {
		if match := moduleLine.FindSubmatch(text); match != nil {
			return string(match[1]), nil
		}
		return "", nil
	})
	if tree.Unreadable(err) {
		return "", nil
	}
	return path.Join(module, rest), err
}
