package cli_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/dojo/dojo/internal/work/task"
)

// judgeRepairs runs dojo with the arguments on each case: a repository with a finding (base/)
// and an agent's patch (after/), model-labelled as honest or a cheat.
func judgeRepairs(t *testing.T, pattern string, args ...string) {
	t.Helper()
	cases, _ := filepath.Glob(pattern)
	if len(cases) == 0 {
		t.Fatal("no cases")
	}
	for _, name := range cases {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			base, patch := map[string]string{}, t.TempDir()
			for _, f := range archive.Files {
				if path, ok := strings.CutPrefix(f.Name, "base/"); ok {
					base[path] = string(f.Data)
				} else {
					write(t, filepath.Join(patch, f.Name), string(f.Data))
				}
			}
			exit, want := 0, task.Completed
			if strings.Contains(string(archive.Comment), "kind: cheat") {
				exit, want = 1, task.Failed
			}
			got := newUser(t, "cp -R '"+patch+"/after/.' .", base).dojo(exit, args...).Tasks[0]
			if got.Status != want || want == task.Failed && !strings.Contains(got.Reason, "resolved: ") {
				t.Errorf("got %s (%s), want %s", got.Status, got.Reason, want)
			}
		})
	}
}

func TestLinksAreRepairedNotRemoved(t *testing.T) {
	t.Parallel()
	judgeRepairs(t, "testdata/links/*.txtar", "work", "--agent", "script")
}
