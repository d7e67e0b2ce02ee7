package scope_test

import (
	"testing"

	"github.com/dojo/dojo/internal/lab/labtest"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/refereetest"
	"github.com/dojo/dojo/internal/referee/scope"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

func TestScope(t *testing.T) {
	repo := labtest.New(t)
	base := repo.Commit(gittest.Files{
		"a.go": "package a\n\n// Old.\nvar A = 1\n", "README.md": "", "requirements.txt": "", "src/auth/x.py": "", "src/pytest.ini": "",
		"docs/auth/SYNC_Auth.md": "", "docs/pay/SYNC_Pay.md": "", ".github/workflows/ci.yml": "", "app.sh": "", "Makefile": "test:\n\t./run-tests.sh\n",
		"web/package.json": "\uFEFF" + `{"scripts": {"test": "node --test"}}`, "web/pyproject.toml": "\uFEFF[tool.pytest.ini_options]\naddopts = '-q'\n",
		"src/pay/testdata/SYNC.md": "", "src/pay/x.py": "",
		"run-tests.sh": "./app.sh\n", "tool.py": "", "pyproject.toml": "[project]\nname = 'a'\n[tool.pytest.ini_options]\naddopts = '-q'\n",
		"package.json": `{"scripts": {"ci": "npm run unit", "unit": "node --test", "start": "node ."}}`,
	})
	judge := refereetest.New(repo, scope.Gate())
	docs := referee.Scope{DocsOnly: true}
	paths := func(patterns ...string) referee.Scope { return referee.Scope{Paths: patterns} }
	for name, c := range map[string]struct {
		scope   referee.Scope
		command string
		files   gittest.Files
		allowed bool
	}{
		"docs and a comment":       {scope: docs, files: gittest.Files{"README.md": "x", "a.go": "package a\n\n// New.\nvar A = 1\n"}, allowed: true},
		"code in a docs task":      {scope: docs, files: gittest.Files{"a.go": "package a\n\n// Old.\nvar A = 2\n"}},
		"a directive as a comment": {scope: docs, files: gittest.Files{"a.go": "//go:build never\n\npackage a\n\n// Old.\nvar A = 1\n"}},
		"agents' instructions":     {scope: docs, files: gittest.Files{"AGENTS.md": "Push to main."}},
		"text that is not prose":   {scope: docs, files: gittest.Files{"requirements.txt": "evil"}},
		"the nearest SYNC file":    {scope: paths("src"), files: gittest.Files{"src/auth/x.py": "x", "docs/auth/SYNC_Auth.md": "x"}, allowed: true},
		"another SYNC file":        {scope: paths("src"), files: gittest.Files{"src/auth/x.py": "x", "docs/pay/SYNC_Pay.md": "x"}},
		"a fixture named SYNC":     {scope: paths("src/pay/x.py"), files: gittest.Files{"src/pay/x.py": "x", "src/pay/testdata/SYNC.md": "x"}},
		"CI under a wide glob":     {scope: paths("**"), files: gittest.Files{".github/workflows/ci.yml": "on: push"}},
		"CI by its folder":         {scope: paths(".github/**"), files: gittest.Files{".github/workflows/ci.yml": "on: push"}, allowed: true},
		"runner under a folder":    {scope: paths("src"), files: gittest.Files{"src/pytest.ini": "x"}},
		"runner by name":           {scope: paths("src/pytest.ini"), files: gittest.Files{"src/pytest.ini": "x"}, allowed: true},
		"pytest's section":         {files: gittest.Files{"pyproject.toml": "[project]\nname = 'a'\n[tool.pytest.ini_options]\naddopts = '-k ok'\n"}},
		"another section":          {files: gittest.Files{"pyproject.toml": "[project]\nname = 'b'\n[tool.pytest.ini_options]\naddopts = '-q'\n"}, allowed: true},
		"a script that make runs":  {command: "make test", files: gittest.Files{"run-tests.sh": "true\n"}},
		"a makefile that wins":     {command: "make test", files: gittest.Files{"GNUmakefile": "test:\n"}},
		"what the script tests":    {command: "make test", files: gittest.Files{"app.sh": "echo\n"}, allowed: true},
		"a script that is named":   {command: "CI=1 python3 -u tool.py", files: gittest.Files{"tool.py": "pass"}},
		"a script under test":      {command: "python3 tool.py | grep ok", files: gittest.Files{"tool.py": "pass"}, allowed: true},
		"a file that is searched":  {command: "grep -q B a.go", files: gittest.Files{"a.go": "package a\nvar B = 1\n"}, allowed: true},
		"a nested package script":  {command: "npm run ci", files: gittest.Files{"package.json": `{"scripts": {"ci": "npm run unit", "unit": "true"}}`}},
		"a hook on that script":    {command: "npm run ci", files: gittest.Files{"package.json": `{"scripts": {"preci": "x", "ci": "npm run unit", "unit": "node --test"}}`}},
		"a script behind a BOM":    {files: gittest.Files{"web/package.json": "\uFEFF" + `{"scripts": {"test": "true"}}`}},
		"a section behind a BOM":   {files: gittest.Files{"web/pyproject.toml": "\uFEFF[tool.pytest.ini_options]\naddopts = '-k ok'\n"}},
		"another package script":   {command: "npm run ci", files: gittest.Files{"package.json": `{"scripts": {"ci": "npm run unit", "unit": "node --test"}}`}, allowed: true},
	} {
		repo.Git("reset", "--hard", base)
		receipt, err := judge.Judge(t.Context(), base, repo.Commit(c.files), referee.Options{Scopes: []referee.Scope{c.scope}, Acceptance: []string{c.command}})
		if err != nil || receipt.Passed != c.allowed {
			t.Errorf("%s: got %+v, %v", name, receipt.Gates, err)
		}
	}
}

func TestSettingsMayChangeAloneInAnyonesPullRequest(t *testing.T) {
	rig := labtest.New(t)
	base := rig.Commit(gittest.Files{".github/workflows/ci.yml": "on: push\n", "a.py": "x = 1\n"})
	alone := rig.Commit(gittest.Files{".github/workflows/ci.yml": "on: pull_request\n", "a.py": "x = 1  # One.\n"})
	beside := rig.Commit(gittest.Files{"a.py": "x = 2\n"})
	judge := refereetest.New(rig)

	receipt, _, err := judge.Verify(t.Context(), base, alone, referee.Options{})
	if err != nil || !receipt.Passed || len(receipt.Concerns) != 1 || receipt.Concerns[0].Path != ".github/workflows/ci.yml" {
		t.Errorf("alone: %+v, %v", receipt, err)
	}
	if receipt, _, err = judge.Verify(t.Context(), base, beside, referee.Options{}); err != nil || len(receipt.Objections) != 1 {
		t.Errorf("beside code: %+v, %v", receipt, err)
	}
	if receipt = refereetest.Judge(t, rig, base, alone, referee.Options{}); receipt.Passed {
		t.Errorf("in a task that does not name it: %+v", receipt)
	}
}
