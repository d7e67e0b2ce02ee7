package suggestion_test

import (
	"testing"

	"github.com/dojo/dojo/internal/check/chain/chaintest"
	"github.com/dojo/dojo/internal/check/checktest"
	"github.com/dojo/dojo/internal/check/rules/suggestion"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

type files = gittest.Files

func TestReportsOnlyOpenSuggestionsAndKnowsThemUnderOptions(t *testing.T) {
	const open, rest = "## Suggestions\n\n- [ ] Cache sessions\n", "- [x] Log out everywhere\n\n## To do\n\n- [ ] Write tests\n"
	repo := checktest.New(t, suggestion.Rule())
	repo.Commit(files{
		"SYNC_Auth.md": open + rest,
		"TODO.md":      open,
		"a.go":         "package a\n\n// @mind:proposition Merge the two parsers\n// Mentions of @mind:proposition are not markers.\n",
	})
	before := chaintest.Expect(t, repo, "SYNC_Auth.md:3 question", "a.go:3 question")
	repo.Commit(files{"SYNC_Auth.md": open + "  - [ ] In memory: fast.\n  - Do nothing.\n" + rest})
	if after := chaintest.Expect(t, repo, "SYNC_Auth.md:3 question", "a.go:3 question"); after[0].ID != before[0].ID {
		t.Error("the fingerprint changed")
	}
}
