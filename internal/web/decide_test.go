package web_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/work/task"
)

func (s *site) decide(status int, t task.Task, verb, fields string, texts ...string) {
	s.tb.Helper()
	s.want(status, "POST /api/tasks/"+t.ID+"/"+verb, fmt.Sprintf(`{"commit": %q%s}`, t.Commit, fields), texts...)
}

func TestAChangeThatHasMovedOnCannotBeDecidedAsItWas(t *testing.T) {
	t.Parallel()
	s := newSite(t, gittest.Files{"a.txt": ""}).serve()
	seen := s.verified("Add a line", "echo line >>a.txt")
	s.decide(http.StatusBadRequest, seen, "send-back", "", "needs a note")
	s.decide(http.StatusOK, seen, "send-back", `, "note": "One more, please"`, `"status":"pending"`)
	s.decide(http.StatusConflict, seen, "accept", "", "is pending")

	s.work()
	if prompt, _ := os.ReadFile(filepath.Join(s.out, "prompt")); !strings.Contains(string(prompt), "One more, please") {
		t.Errorf("the agent was told:\n%s", prompt)
	}
	for _, verb := range []string{"accept", "reject", "send-back"} {
		s.decide(http.StatusConflict, seen, verb, `, "note": "n"`, `"stale"`, "has moved on")
	}
	s.want(http.StatusOK, "GET /review/"+seen.ID+"?seen="+seen.Commit, "", "has a newer commit")

	s.decide(http.StatusOK, s.task(seen.ID), "accept", "", `"status":"accepted"`)
	if got := s.repo.Git("show", "HEAD:a.txt"); got != "line\nline" {
		t.Errorf("the agent did not go on from its commit: %q", got)
	}
}

func TestAHookThatRefusesCanBePassedOver(t *testing.T) {
	t.Parallel()
	s := newSite(t, gittest.Files{"README.md": "[Guide](old.md)\n", "old.md": "# Guide\n"}).serve()
	s.repo.Commit(gittest.Files{"new.md": "# Guide\n"}, "old.md")
	proven := parse[struct{ Tasks []task.Task }](t, s.work()).Tasks[0]
	other := s.verified("Add a line", "echo line >a.txt")
	hooks := t.TempDir()
	s.check(os.WriteFile(filepath.Join(hooks, "pre-commit"), []byte("#!/bin/sh\nexit 1\n"), 0o700))
	s.repo.Git("config", "core.hooksPath", hooks)

	s.decide(http.StatusConflict, other, "accept", "", `"hook"`)
	s.decide(http.StatusOK, other, "accept", `, "no_verify": true`, `"status":"accepted"`)
	body := fmt.Sprintf(`{"commits": [%q], "no_verify": true}`, proven.Commit)
	s.want(http.StatusOK, "POST /api/review/accept", body, `"status":"accepted"`)
}

func TestABuiltInFixThatIsSentBackGoesToAnAgent(t *testing.T) {
	t.Parallel()
	s := newSite(t, gittest.Files{"README.md": "[Guide](old.md)\n", "old.md": "# Guide\n"}).serve()
	s.repo.Commit(gittest.Files{"new.md": "# Guide\n"}, "old.md")
	fix := parse[struct{ Tasks []task.Task }](t, s.work()).Tasks[0]
	s.want(http.StatusOK, "GET /", "", "dead link old.md", "<mark>new</mark>", "no cost", "resolved")
	s.decide(http.StatusOK, fix, "send-back", `, "note": "Call it the handbook.\nRUN echo '[Handbook](new.md)' >README.md"`)
	if s.run("work", "--agent", "none"); s.task(fix.ID).Status != task.Pending {
		t.Error("the fixer made the same change again")
	}
	s.work()
	s.want(http.StatusOK, "GET /api/review/"+fix.ID, "", `"agent":"script"`, "+[Handbook](new.md)")
}

func TestAcceptLandsNoDependencyThatWasNotNamed(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil).serve()
	first := s.verified("First", "echo 1 >1.txt")
	second := s.verified("Second", "echo 2 >2.txt", "--after", first.ID)
	s.want(http.StatusOK, "GET /review/"+second.ID, "", `name="also" value="`+first.Commit, "Accept all 2")
	s.want(http.StatusOK, "GET /api/review/"+second.ID, "", `"lands_with":[{"id":"`+first.ID)
	s.decide(http.StatusConflict, second, "accept", "", first.ID+" would land too")
	s.decide(http.StatusOK, second, "accept", `, "also": ["`+first.Commit[:7]+`"]`)
	if got := s.repo.Git("ls-files"); got != "1.txt\n2.txt" {
		t.Errorf("the branch has %q", got)
	}
}

func TestARefusedAcceptSaysWhatBecameOfTheTask(t *testing.T) {
	t.Parallel()
	s := newSite(t, gittest.Files{"a.txt": "a\n"}).serve()
	change := s.verified("Change it", "echo theirs >a.txt")
	s.repo.Commit(gittest.Files{"a.txt": "mine\n"})
	s.decide(http.StatusConflict, change, "accept", "", `"code":"conflict"`, `"status":"pending"`)
}

func TestOfManyAcceptsAtOnceOneLands(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil).serve()
	change := s.verified("Add it", "echo 1 >1.txt")
	statuses := make([]int, 6)
	var all sync.WaitGroup
	for i := range statuses {
		all.Go(func() {
			statuses[i] = s.send("POST", "/api/tasks/"+change.ID+"/accept", `{"commit": "`+change.Commit+`"}`).status
		})
	}
	all.Wait()
	if got := fmt.Sprint(statuses); strings.Count(got, "200") != 1 || strings.Count(got, "409") != 5 || s.repo.Git("rev-list", "--count", "HEAD") != "2" {
		t.Errorf("the answers were %s", got)
	}
}

func TestEveryVerbKeepsItsTextUnderEitherName(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil).serve()
	change := s.verified("Add it", "echo 1 >>1.txt")
	s.decide(http.StatusOK, change, "reject", `, "note": "Too small"`, `"reason":"Too small"`)
	s.decide(http.StatusOK, change, "retry", `, "why": "Worth another go"`)
	s.want(http.StatusOK, "GET /tasks/"+change.ID, "", "Worth another go")
	s.decide(http.StatusOK, change, "cancel", `, "why": "Not needed", "note": "Ask Kim"`, `"reason":"Not needed\n\nAsk Kim"`)

	other := s.verified("Add another", "echo 2 >2.txt")
	s.decide(http.StatusOK, other, "accept", `, "note": "Well done"`, `"status":"accepted"`, "an accept keeps no")
}
