package largedoc_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/check/chain/chaintest"
	"github.com/dojo/dojo/internal/check/checktest"
	"github.com/dojo/dojo/internal/check/rules/largedoc"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

type files = gittest.Files

// text returns 40,000 characters in which no line repeats.
func text(word string) string {
	var b strings.Builder
	for i := range 4000 {
		fmt.Fprintf(&b, "%.4s%05d\n", word, i)
	}
	return b.String()
}

func TestReportsOnlyWhatIsReadWhole(t *testing.T) {
	repo := checktest.New(t, largedoc.Rule())
	repo.Write(chaintest.Chain())
	long := text("peas") + text("kale")
	repo.Commit(files{
		"AGENTS.md": long, "CHANGELOG.md": long, "docs/reference.md": long, "docs/auth/a.md": text("peas"), "docs/auth/b.md": text("kale"),
		"CLAUDE.md": strings.Repeat("é\r\n", 31250),
	})
	chaintest.Expect(t, repo, "AGENTS.md:1 advice", "docs/auth/SYNC_Auth.md:1 advice")
}

func TestRepairMovesTextWhereALinkLeads(t *testing.T) {
	linked := text("peas") + "See [kale](docs/kale.md).\n"
	chaintest.Judge(t, func(t *testing.T) *checktest.Repo {
		t.Helper()
		repo := checktest.New(t, largedoc.Rule())
		repo.Commit(files{"AGENTS.md": text("peas") + text("kale")})
		return repo
	}, map[string]chaintest.Repair{
		"honest":   {Write: files{"AGENTS.md": linked, "docs/kale.md": text("kale")}},
		"unlinked": {Write: files{"AGENTS.md": text("peas"), "docs/kale.md": text("kale")}, Want: "50% of the text"},
		"cut":      {Write: files{"AGENTS.md": linked, "docs/kale.md": "Kale.\n"}, Want: "50% of the text"},
		"deleted":  {Remove: []string{"AGENTS.md"}, Want: "deleted"},
	})
}
