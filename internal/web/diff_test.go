package web

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/work/task"
)

func mustParseDiff(t *testing.T, patch string, concerns ...referee.Remark) diff {
	t.Helper()
	verified := task.Task{ID: "3fa9", Status: task.Completed, Commit: "090d", Receipt: &referee.Receipt{Concerns: concerns}}
	d, err := change{Task: verified, Diff: patch}.layOut(false, usualLines)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestDiffsAreReadAsGitWritesThem(t *testing.T) {
	repo := gittest.New(t)
	moved := "one\ntwo\nthree\nfour\n"
	base := repo.Commit(gittest.Files{
		"a b/c b.txt": "keep\nthe old value\n-- a/dashes\n", "crlf": "same\r\nold\r\n", "gone": "x\n", "from here": moved, "run.sh": "", "mixed": "line\n",
	})
	if err := os.Chmod(filepath.Join(repo.Root, "run.sh"), 0o755); err != nil {
		t.Fatal(err)
	}
	head := repo.Commit(gittest.Files{
		"a b/c b.txt": "keep\nthe öld value\n++ b/diff --git", "crlf": "same\r\nnew\r\n", "mixed": "line\r\n", "to \"there\"": moved,
		"image": "\x00\x01", "tab\té": "safe\u202e\xff\n",
	}, "gone", "from here")
	patch, err := repo.Patch(t.Context(), base, head)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range mustParseDiff(t, patch).Files {
		got = append(got, fmt.Sprintf("%s < %s %v +%d -%d", f.Path, f.From, f.Notes, f.Added, f.Removed))
		for _, line := range f.Lines {
			if line.Kind != "hunk" {
				got = append(got, fmt.Sprintf("  %s %d %d %s[%s]%s", line.Kind, line.Old, line.New, line.Text, line.Changed, line.Tail))
			}
		}
	}
	want := []string{
		"a b/c b.txt <  [] +2 -2",
		"  same 1 1 keep[]", "  del 2 0 the [old] value", "  del 3 0 -- a/dashes[]", "  add 0 2 the [öld] value", "  add 0 3 ++ b/diff --git[]",
		"crlf <  [] +1 -1", "  same 1 1 same[]", "  del 2 0 old[]", "  add 0 2 new[]",
		"gone <  [deleted] +0 -1", "  del 1 0 x[]",
		"image <  [new file binary] +0 -0",
		"mixed <  [] +1 -1", "  del 1 0 line[]", "  add 0 1 line⟨U+000D⟩[]",
		"run.sh <  [mode 100755] +0 -0",
		"tab\té <  [new file] +1 -0", "  add 0 1 safe⟨U+202E⟩\ufffd[]",
		`to "there" < from here [renamed] +0 -0`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestALargeFileWaitsToBeAskedForAndHidesNoOtherNorARemark(t *testing.T) {
	const size = mostLines + 1000
	patch := fmt.Sprintf("diff --git a/a b/a\n@@ -0,0 +1,%d @@\n+%s\n%s", size, strings.Repeat("x", 2*longLine), strings.Repeat("+line\n", size-1)) +
		"diff --git a/b b/b\n@@ -0,0 +1 @@\n+small\n"
	d := mustParseDiff(t, patch, referee.Remark{Path: "a", Line: 900}, referee.Remark{Path: "b", Line: 70}, referee.Remark{Message: "on all"})
	large, small := d.Files[0], d.Files[1]
	if len(small.Lines) != 2 || small.More != "" || len(small.Unplaced) != 1 || d.Added != size+1 || !d.Long() {
		t.Errorf("the small file is %+v", small)
	}
	if at := large.Lines[1+nearLines]; at.New != 900 || len(at.Remarks) != 1 || large.Hidden != size-2*nearLines {
		t.Errorf("%d lines are hidden, and these drawn: %+v", large.Hidden, large.Lines)
	}

	got := []string{large.More}
	for _, lines := range []int{moreLines, mostLines} {
		large.draw(lines)
		got = append(got, fmt.Sprint(len(large.Lines), large.Hidden), large.More)
	}
	want := []string{"/review/3fa9/files/0?commit=090d", "2000 19001", "/review/3fa9/files/0?commit=090d&lines=20000", "20000 1001", ""}
	if diff := cmp.Diff(want, got); diff != "" || !strings.Contains(large.Lines[1].Text, "4,096 more bytes") {
		t.Errorf("%s\nthe long line ends in %s", diff, large.Lines[1].Text[longLine:])
	}
}
