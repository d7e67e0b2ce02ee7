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
		{task.Task{ID: "abcd", Title: long}, nil, strings.TrimSpace(strings.Repeat("word ", 14)) + "\n\n" + long + "\n\nDojo-Task: abcd\n"},
	} {
		if got := message(c.task, c.recent); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
