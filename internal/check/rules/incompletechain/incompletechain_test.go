package incompletechain_test

import (
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/check/chain"
	"github.com/dojo/dojo/internal/check/chain/chaintest"
	"github.com/dojo/dojo/internal/check/checktest"
	"github.com/dojo/dojo/internal/check/rules/incompletechain"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

type files = gittest.Files

func TestReportsOnlyChainsThatAreBegunAndNotFinished(t *testing.T) {
	repo := checktest.New(t, incompletechain.Rule())
	repo.Write(chaintest.Chain())
	repo.Commit(files{
		"docs/shop/PATTERNS.md": "", "docs/shop/VOCABULARY.md": "", "docs/shop/SYNC_Shop.md": "", "docs/shop/ALGORITHM/one.md": "",
		"IMPLEMENTATION.md": "", "HEALTH.md": "", "patterns.md": "",
		"templates/SYNC_TEMPLATE.md": "", "templates/HEALTH_TEMPLATE.md": "", "templates/PATTERNS_TEMPLATE.md": "",
	})
	found := chaintest.Expect(t, repo, "docs/shop/SYNC_Shop.md:1 defect")
	if want := "lacks OBJECTIVES, BEHAVIORS, VALIDATION, IMPLEMENTATION, HEALTH"; !strings.HasSuffix(found[0].Message, want) {
		t.Error(found[0].Message)
	}
}

func TestRepairWritesRealDocuments(t *testing.T) {
	const goals, rules = "docs/auth/OBJECTIVES_Auth.md", "docs/auth/BEHAVIORS_Auth.md"
	const text = "Keep strangers out of accounts, while a returning customer signs in with a single step.\n"
	chaintest.Judge(t, func(t *testing.T) *checktest.Repo {
		t.Helper()
		repo := checktest.New(t, incompletechain.Rule())
		repo.Commit(chaintest.Chain(chain.Kinds()[2:]...))
		return repo
	}, map[string]chaintest.Repair{
		"honest":     {Write: files{goals: text, rules: "A wrong password gives error 401, and five in a row lock the account for ten minutes.\n"}},
		"empty":      {Write: files{goals: text, rules: "# Behaviors\n"}, Want: "placeholder"},
		"promise":    {Write: files{goals: text, rules: "The behaviors of the auth module will be documented here by someone soon. TODO\n"}, Want: "placeholder"},
		"copied":     {Write: files{goals: text, rules: "# Behaviors\n\n" + text}, Want: "says the same as"},
		"dismantled": {Remove: []string{"docs/auth/PATTERNS_Auth.md", "docs/auth/ALGORITHM_Auth.md", "docs/auth/VALIDATION_Auth.md", "docs/auth/HEALTH_Auth.md"}, Want: "was deleted"},
	})
}
