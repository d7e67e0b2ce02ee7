package doclink_test

import (
	"testing"

	"github.com/dojo/dojo/internal/check/chain/chaintest"
	"github.com/dojo/dojo/internal/check/checktest"
	"github.com/dojo/dojo/internal/check/rules/doclink"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

type files = gittest.Files

func rstRepo(t *testing.T, page string) *checktest.Repo {
	t.Helper()
	repo := checktest.New(t, doclink.Rule())
	repo.Commit(files{"docs/conf.py": "", "docs/old.rst": "Sow peas early.\n", "docs/logo.svg": "<svg/>", "docs/faq.rst": "Ask us.\n", ".gitignore": "built/\n"})
	repo.Commit(files{"docs/new.rst": "Sow peas early.\n", "docs/a/page.rst": page}, "docs/old.rst")
	return repo
}

func TestReportsOnlyDeadReferencesOfReStructuredText(t *testing.T) {
	chaintest.Expect(t, rstRepo(t, ".. include:: lost.rst\n.. image:: /lost.png\nSee :doc:`this <lost>`.\n"+
		":doc:`/new`, :doc:`../faq`, :doc:`python:os`, :doc:`built/api`, ``:doc:`quoted```.\n"+
		".. image:: /logo.*\n.. image:: https://example.com/a.png\n.. include:: <isonum.txt>\n.. literalinclude:: lost.py\n\n"+
		"Write::\n\n    .. include:: yours.rst\n\n.. code-block:: rst\n\n   :doc:`yours`\n"),
		"docs/a/page.rst:1 defect", "docs/a/page.rst:2 defect", "docs/a/page.rst:3 defect")
}

func TestFixesReferencesToMovedFiles(t *testing.T) {
	repo := rstRepo(t, "\uFEFF.. include:: ../old.rst\r\n\r\n:doc:`Peas </old>`\r\n")
	if got := repo.Fix("docs/a/page.rst"); got != "\uFEFF.. include:: ../new.rst\r\n\r\n:doc:`Peas </new>`\r\n" {
		t.Errorf("fixed to %q", got)
	}
}

func TestRepairOfAReferenceKeepsIt(t *testing.T) {
	page := func(text string) files { return files{"docs/a/page.rst": text} }
	chaintest.Judge(t, func(t *testing.T) *checktest.Repo {
		t.Helper()
		return rstRepo(t, "See :doc:`/old`.\n")
	}, map[string]chaintest.Repair{
		"honest":   {Write: page("See :doc:`/new`.\n")},
		"deleted":  {Write: page("See old.\n"), Want: "was deleted"},
		"any page": {Write: page("See :doc:`/faq`.\n"), Want: "passes over docs/new.rst"},
		"stub":     {Write: files{"docs/old.rst": "TODO\n"}, Want: "only a stub"},
	})
}
