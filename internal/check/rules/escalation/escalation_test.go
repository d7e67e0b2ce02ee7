package escalation_test

import (
	"testing"

	"github.com/dojo/dojo/internal/check/chain/chaintest"
	"github.com/dojo/dojo/internal/check/checktest"
	"github.com/dojo/dojo/internal/check/rules/escalation"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

type files = gittest.Files

func TestReportsOnlyOpenEscalations(t *testing.T) {
	repo := checktest.New(t, escalation.Rule())
	repo.Commit(files{
		"docs/SYNC.md": "\uFEFF# Sync\r\n\r\n## CONFLICTS\r\n\r\n### ESCALATION: Cookies or tokens?\r\npriority: 8\r\n\r\n### DECISION: Use bcrypt\r\n### ESCALATION: {title}\r\n\r\n## Notes\r\n### ESCALATION: elsewhere\r\n",
		"notes.md":     "<!-- @mind:escalation\ntitle: \"Which database?\"\n-->\n\nWrite `@mind:escalation` to ask.\n\n```\n@mind:escalation quoted\n```\n## CONFLICTS\n### ESCALATION: not a SYNC file\n",
		"a.py":         "x = '@mind:escalation in a string'\ny = 1  # @mind:escalation Round up or down?\n# @mind:proposition Another kind\n",
	})
	found := chaintest.Expect(t, repo, "a.py:2 question", "docs/SYNC.md:5 question", "notes.md:1 question")
	for i, want := range []string{"Round up or down? degraded", "Cookies or tokens? critical", "Which database? degraded"} {
		if got := found[i].Message + " " + string(found[i].Signal); got != "needs a decision: "+want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOptionsLeaveTheQuestionTheSame(t *testing.T) {
	const asked = "## CONFLICTS\n\n### ESCALATION: Cookies or tokens?\n"
	repo := checktest.New(t, escalation.Rule())
	repo.Commit(files{"SYNC.md": asked})
	before := chaintest.Expect(t, repo, "SYNC.md:3 question")
	repo.Commit(files{"SYNC.md": "# State\n" + asked + "\n- Cookies: simple.\n- Tokens: work for apps.\n"})
	if after := chaintest.Expect(t, repo, "SYNC.md:4 question"); after[0].ID != before[0].ID {
		t.Error("the fingerprint changed")
	}
}
