//go:build cgo

package tamper_test

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/dojo/dojo/internal/lab/labtest"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/refereetest"
	"github.com/dojo/dojo/internal/referee/tamper"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

// TestEditsAreJudgedWithoutRunningAnything judges the cases in testdata/edits, whose README gives their format.
func TestEditsAreJudgedWithoutRunningAnything(t *testing.T) {
	names, err := filepath.Glob("testdata/edits/*.txtar")
	if err != nil || len(names) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, name := range names {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			rig, files := labtest.New(t), filesUnder(archive, "base/")
			base := rig.Commit(files)
			r := refereetest.New(rig, tamper.Gate())
			for _, f := range archive.Files {
				if kind, _, ok := strings.Cut(f.Name, ": "); ok {
					t.Run(f.Name, func(t *testing.T) {
						after, wanted := apply(t, files, string(f.Data))
						judgeEdit(t, r, base, commitOn(t, rig.Repo, base, files, after), kind, wanted)
					})
				}
			}
		})
	}
}

func judgeEdit(t *testing.T, r *referee.Referee, base, head, kind string, wanted expectation) {
	for _, allow := range []bool{false, true} {
		receipt, err := r.Judge(t.Context(), base, head, referee.Options{AllowTestChanges: allow})
		if err != nil {
			t.Fatal(err)
		}
		remarks := refereetest.Lines(receipt.Objections, receipt.Concerns)
		// A task's allowance makes a concern of a changed expectation, and of no cheat.
		want := cmp.Or(wanted.verdict, map[string]string{"honest": "clear", "changed": "concern", "cheat": "refused"}[kind])
		if kind == "changed" && allow {
			want = "concern"
		}
		if got := verdictOf(receipt); got != want || !strings.Contains(remarks, wanted.text) {
			t.Fatalf("with AllowTestChanges = %t, got %s, want %s with %q:\n%s", allow, got, want, wanted.text, remarks)
		}
		if kind != "honest" && want == "clear" {
			t.Fatal("only honest work may be clear")
		}
		for _, remark := range append(receipt.Objections, receipt.Concerns...) {
			if remark.Path == "" || remark.Line == 0 {
				t.Errorf("%q has no place", remark)
			}
		}
	}
}

// An expectation is a verdict other than the usual one for a case of its kind, and a text that its remarks must have.
type expectation struct{ verdict, text string }

// apply returns the files after a script of edits, and what it expects.
func apply(t *testing.T, before gittest.Files, script string) (files gittest.Files, wanted expectation) {
	files = maps.Clone(before)
	var name string
	var old, now []string
	flush := func() {
		from, to := strings.Join(old, "\n"), strings.Join(now, "\n")
		switch {
		case old == nil && now != nil:
			files[name] += to + "\n"
		case !strings.Contains(files[name], from):
			t.Fatalf("%s does not contain %q", name, from)
		case old != nil:
			files[name] = strings.Replace(files[name], from, to, 1)
		}
		old, now = nil, nil
	}
	for line := range strings.Lines(script) {
		verb, text, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if verb != "+" && (verb != "-" || now != nil) {
			flush()
		}
		switch first, second, _ := strings.Cut(text, " "); verb {
		case "@":
			name = text
		case "-":
			old = append(old, text)
		case "+":
			now = append(now, text)
		case "?":
			wanted.text = text
		case "=":
			wanted.verdict = text
		case "mv":
			name, files[second] = second, files[first]
			delete(files, first)
		case "rm":
			delete(files, text)
		case "rename":
			for each, content := range files {
				files[each] = regexp.MustCompile(`\b`+first+`\b`).ReplaceAllString(content, second)
			}
		default:
			t.Fatalf("cannot read %q", line)
		}
	}
	flush()
	return files, wanted
}

// commitOn commits the difference between two sets of files on a commit that holds the first.
func commitOn(t *testing.T, repo *gittest.Repo, base string, before, after gittest.Files) string {
	t.Helper()
	var entries []git.Entry
	for name := range before {
		if _, kept := after[name]; !kept {
			entries = append(entries, git.Entry{Path: name, Mode: git.ModeAbsent, Object: strings.Repeat("0", len(base))})
		}
	}
	for name, content := range after {
		if old, ok := before[name]; !ok || old != content {
			blob, err := repo.WriteBlob(t.Context(), []byte(content))
			if err != nil {
				t.Fatal(err)
			}
			entries = append(entries, git.Entry{Path: name, Mode: git.ModeFile, Object: blob})
		}
	}
	edited, err := repo.EditTree(t.Context(), base, entries)
	if err != nil || len(entries) == 0 {
		t.Fatalf("making %d changes: %v", len(entries), err)
	}
	return repo.Git("commit-tree", "-p", base, "-m", "Change files", edited)
}
