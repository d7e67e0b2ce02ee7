package githook

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/repo/tree"
)

func TestOnlyWhatAHookRunsIsItsOwn(t *testing.T) {
	repo := gittest.New(t)
	head := repo.Commit(gittest.Files{
		"Makefile":   "test: lint\n\tpytest src/app.py\nlint:\n\t$(MAKE) deep\ndeep:\n\tpython3 -B tools/lint.py src/app.py\nrun:\n\tpython src/app.py\n",
		"src/app.py": "", "tools/lint.py": "", "tools/lib.sh": "", "tools/check": "",
		"pre-push":   "#!/bin/sh\n# Not python src/app.py.\nmake test\n",
		"pre-commit": "#!/bin/sh\n. \"$ROOT/tools/lib.sh\"\nout=$(git diff --name-only | xargs tools/check)\nruff check src/app.py\n",
		"hooks.yaml": "repos:\n- hooks:\n  - {entry: python tools/lint.py, exclude: tools/lib.sh, args: [src/app.py]}\n",
	})
	if err := os.Chmod(filepath.Join(repo.Root, "tools/check"), 0o755); err != nil {
		t.Fatal(err)
	}
	source := tree.NewSource(repo.Repo)
	defer source.Close()
	files, err := source.Commit(t.Context(), head)
	if err != nil {
		t.Fatal(err)
	}

	for hook, want := range map[string][]string{
		"pre-push":   {"Makefile", "tools/lint.py"},
		"pre-commit": {"tools/check", "tools/lib.sh"},
		"hooks.yaml": {"tools/lint.py"},
	} {
		called, _ := calledBy(filepath.Join(repo.Root, hook), repo.Root, script.NewFiles(t.Context(), files))
		var got []string
		for _, f := range files.Files() {
			if slices.Contains(called, filepath.Join(repo.Root, f.Path)) {
				got = append(got, f.Path)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s runs %v, want %v", hook, got, want)
		}
	}
}
