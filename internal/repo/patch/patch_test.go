package patch_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/repo/patch"
)

type files = gittest.Files

// lastCommit parses git's patch for the last commit, and requires that the result holds each of its bytes.
func lastCommit(t *testing.T, repo *gittest.Repo) patch.Patch {
	t.Helper()
	text, err := repo.Patch(t.Context(), "HEAD^", "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	p, err := patch.Parse(text)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	var written strings.Builder
	for _, file := range p {
		written.WriteString(strings.Join(file.Header, "\n") + "\n")
		for _, line := range file.Lines {
			written.WriteString(line.Raw + "\n")
		}
	}
	if diff := cmp.Diff(text, written.String()); diff != "" {
		t.Errorf("the lines are not git's:\n%s", diff)
	}
	return p
}

func wantFiles(t *testing.T, got patch.Patch, want ...patch.File) {
	t.Helper()
	if diff := cmp.Diff(patch.Patch(want), got, cmpopts.IgnoreFields(patch.File{}, "Header", "Lines")); diff != "" {
		t.Error(diff)
	}
}

func TestWhatHappensToFiles(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(files{"gone": "x\n", "image": "\x00a", "link": "y\n", "old name": "1\n2\n3\n", "run.sh": "true\n"})
	repo.Git("rm", "--quiet", "gone", "link")
	repo.Git("mv", "old name", "new name")
	repo.Write(files{"empty": "", "image": "\x00b"})
	if err := os.Symlink("image", filepath.Join(repo.Root, "link")); err != nil {
		t.Fatal(err)
	}
	repo.Git("add", "--all")
	repo.Git("update-index", "--chmod=+x", "new name", "run.sh")
	repo.Git("update-index", "--add", "--cacheinfo", "160000,"+repo.Git("rev-parse", "HEAD")+",sub")
	repo.Git("commit", "--message", "Change every kind of thing")
	wantFiles(t, lastCommit(t, repo),
		patch.File{Path: "empty", Created: true, Mode: "100644"},
		patch.File{Path: "gone", Deleted: true},
		patch.File{Path: "image", Binary: true},
		patch.File{Path: "link", Deleted: true},
		patch.File{Path: "link", Created: true, Mode: "120000"},
		patch.File{Path: "new name", From: "old name", Mode: "100755"},
		patch.File{Path: "run.sh", Mode: "100755"},
		patch.File{Path: "sub", Created: true, Mode: "160000"},
	)

	repo.Git("rm", "--quiet", "empty")
	repo.Git("update-index", "--cacheinfo", "160000,"+repo.Git("rev-parse", "HEAD")+",sub")
	repo.Git("commit", "--message", "Move the submodule on")
	wantFiles(t, lastCommit(t, repo), patch.File{Path: "empty", Deleted: true}, patch.File{Path: "sub"})
}

func oddNames() []string {
	return []string{
		"a b/c b", "x b/x", " spaces ", "é日本", "tab\té", "line\nbreak", "return\r", `"quoted"`,
		`ends\`, `ends\\`, `a\"b`, `a\134`, "dev/null", "@@ -1 +1 @@",
	}
}

// Git quotes each of the two names by itself, so one line may hold a quoted name and a bare one.
func TestRenamesFromOneOddNameToAnother(t *testing.T) {
	before, after := files{}, files{}
	want := map[string]string{}
	for i, from := range oddNames() {
		for j, to := range oddNames() {
			old, renamed := fmt.Sprintf("old%d-%d/%s", i, j, from), fmt.Sprintf("new%d-%d/%s", i, j, to)
			content := strings.Repeat(fmt.Sprintf("the file %d %d\n", i, j), 10)
			before[old], after[renamed], want[renamed] = content, content+"more\n", old
		}
	}
	repo := gittest.New(t)
	repo.Commit(before)
	repo.Commit(after, slices.Collect(maps.Keys(before))...)

	got := map[string]string{}
	for _, file := range lastCommit(t, repo) {
		got[file.Path] = file.From
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestOddNames(t *testing.T) {
	for _, name := range oddNames() {
		t.Run(name, func(t *testing.T) {
			repo := gittest.New(t)
			repo.Commit(nil)
			repo.Commit(files{name: ""})
			wantFiles(t, lastCommit(t, repo), patch.File{Path: name, Created: true, Mode: "100644"})
			repo.Commit(files{name: "1\n2\n3\n4\n"})
			wantFiles(t, lastCommit(t, repo), patch.File{Path: name})
			repo.Commit(files{"plain": "1\n2\n3\n4\n5\n"}, name)
			wantFiles(t, lastCommit(t, repo), patch.File{Path: "plain", From: name})
			repo.Commit(files{name: "1\n2\n3\n4\n5\n"}, "plain")
			wantFiles(t, lastCommit(t, repo), patch.File{Path: name, From: "plain"})
			repo.Commit(nil, name)
			wantFiles(t, lastCommit(t, repo), patch.File{Path: name, Deleted: true})
		})
	}
}

func TestLines(t *testing.T) {
	const noNewline = `note 0 0 \ No newline at end of file`
	kinds := map[patch.Kind]string{
		patch.Hunk: "hunk", patch.Context: "same", patch.Added: "add", patch.Removed: "del", patch.NoNewline: "note",
	}
	for name, c := range map[string]struct {
		before, after string
		want          []string
	}{
		"Windows line ends": {"a\r\nb\r\n", "a\r\nc\r\n", []string{
			"hunk 0 0 @@ -1,2 +1,2 @@", "same 1 1 a\r", "del 2 0 b\r", "add 0 2 c\r",
		}},
		"no last line feed": {"a", "b", []string{
			"hunk 0 0 @@ -1 +1 @@", "del 1 0 a", noNewline, "add 0 1 b", noNewline,
		}},
		"none after context": {"a\nz", "z", []string{
			"hunk 0 0 @@ -1,2 +1 @@", "del 1 0 a", "same 2 1 z", noNewline,
		}},
		"text like a patch": {"-- a/f\n", "++ b/f\ndiff --git a/g b/g\n\\\\ \xff\n", []string{
			"hunk 0 0 @@ -1 +1,3 @@", "del 1 0 -- a/f",
			"add 0 1 ++ b/f", "add 0 2 diff --git a/g b/g", "add 0 3 \\\\ \xff",
		}},
		"two hunks": {"top\n2\n3\n4\n5\n6\n7\n8\n9\n", "top\n1\n2\n3\n4\n5\n6\n7\n8\n", []string{
			"hunk 0 0 @@ -1,4 +1,5 @@", "same 1 1 top", "add 0 2 1", "same 2 3 2", "same 3 4 3", "same 4 5 4",
			"hunk 0 0 @@ -6,4 +7,3 @@ top", "same 6 7 6", "same 7 8 7", "same 8 9 8", "del 9 0 9",
		}},
		"empty context with no sign": {"\na\n", "\nb\n", []string{
			"hunk 0 0 @@ -1,2 +1,2 @@", "same 1 1 ", "del 2 0 a", "add 0 2 b",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			repo := gittest.New(t)
			repo.Git("config", "diff.suppressBlankEmpty", "true")
			repo.Commit(files{"f": c.before})
			repo.Commit(files{"f": c.after})
			var got []string
			for _, line := range lastCommit(t, repo)[0].Lines {
				got = append(got, fmt.Sprintf("%s %d %d %s", kinds[line.Kind], line.Old, line.New, line.Text()))
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestACommitThatChangesNothing(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(nil)
	repo.Commit(nil)
	wantFiles(t, lastCommit(t, repo))
}

func TestWhatIsNotAWholePatchIsRefused(t *testing.T) {
	repo := gittest.New(t)
	text, err := repo.Patch(t.Context(), repo.Commit(nil), repo.Commit(files{"a": "one\ntwo\n"}))
	if err != nil {
		t.Fatal(err)
	}
	for _, bad := range []string{strings.TrimSuffix(text, "+two\n"), text + "+three\n", "no patch\n"} {
		if p, err := patch.Parse(bad); err == nil {
			t.Errorf("%q is read as %v", bad, p)
		}
	}
}
