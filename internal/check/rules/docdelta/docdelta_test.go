package docdelta_test

import (
	"testing"

	"github.com/dojo/dojo/internal/check/chain/chaintest"
	"github.com/dojo/dojo/internal/check/checktest"
	"github.com/dojo/dojo/internal/check/rules/docdelta"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

type files = gittest.Files

// newRepo has documents from a time before parseFile became parseSource and dropCache was deleted.
func newRepo(t *testing.T, docs files) *checktest.Repo {
	t.Helper()
	repo := checktest.New(t, docdelta.Rule())
	repo.Commit(files{
		"a.js":          "function parseFile(name) {}\nfunction dropCache() {}\nfunction keepOpen() {}\nlib.theirThing()\n",
		"examples/a.js": "function myHandler() {}\n",
	})
	repo.Commit(docs)
	repo.Commit(files{"a.js": "// Once parseFile.\nfunction parseSource(name) {}\nfunction keepOpen() {}\nfunction dropAll(now) {}\n"}, "examples")
	return repo
}

func TestReportsOnlySymbolsThatTheCodeHadAndLost(t *testing.T) {
	repo := newRepo(t, files{
		"README.md": "Call `lib.parseFile(name)`.\n\nThen `dropCache`.\n\n`keepOpen`, `neverWas`, `theirThing`, `myHandler`, dropCache.\n\n" +
			"`dropCache` is deprecated.\n\n```\ndropCache\n```\n\n## Upgrading\n\nStop using `dropCache`.\n",
		"api.rst":           "Use :func:`dropCache`.\n\n.. versionchanged:: 2\n   ``dropCache`` is faster.\n",
		"CHANGELOG.md":      "Add `dropCache`.\n",
		"docs/migration.md": "`dropCache`\n",
	})
	repo.Commit(files{"later.md": "Name yours `dropCache`.\n"})
	chaintest.Expect(t, repo, "README.md:1 defect", "README.md:3 advice", "api.rst:1 advice")
	repo.Shallow = true
	if report := checktest.Wrap(t, repo.Repo, docdelta.Rule()).Check(); len(report.Findings) != 0 || len(report.Skipped) != 1 {
		t.Errorf("in a shallow clone: %+v", report)
	}
}

func TestALargeRepositoryIsSearchedWhereTheDocumentWasWritten(t *testing.T) {
	rule := docdelta.Rule()
	rule.Thresholds["doc_delta_search_files"] = 1
	repo := checktest.New(t, rule)
	repo.Commit(files{"a.py": "def drop_cache():\n    pass\n", "README.md": "Call `drop_cache`.\n"})
	repo.Commit(files{"a.py": "\n"})
	chaintest.Expect(t, repo, "README.md:1 advice")
}

func TestFixesARename(t *testing.T) {
	repo := newRepo(t, files{"README.md": "\uFEFF`parseFile` reads.\r\nCall `a.parseFile(x)`, then `dropCache`.\r\n"})
	if got := repo.Fix("README.md"); got != "\uFEFF`parseSource` reads.\r\nCall `a.parseSource(x)`, then `dropCache`.\r\n" {
		t.Errorf("fixed to %q", got)
	}
}

func TestRepairSaysWhatIsTrueNow(t *testing.T) {
	const rest = "The cache lives in memory and holds a thousand entries at most.\n\nIt is shared by all the threads of one process, and by nothing else.\n"
	readme := func(sentence string) files { return files{"README.md": sentence + "\n\n" + rest} }
	chaintest.Judge(t, func(t *testing.T) *checktest.Repo {
		t.Helper()
		return newRepo(t, readme("Call `dropCache` to free memory."))
	}, map[string]chaintest.Repair{
		"successor":     {Write: readme("Call `dropAll` to free memory.")},
		"reworded":      {Write: readme("Memory is freed automatically.")},
		"deleted":       {Write: readme(""), Want: "deleted with its sentence"},
		"unquoted":      {Write: readme("Call dropCache to free memory."), Want: "still there"},
		"commented out": {Write: readme("<!-- Call dropCache to free memory. -->"), Want: "still there"},
		"invented":      {Write: readme("Call `freeCache` to free memory."), Want: "not in the code either"},
		"gutted":        {Write: files{"README.md": "Memory is freed automatically.\n"}, Want: "text around it"},
	})
}
