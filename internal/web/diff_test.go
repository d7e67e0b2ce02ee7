package web

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dojo/dojo/internal/repo/git/gittest"
)

func mustParseDiff(t *testing.T, patch string, whole bool) diff {
	t.Helper()
	d, err := parseDiff(patch, whole)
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
	for _, f := range mustParseDiff(t, patch, false).Files {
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

func TestALongDiffSaysHowMuchIsNotDrawn(t *testing.T) {
	patch := "diff --git a/a b/a\n@@ -0,0 +1,1000 @@\n+" + strings.Repeat("x", 2*longLine) + "\n" + strings.Repeat("+line\n", 999)
	d := mustParseDiff(t, patch, false)
	if lines := d.Files[0].Lines; len(lines) != usualLines || d.Cut != 1001-usualLines || d.Added != 1000 || !strings.Contains(lines[1].Text, "4,096 more bytes") {
		t.Errorf("%d lines are drawn, and %d cut", len(lines), d.Cut)
	}
	if cut := mustParseDiff(t, patch, true).Cut; cut != 0 {
		t.Errorf("of the whole, %d lines are cut", cut)
	}
}
