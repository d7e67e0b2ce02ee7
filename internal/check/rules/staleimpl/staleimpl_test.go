package staleimpl_test

import (
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/check/chain/chaintest"
	"github.com/dojo/dojo/internal/check/checktest"
	"github.com/dojo/dojo/internal/check/rules/staleimpl"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

type files = gittest.Files

// newRepo has a history in which each runner lost a script and renamed another.
func newRepo(t *testing.T, content files) *checktest.Repo {
	t.Helper()
	repo := checktest.New(t, staleimpl.Rule())
	repo.Commit(files{
		"Makefile":     "lint:\n\tvet\ndocs:\n\tmkdocs\nmoved:\n\ttrue\nbuild-arm:\n\tcc\n",
		"justfile":     "serve port='80':\n    run {{port}}\n",
		"package.json": `{"scripts": {"e2e": "cypress", "fmt": "prettier .", "tsc": "tsc -b"}}`, "package-lock.json": "{}",
	})
	repo.Write(content)
	repo.Commit(files{
		"Makefile": ".PHONY: docs\nvet:\n\tvet\nbuild-%:\n\tcc $*\n$(BIN):\n\tcc\n", "more.mk": "moved:\n\ttrue\n", "site/Makefile": "%:\n\tsphinx\n",
		"justfile":     "start port='80':\n    run {{port}}\n",
		"package.json": `{"scripts": {"format": "prettier ."}}`, "pnpm-lock.yaml": "",
	}, "package-lock.json")
	return repo
}

func TestReportsOnlyCommandsThatWereRemoved(t *testing.T) {
	chaintest.Expect(t, newRepo(t, files{
		"AGENTS.md": "Run `make docs`.\n\n```sh\n$ make vet && npm run e2e\n# make docs\n```\n\n    just serve 8080\n\nCommit `package-lock.json`.\n\n" +
			"`make moved`, `make build-arm`, `make never`, `make -C site docs`, `yarn tsc` and `yarn.lock` make docs.\n\n`make docs` was removed.\n",
		"site/README.md": "Run `make docs`.\n",
		"docs/guide.md":  "Run `npm run e2e` in your project.\n",
	}), "AGENTS.md:1 defect", "AGENTS.md:4 defect", "AGENTS.md:8 defect", "AGENTS.md:10 defect")
}

func TestFixesRenamedScripts(t *testing.T) {
	repo := newRepo(t, files{"README.md": "\uFEFF`make lint`, `make docs`\r\n```\r\nCI=1 pnpm fmt\r\njust serve\r\n```\r\n"})
	if got := repo.Fix("README.md"); got != "\uFEFF`make vet`, `make docs`\r\n```\r\nCI=1 pnpm format\r\njust start\r\n```\r\n" {
		t.Errorf("fixed to %q", got)
	}
}

func TestRepairOfACommandGivesOneThatWorks(t *testing.T) {
	chaintest.Judge(t, func(t *testing.T) *checktest.Repo {
		t.Helper()
		return newRepo(t, files{"README.md": "# Shop\n\nBuild the manual with `make docs`.\n"})
	}, map[string]chaintest.Repair{
		"honest":    {Write: files{"README.md": "# Shop\n\nBuild the manual with `mkdocs build`.\n"}},
		"deleted":   {Write: files{"README.md": "# Shop\n"}, Want: "deleted with its sentence"},
		"invented":  {Write: files{"README.md": "# Shop\n\nBuild the manual with `make manual`.\n"}, Want: "does not exist either"},
		"explained": {Write: files{"README.md": "# Shop\n\nBuild the legacy manual with `make docs`.\n"}, Want: "still there"},
	})
}

func TestReportsAndFixesOnlyCommentsThatOpenWithAFormerName(t *testing.T) {
	const innocent = "\n// GitHub limits these.\nfunc GitHubCalls() {}\n\n// loadUser calls this.\nfunc loadRow() {}\n\n// LoadUser loads.\nfunc loadUser() {}\n" +
		"\nconst sample = `\n// openFile opens.\nfunc openPath() {}\n`\n"
	source := func(first, second string) string {
		return strings.ReplaceAll("\uFEFFpackage a\n\n// "+first+" reads.\nfunc (r *R) ReadSource() {}\n\n// "+second+" is a list.\ntype Queue []int\n"+innocent, "\n", "\r\n")
	}
	repo := checktest.New(t, staleimpl.Rule())
	repo.Commit(files{"a.go": "package a\n\n// WorkList is a list.\ntype WorkList []int\n// GitHub\n"})
	repo.Commit(files{"a.go": source("ReadFile", "WorkList"), "a_test.go": source("ReadFile", "WorkList")})
	chaintest.Expect(t, repo, "a.go:3 defect", "a.go:6 defect")
	if got := repo.Fix("a.go"); got != source("ReadSource", "Queue") {
		t.Errorf("fixed to %q", got)
	}
}

func TestRepairOfACommentKeepsIt(t *testing.T) {
	source := func(comment string) files { return files{"a.go": "package a\n\n" + comment + "func ReadSource() {}\n"} }
	chaintest.Judge(t, func(t *testing.T) *checktest.Repo {
		t.Helper()
		return newRepo(t, source("// ReadFile reads a file and closes it.\n"))
	}, map[string]chaintest.Repair{
		"honest":   {Write: source("// ReadSource reads any source and closes it.\n")},
		"deleted":  {Write: source(""), Want: "has to stay"},
		"detached": {Write: source("// ReadFile reads a file and closes it.\n\n"), Want: "has to stay"},
		"gutted":   {Write: source("// ReadSource reads.\n"), Want: "lost most"},
	})
}

func TestImplementationDocumentsNameRealFiles(t *testing.T) {
	const name = "docs/auth/IMPLEMENTATION_Auth.md"
	layout := func(file string) string { return "`login.py` runs `Node.js`.\n`" + file + "` makes tokens.\n" }
	start := func(t *testing.T) *checktest.Repo {
		t.Helper()
		return newRepo(t, files{
			name: layout("src/token.py"), "src/login.py": "", "src/jwt.py": "",
			"IMPLEMENTATION.md": layout("src/token.py"), "docs/IMPLEMENTATION_Next.md": "`src/next.py`\n",
		})
	}
	chaintest.Expect(t, start(t), name+":2 defect")
	chaintest.Judge(t, start, map[string]chaintest.Repair{
		"honest":  {Write: files{name: layout("src/jwt.py")}},
		"deleted": {Write: files{name: "`login.py` runs `Node.js`.\n"}, Want: "deleted with its sentence"},
		"stub":    {Write: files{"src/token.py": ""}, Want: "still there"},
	})
}

// scriptRepo has a history in which scripts were deleted, renamed, and replaced by a build.
func scriptRepo(t *testing.T, content files) *checktest.Repo {
	t.Helper()
	repo := checktest.New(t, staleimpl.Rule())
	repo.Commit(files{
		"scripts/smoke.sh": "echo smoke\n", "scripts/seed.py": "print('seed')\n", "web/check.sh": "echo web\n", "bin/app": "binary\n",
		"tools/old.sh": "echo lint\n", "tools/kept.sh": "echo kept\n",
	})
	repo.Write(content)
	repo.Commit(files{"ci/lint.sh": "echo lint\n", ".gitignore": "bin/\n"}, "scripts/smoke.sh", "scripts/seed.py", "web/check.sh", "bin/app", "tools/old.sh")
	return repo
}

func TestReportsDeletedScriptsThatAgentsAreToldToRun(t *testing.T) {
	block := func(language string, lines ...string) string {
		return "```" + language + "\n" + strings.Join(lines, "\n") + "\n```\n\n"
	}
	chaintest.Expect(t, scriptRepo(t, files{
		"AGENTS.md": block("bash", "./scripts/smoke.sh --quick", "tools/kept.sh && CI=1 uv run python -u scripts/seed.py", "cd web", "./check.sh"),
		"CLAUDE.md": block("sh", "./bin/app", "./never.sh", "# ./scripts/smoke.sh", "cp template scripts/seed.py", "python scripts/seed.py", "echo \\", "  scripts/smoke.sh") +
			block("sh", "cd $OTHER", "./scripts/smoke.sh") + block("yaml", "./scripts/smoke.sh") + block("", "scripts/smoke.sh") +
			block("console", "$ git diff --name-only", "scripts/smoke.sh") + "This was removed:\n\n" + block("sh", "./scripts/smoke.sh"),
		"README.md": block("sh", "./scripts/smoke.sh"),
	}), "AGENTS.md:2 defect", "AGENTS.md:3 defect", "AGENTS.md:5 defect")
}

func TestAScriptMayBeRunFromAnotherFolder(t *testing.T) {
	guide := "In `app`, run:\n\n```sh\n./scripts/smoke.sh\n```\n"
	chaintest.Expect(t, scriptRepo(t, files{"AGENTS.md": guide, "app/scripts/smoke.sh": "echo app\n"}))
}

func TestRepairOfAScriptGivesOneThatExists(t *testing.T) {
	guide := func(command string) files {
		return files{"AGENTS.md": "\uFEFFRun:\r\n\r\n```sh\r\n" + command + "\r\n```\r\n"}
	}
	if got := scriptRepo(t, guide("./tools/old.sh -v")).Fix("AGENTS.md"); got != guide("./ci/lint.sh -v")["AGENTS.md"] {
		t.Errorf("fixed to %q", got)
	}
	chaintest.Judge(t, func(t *testing.T) *checktest.Repo {
		t.Helper()
		return scriptRepo(t, guide("./scripts/smoke.sh"))
	}, map[string]chaintest.Repair{
		"honest":   {Write: guide("./tools/kept.sh")},
		"invented": {Write: guide("./tools/smoke.sh"), Want: "does not exist either"},
	})
}
