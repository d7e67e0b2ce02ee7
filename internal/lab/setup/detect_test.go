package setup_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/lab/setup"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/repo/tree"
)

func TestDetect(t *testing.T) {
	const tested = `{"scripts": {"test": "vitest"}, "devDependencies": {"vitest": "1"}}`
	for want, files := range map[string]gittest.Files{
		"":                                {"package.json": `{"scripts": {"test": "echo \"Error: no test specified\""}}`},
		"npm ci; go test ./...; npm test": {"go.mod": "", "package.json": "\ufeff" + tested, "package-lock.json": ""},
		"pnpm install --frozen-lockfile; pnpm test": {"package.json": tested, "pnpm-lock.yaml": ""},
		"cargo test --workspace":                    {"Cargo.toml": "", "Makefile": "test:\n"},
		"make test":                                 {"Makefile": "all:\r\ntest: all\r\n"},
		"./mvnw -B test":                            {"pom.xml": "", "mvnw": ""},
		"python3 -m unittest":                       {"test_a.py": "import unittest"},
		"uv sync --frozen; uv run --frozen pytest":  {"uv.lock": "", "tests/test_a.py": ""},
		"python3 -m venv .venv; .venv/bin/pip install -q pytest -r requirements.txt -e .; .venv/bin/python -m pytest": {
			"pyproject.toml": "[project]", "requirements.txt": "", "tests/test_a.py": "",
		},
	} {
		repo := gittest.New(t)
		trees := tree.NewSource(repo.Repo)
		head, err := trees.Commit(t.Context(), repo.Commit(files))
		if err != nil {
			t.Fatal(err)
		}
		found, err := setup.Detect(t.Context(), head)
		if got := strings.Join(slices.Concat(found.Setup, found.Commands), "; "); err != nil || got != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
		if err := trees.Close(); err != nil {
			t.Error(err)
		}
	}
}
