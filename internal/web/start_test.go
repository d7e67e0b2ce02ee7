package web_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/work/task"
)

type run struct {
	ID, Status, Error string
	Tasks             []string
}

// ended returns the latest run once it is over.
func (s *site) ended() (latest run) {
	s.tb.Helper()
	s.eventually("the run ends", func() bool {
		latest = parse[struct{ Runs []run }](s.tb, s.want(http.StatusOK, "GET /api/runs", "")).Runs[0]
		return latest.Status != "running"
	})
	return latest
}

func TestTheAPIWritesATaskAndStartsAndStopsItsRun(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil).serve()
	written := s.want(http.StatusOK, "POST /api/tasks", `{"title": "Count", "kind": "refactor", "paths": ["n.txt"],
		"body": "RUN echo 1 >n.txt; echo Counting; until [ -e $OUT/go ]; do sleep 0.02; done"}`, "matches nothing at HEAD")
	id := parse[struct{ Task task.Task }](t, written).Task.ID
	s.want(http.StatusOK, "POST /api/tasks/"+id+"/edit", `{"title": "Count to one", "kind": "change"}`, `"title":"Count to one"`, "RUN echo 1")

	const order = `{"agent": "script", "budget_usd": 2}`
	started := parse[struct{ Run run }](t, s.want(http.StatusOK, "POST /api/runs", order, `"budget_usd":2`)).Run
	s.want(http.StatusConflict, "POST /api/runs", order, "under way already")
	s.eventually("the agent speaks", func() bool {
		return strings.Contains(s.want(http.StatusOK, "GET /work", ""), `class="action">Counting`)
	})
	s.want(http.StatusOK, "GET /work", "", "reports no cost")
	s.want(http.StatusConflict, "POST /api/tasks/"+id+"/edit", `{"title": "Too late"}`, "is running")
	s.want(http.StatusOK, "POST /api/runs/"+started.ID+"/stop", "", `"status":"stopped"`)
	if got := s.task(id).Status; got != task.Pending {
		t.Fatalf("the task is %s", got)
	}

	s.release()
	s.want(http.StatusOK, "POST /api/runs", `{"agent": "script", "ids": ["`+id[:5]+`"]}`)
	if got := s.ended(); got.Error != "" || fmt.Sprint(got.Tasks) != "["+id+"]" || s.task(id).Status != task.Completed {
		t.Errorf("the run is %+v", got)
	}
}

func TestTheAPIShowsAFindingAndHasItFixed(t *testing.T) {
	t.Parallel()
	files := gittest.Files{"README.md": "\ufeff# Shop\r\n[Guide](old.md)\r\n", "old.md": "# Guide\n"}
	for i := range 14 {
		files[fmt.Sprintf("part%02d/a.md", i)] = strings.Repeat("[a](gone.md)\n", 4)
	}
	s := newSite(t, files).serve()
	s.repo.Commit(gittest.Files{"new.md": "# Guide\n"}, "old.md")
	id := parse[struct{ Findings []check.Finding }](t, s.want(http.StatusOK, "GET /api/findings?tier=defect&folder=.", "")).Findings[0].ID
	s.want(http.StatusOK, "GET /api/findings/"+id, "", `"lines":[{"number":1,"text":"# Shop"},{"number":2,"text":"[Guide](old.md)"}]`, `"task":""`)
	s.want(http.StatusOK, "POST /api/findings/"+id+"/fix", `{"agent": "none"}`, `"finding":"`+id)
	s.want(http.StatusOK, "GET /api/findings/"+id, "", `"task":"`+s.ended().Tasks[0]+`","task_status":"completed"`)

	if page := s.want(http.StatusOK, "GET /health?tier=defect", "", "Show 3 more"); strings.Contains(page, "folder=part13") {
		t.Error("all the folders are ranked at first")
	}
	s.want(http.StatusOK, "GET /health?tier=defect&all=folder", "", "folder=part13")
	s.want(http.StatusOK, "GET /health?tier=defect&offset=150", "", "51–57 of 57")
	s.want(http.StatusOK, "GET /work?offset=50", "", "data-row")
}

func TestCommentsGoToTheAgentAndItsReworkIsShownApart(t *testing.T) {
	t.Parallel()
	s := newSite(t, gittest.Files{"a.txt": "one\ntwo\n", "old.txt": "moved\n"}).serve()
	change := s.verified("Change it", "if [ -e new.txt ]; then echo four >>a.txt; else mv old.txt new.txt; printf 'one\\nthree\\n' >a.txt; fi")
	s.want(http.StatusOK, "GET /review/"+change.ID, "", "2 files changed")
	s.decide(http.StatusBadRequest, change, "send-back", `, "comments": [{"path": "b.txt", "line": 1, "text": "x"}]`, "does not change")
	s.decide(http.StatusOK, change, "send-back", `, "comments": [
		{"path": "a.txt", "line": 2, "text": "Go on to four"}, {"path": "a.txt", "line": 2, "removed": true, "text": "Why?"}]`)
	s.repo.Commit(gittest.Files{"mine.txt": "meanwhile\n"})
	s.work()

	prompt, err := os.ReadFile(filepath.Join(s.out, "prompt"))
	s.check(err)
	for _, text := range []string{"On a.txt:2\n> three\nGo on to four", "On a.txt:2, which the change removes\n> two\nWhy?"} {
		if !strings.Contains(string(prompt), text) {
			t.Errorf("the agent was not told %q:\n%s", text, prompt)
		}
	}
	rework := parse[struct {
		Tasks []struct{ Rework struct{ Commit, Diff string } }
	}](t, s.want(http.StatusOK, "GET /api/review/"+change.ID, "")).Tasks[0].Rework
	if rework.Commit != change.Commit || !strings.HasSuffix(rework.Diff, " one\n three\n+four\n") || strings.Count(rework.Diff, "diff --git") != 1 {
		t.Errorf("the rework is %+v", rework)
	}
	s.want(http.StatusOK, "GET /review/"+change.ID, "", "Since it was sent back", "Go on to four", `id="since-0"`)
	s.want(http.StatusConflict, "GET /review/"+change.ID+"/files/0?commit="+change.Commit, "", "has moved on")
}

func TestATasksPullRequestIsShownAsItStands(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil).serve()
	change := s.verified("Add it", "echo 1 >>1.txt")
	store, err := task.Open(t.Context(), filepath.Join(s.repo.Common, "dojo", "dojo.db"), time.Now)
	s.check(err)
	defer store.Close()
	const address = "https://forge.test/shop/pull/7"
	_, err = store.Propose(t.Context(), []task.Landing{{Task: change.ID, Commit: change.Commit}}, address, task.Proposal{Target: "main"}, nil)
	s.check(err)

	s.want(http.StatusOK, "GET /work?status=proposed", "", `href="`+address, `class="badge proposed"`)
	s.want(http.StatusOK, "GET /review", "", "1 open pull request")
	s.want(http.StatusOK, "GET /tasks/"+change.ID, "", `href="`+address, ">open</span>", "Its pull request stays open")
	if page := s.want(http.StatusOK, "GET /review/"+change.ID, "", `id="send-back"`); strings.Contains(page, `id="accept"`) {
		t.Error("a proposed change can be accepted again")
	}
	revised, err := store.Revise(t.Context(), change.ID, "Again")
	s.check(err)
	s.want(http.StatusOK, "GET /api/tasks/"+change.ID, "", `"state":"being revised"`)
	_, err = store.Merge(t.Context(), revised, change.Commit, "")
	s.check(err)
	s.want(http.StatusOK, "GET /tasks/"+change.ID, "", ">merged</span>")
}
