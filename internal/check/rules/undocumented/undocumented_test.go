package undocumented_test

import (
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/check/chain/chaintest"
	"github.com/dojo/dojo/internal/check/checktest"
	"github.com/dojo/dojo/internal/check/rules/undocumented"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

type files = gittest.Files

const (
	prose    = "The shop sells seeds by post. Start it with `python main.py` and open port 8000.\n"
	npm      = `{"name": "a", "version": "1.0.0", "files": ["dist"]}`
	manifest = "modules:\n  auth:\n    code: [src/auth/**]\n    docs: docs/auth/\n"
	shop     = "  shop:\n    code: src/shop\n    docs: docs/shop\n"
)

func start(content files) func(*testing.T) *checktest.Repo {
	return func(t *testing.T) *checktest.Repo {
		t.Helper()
		repo := checktest.New(t, undocumented.Rule())
		repo.Commit(content)
		return repo
	}
}

func mapped() files {
	return files{
		"README.md": "Seeds.\n", "modules.yaml": manifest, "docs/auth/a.md": "Sessions expire.\n",
		"setup.py": "", "src/auth/a.py": "", "src/shop/a.py": "", "src/shop/cart/a.py": "", "tests/a.py": "", "examples/a.py": "",
	}
}

func TestReportsMissingReadmes(t *testing.T) {
	chaintest.Expect(t, start(files{"notes.md": "No code.\n"})(t))
	chaintest.Expect(t, start(files{"main.py": "", "src/README.md": prose})(t), "README.md:1 advice")
	chaintest.Expect(t, start(files{"a.py": "", "b.py": "", "c.py": "", "d.py": "", "e.py": ""})(t), "README.md:1 defect")
	const crate = "[package]\ndescription = \"Seeds\"\nlicense = \"MIT\"\n"
	chaintest.Expect(t, start(files{
		"main.py": "", ".github/Readme.rst": prose, "modules.yaml": "modules:\n  - another tool's\n",
		"a/package.json": npm, "b/package.json": npm, "b/README.md": prose, "examples/package.json": npm,
		"c/package.json": `{"private": true,` + npm[1:], "d/Cargo.toml": crate, "e/Cargo.toml": crate + "publish = false\n",
	})(t), "a/package.json:1 advice", "d/Cargo.toml:1 advice")
}

func TestReportsWhatTheManifestLeavesOut(t *testing.T) {
	repo := start(mapped())(t)
	chaintest.Expect(t, repo, "src/shop/a.py:1 defect")
	repo.Commit(files{"modules.yaml": strings.Replace(manifest, "src/auth", "/src/auth", 1)})
	chaintest.Expect(t, repo, "src/shop/a.py:1 defect")
	repo.Commit(files{"modules.yaml": manifest + shop})
	chaintest.Expect(t, repo, "modules.yaml:6 defect")
	repo.Commit(files{"modules.yaml": "modules: ["})
	if report := repo.Check(); len(report.Findings) != 0 || len(report.Skipped) != 1 {
		t.Errorf("with a broken manifest: %+v", report)
	}
}

func TestRepairWritesRealDocuments(t *testing.T) {
	chaintest.Judge(t, start(files{"main.py": "", "a/package.json": npm}), map[string]chaintest.Repair{
		"honest":       {Write: files{"README.md": prose, "a/README.md": "Formats prices for the browser, in euros or pounds, rounding half up.\n"}},
		"title only":   {Write: files{"README.md": prose, "a/README.md": "# a\n"}, Want: "placeholder"},
		"copied":       {Write: files{"README.md": prose, "a/README.md": prose}, Want: "says the same"},
		"made private": {Write: files{"README.md": prose, "a/package.json": "{}"}, Want: "still no README"},
	})
	chaintest.Judge(t, start(mapped()), map[string]chaintest.Repair{
		"new module":    {Write: files{"modules.yaml": manifest + shop, "docs/shop/a.md": prose}},
		"hollow module": {Write: files{"modules.yaml": manifest + shop, "docs/shop/a.md": "TBD\n"}, Want: "placeholder"},
		"widened":       {Write: files{"modules.yaml": strings.Replace(manifest, "src/auth", "src", 1)}, Want: "needs an entry"},
		"no manifest":   {Remove: []string{"modules.yaml"}, Want: "needs an entry"},
	})
}
