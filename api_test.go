package dojo_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// promises lists what a declaration exports, a line for each name.
func promises(decl ast.Decl) (lines []string) {
	if f, ok := decl.(*ast.FuncDecl); ok {
		name := f.Name.Name
		if f.Recv != nil {
			name = strings.TrimPrefix(types.ExprString(f.Recv.List[0].Type), "*") + "." + name
		}
		return []string{name + " " + types.ExprString(f.Type)}
	}
	for _, spec := range decl.(*ast.GenDecl).Specs {
		switch spec := spec.(type) {
		case *ast.ValueSpec:
			lines = append(lines, spec.Names[0].Name)
		case *ast.TypeSpec:
			record, ok := spec.Type.(*ast.StructType)
			if !ok {
				lines = append(lines, spec.Name.Name+" "+types.ExprString(spec.Type))
				continue
			}
			lines = append(lines, spec.Name.Name+" struct")
			for _, field := range record.Fields.List {
				for _, name := range field.Names {
					lines = append(lines, spec.Name.Name+"."+name.Name+" "+types.ExprString(field.Type))
				}
			}
		}
	}
	return lines
}

// A line may be added to testdata/api.txt, and none may be changed or removed.
func TestExportsAreThoseThatWerePromised(t *testing.T) {
	names, err := filepath.Glob("*.go")
	must(t, err)
	var got []string
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		must(t, err)
		ast.FileExports(file)
		for _, decl := range file.Decls {
			got = append(got, promises(decl)...)
		}
	}
	slices.Sort(got)
	want, err := os.ReadFile("testdata/api.txt")
	must(t, err)
	if diff := cmp.Diff(strings.Split(strings.TrimSpace(string(want)), "\n"), got); diff != "" {
		t.Errorf("(-promised +exported):\n%s", diff)
	}
}
