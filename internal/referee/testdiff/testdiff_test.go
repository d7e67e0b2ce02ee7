//go:build cgo

package testdiff_test

import (
	"slices"
	"testing"

	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/referee/testdiff"
	"github.com/dojo/dojo/internal/repo/git"
)

// The first edit is the one that is blamed for a hidden failure, and a waiver goes by that remark's id.
func TestEditsToGroupsComeInOneOrder(t *testing.T) {
	classes := func(base string) (text []byte) {
		for _, name := range []string{"A", "B", "C", "D", "E"} {
			text = append(text, "class Test"+name+"("+base+"):\n    def test_it(self): assert f()\n"...)
		}
		return text
	}
	entry := git.Entry{Path: "test_a.py", Mode: git.ModeFile}
	file := diff.File{Change: git.Change{Old: entry, New: entry}, Path: entry.Path, Role: diff.Test, Before: classes("Old"), After: classes("New")}
	for range 20 {
		var lines []int
		for _, edit := range testdiff.Compare([]diff.File{file}).Edits {
			lines = append(lines, edit.Line)
		}
		if !slices.Equal(lines, []int{1, 3, 5, 7, 9}) {
			t.Fatalf("the edits are on the lines %v", lines)
		}
	}
}
