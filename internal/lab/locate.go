package lab

import (
	"context"
	"path"

	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/repo/tree"
)

// Locate returns the file and line at which a test is written, in the first of some trees that has it, as well as its name can tell.
func Locate(ctx context.Context, test report.Test, trees ...*tree.Tree) (name string, line int) {
	for _, t := range trees {
		for _, f := range t.Files() {
			// Rust has tests in any source file.
			mayHaveTests := f.Path == test.Unit || path.Ext(f.Path) == ".rs" || tree.IsTest(f.Path)
			if !tree.IsSource(f.Path) || !mayHaveTests || !test.MayBeIn(f.Path) {
				continue
			}
			content, _ := t.Read(ctx, f.Path) // a file that cannot be read is no place to point at
			if at := test.DeclaredAt(content); at > 0 {
				return f.Path, at
			}
		}
	}
	if trees[0].Has(test.Unit) {
		return test.Unit, 1
	}
	return "", 0
}
