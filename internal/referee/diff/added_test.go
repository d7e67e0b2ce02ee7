package diff_test

import (
	"testing"

	"github.com/dojo/dojo/internal/lab/labtest"
	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

func TestAWordInANewPathDoesNotDecideItsRole(t *testing.T) {
	rig := labtest.New(t)
	base := rig.Commit(gittest.Files{
		"migrations/001_init.sql": "", "data/input.json": "", "web/package.json": "{}", "web/words.json": "",
		"cases/a.txt": "", "cases/a.approved.txt": "", "notes.txt": "", "examples/a.json": "",
	})
	want := map[string]diff.Role{
		"migrations/007_add_approved_at.sql": diff.Code,
		"templates/expected-delivery.html":   diff.Code,
		"coverage.html":                      diff.Code,
		"snapshot/schema.sql":                diff.Code,

		"data/expected.json":       diff.Data,
		"cases/b.approved.txt":     diff.Data,
		"expected/index.html":      diff.Data,
		"examples/a.expected.json": diff.Data,
		"commented.out":            diff.Data,
		"known-failures.txt":       diff.Settings,
		"web/.stylelintrc.json":    diff.Settings,
	}
	change := gittest.Files{
		"app.py":            "# See 'commented.out'.\nrender('expected-delivery.html', 'coverage.html', 'index.html', '.stylelintrc.json')\n",
		"test_app.py":       "open('data/expected.json')\nopen('expected-delivery.html')\n",
		"snapshot/embed.go": "package snapshot\n\n//go:embed schema.sql\nvar schema string\n",
	}
	for name := range want {
		change[name] = "new\n"
	}
	head := rig.Commit(change)

	deps := rig.Deps()
	subject := diff.Subject{Repo: deps.Repo, Toolchains: deps.Toolchains}
	var err error
	if subject.Base, err = deps.Trees.Commit(t.Context(), base); err != nil {
		t.Fatal(err)
	}
	if subject.Head, err = deps.Trees.Commit(t.Context(), head); err != nil {
		t.Fatal(err)
	}
	files, err := diff.Read(t.Context(), subject)
	if err != nil || len(files) != len(change) {
		t.Fatalf("got %d files: %v", len(files), err)
	}
	for _, f := range files {
		if role, listed := want[f.Path]; listed && f.Role != role {
			t.Errorf("%s has the role %d, want %d", f.Path, f.Role, role)
		}
	}
}
