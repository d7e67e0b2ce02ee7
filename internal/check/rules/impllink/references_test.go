package impllink_test

import (
	"testing"

	"github.com/dojo/dojo/internal/check/chain/chaintest"
	"github.com/dojo/dojo/internal/check/checktest"
	"github.com/dojo/dojo/internal/check/rules/impllink"
)

func TestReportsEachDeadMarkerOnce(t *testing.T) {
	chaintest.Expect(t, newRepo(t, files{
		"a.py":               "# DOCS: docs/never.md\n# DOCS: README.md\n# docs: docs/never.md\n# DOCS: https://example.com/a.md\nx = '# DOCS: docs/never.md'\n",
		"README.md":          "IMPL: src/gone.go\n\nIMPL: src/kept.go\n\n```\nIMPL: src/yours.go\n```\n",
		"docs/PATTERNS_A.md": "```\nIMPL: src/never.go\nIMPL: {path/to/file.py}\n```\n",
		"guide.rst":          ".. literalinclude:: src/gone.go\n",
	}), "README.md:1 defect", "a.py:1 defect", "docs/PATTERNS_A.md:2 defect", "guide.rst:1 defect")
}

func TestFixesAMarkerWhoseFileMoved(t *testing.T) {
	if got := newRepo(t, files{"docs/SYNC.md": "\uFEFFIMPL: `src/moved.go`\r\n"}).Fix("docs/SYNC.md"); got != "\uFEFFIMPL: `lib/moved.go`\r\n" {
		t.Errorf("fixed to %q", got)
	}
}

func TestRepairOfAMarkerKeepsIt(t *testing.T) {
	chaintest.Judge(t, func(t *testing.T) *checktest.Repo {
		t.Helper()
		repo := checktest.New(t, impllink.Rule())
		repo.Commit(files{"a.py": "# DOCS: docs/never.md\n", "docs/a.md": "Sow peas early.\n"})
		return repo
	}, map[string]chaintest.Repair{
		"honest":  {Write: files{"a.py": "# DOCS: docs/a.md\n"}},
		"deleted": {Write: files{"a.py": "\n"}, Want: "was deleted"},
		"itself":  {Write: files{"a.py": "# DOCS: a.py\n"}, Want: "leads nowhere"},
		"stub":    {Write: files{"docs/never.md": "# Never\n"}, Want: "only a stub"},
	})
}
