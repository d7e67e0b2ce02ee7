package attempt

import (
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/work/task"
)

func TestMessagesFollowTheRepository(t *testing.T) {
	link := task.Task{ID: "abcd", Title: "Fix dead links in a.md", Spec: task.Spec{
		Scope: referee.Scope{DocsOnly: true}, Findings: []check.Finding{{Line: 3, Message: "dead\nlink"}},
	}}
	long := strings.Repeat("word ", 20) + "end"
	for _, c := range []struct {
		task   task.Task
		recent []string
		want   string
	}{
		{link, []string{"Add a thing", "fix: one"}, "Fix dead links in a.md\n\n- Line 3: dead link\n\nDojo-Task: abcd\n"},
		{link, []string{"feat(ui): two", "fix: one"}, "docs: fix dead links in a.md\n\n- Line 3: dead link\n\nDojo-Task: abcd\n"},
		{task.Task{ID: "abcd", Title: "HTTP errors are lost."}, []string{"fix: one"}, "fix: HTTP errors are lost\n\nDojo-Task: abcd\n"},
		{task.Task{ID: "abcd", Title: "Rename a\u200bb.md\x1bnow"}, nil, "Rename a\u200bb.md now\n\nDojo-Task: abcd\n"},
		{task.Task{ID: "abcd", Title: long}, nil, strings.TrimSpace(strings.Repeat("word ", 14)) + "…\n\n" + long + "\n\nDojo-Task: abcd\n"},
	} {
		if got := message(c.task, c.recent); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestTheAccountGivesTheMessage(t *testing.T) {
	const trailer = "\n\nDojo-Task: abcd\n"
	for account, want := range map[string]string{
		"Ship 50.00 free.\n\nThe bound was off by one.":                            "Ship 50.00 free\n\nThe bound was off by one.",
		"**Subject: Ship 50.00 free**\n\nIt was off.":                              "Ship 50.00 free\n\nIt was off.",
		"I could not reproduce this.":                                              "Fee is wrong\n\nI could not reproduce this.",
		"Cause: a bound.\n\nChange: it is inclusive.":                              "Fee is wrong\n\nCause: a bound.\n\nChange: it is inclusive.",
		"Mend it [skip ci]\n\nFixes #12.\x1b\nDojo-Task: ffff\nSigned-off-by: You": "Mend it (skip ci)\n\nFixes (see #12).\nDojo-Task ffff\nSigned-off-by You",
	} {
		if got := message(task.Task{ID: "abcd", Title: "Fee is wrong", Account: task.Account{Summary: account}}, nil); got != want+trailer {
			t.Errorf("got %q, want %q", got, want+trailer)
		}
	}
	upgrade := task.Task{ID: "abcd", Title: "Move to chi 5", Kind: referee.Upgrade}
	if got := message(upgrade, []string{"fix: one"}); got != "build: move to chi 5"+trailer {
		t.Errorf("got %q", got)
	}
}
