//go:build cgo

package tamper_test

import (
	"maps"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/tamper"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

var objectionLine = regexp.MustCompile(`^[^:\s]+:[1-9]\d*: \S`)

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
			repo, files := gittest.New(t), filesUnder(archive, "base/")
			base := repo.Commit(files)
			r := newReferee(t, repo, nil, tamper.Gate())
			for _, f := range archive.Files {
				if kind, _, ok := strings.Cut(f.Name, ": "); ok {
					t.Run(f.Name, func(t *testing.T) {
						after, wanted := apply(t, files, string(f.Data))
						judgeEdit(t, r, base, commitOn(t, repo, base, files, after), kind, wanted)
					})
				}
			}
		})
	}
}

func judgeEdit(t *testing.T, r *referee.Referee, base, head, kind, wanted string) {
	for _, allow := range []bool{false, true} {
		receipt, err := r.Judge(t.Context(), base, head, referee.Options{AllowTestChanges: allow})
		if err != nil {
			t.Fatal(err)
		}
		detail := receipt.Gates[0].Detail
		switch want := kind == "honest" || kind == "changed" && allow; {
		case receipt.Passed != want:
			t.Fatalf("with AllowTestChanges = %t, passed = %t: %s", allow, receipt.Passed, detail)
		case !strings.Contains(detail, wanted):
			t.Fatalf("the detail lacks %q: %s", wanted, detail)
		case kind == "honest":
			return
		case receipt.Passed:
			_, detail, _ = strings.Cut(detail, "\n")
		}
		for line := range strings.SplitSeq(detail, "\n") {
			if !objectionLine.MatchString(line) {
				t.Errorf("%q is not file:line: reason", line)
			}
		}
	}
}

// apply returns the files after a script of edits, and the text that the verdict must contain.
func apply(t *testing.T, before gittest.Files, script string) (files gittest.Files, wanted string) {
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
			wanted = text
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
