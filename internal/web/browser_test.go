package web_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/agent/modeltest"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/work/task"
)

func TestChangesAreReviewedByKeyboardAlone(t *testing.T) {
	t.Parallel()
	s := newSite(t, gittest.Files{"hours.txt": "Open at nine.\n"})
	keep, drop, redo := s.verified("Open later", "echo Open at ten. >hours.txt"), s.verified("Add a banner", "echo Hi >banner.txt"), s.verified("Add prices", "echo 1 >prices.txt")
	b := s.serve().browse()
	b.await("location.search == ''")
	b.see("h1", "Open later")
	b.see(".add mark", "ten")
	b.see(".gates .pass", "scope")

	b.press("a", func(held *input.DispatchKeyEventParams) { held.AutoRepeat = new(true) })
	b.press("j")
	b.see("h1", "Add a banner")
	b.press("r")
	b.enter("a banner is not wanted")
	b.see("h1", "Add prices")
	b.press("s")
	b.enter("in euros")
	b.see("h1", "Open later")
	b.see("#queue h2", "1 change to review")
	if got := s.task(keep.ID).Status; got != task.Completed {
		t.Fatalf("a key that was held down made the task %s", got)
	}
	b.press("a")
	b.see("h1", "Nothing waits for review")

	got := fmt.Sprintf("%s|%s|%s|%s", s.repo.Git("show", "HEAD:hours.txt"), s.task(keep.ID).Status, s.task(drop.ID).Reason, s.task(redo.ID).Reason)
	if want := "Open at ten.|accepted|a banner is not wanted|you sent it back: in euros"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestALivePageNeverSwapsTheCommitThatAcceptNames(t *testing.T) {
	t.Parallel()
	s := newSite(t, gittest.Files{"a.txt": ""})
	seen := s.verified("Add a line", "echo line >>a.txt")
	b := s.serve().browse()
	b.see(".tally", "+1")
	s.decide(http.StatusOK, seen, "send-back", `, "note": "Another"`)
	s.work()
	b.see("#moved", "has a newer commit")
	b.see(".tally", "+1")

	b.press("a")
	b.see(".notice.bad", "has moved on")
	b.see(".tally", "+2")
	if got := s.task(seen.ID).Status; got != task.Completed {
		t.Errorf("the task is %s", got)
	}
}

func TestARunningTaskUpdatesWithoutAReload(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil).serve()
	b := s.browse()
	b.await("window.unreloaded = true")
	id := s.ask("Count to two", "for n in one two; do echo Said $n; until [ -e $OUT/$n ]; do sleep 0.02; done; done; echo 2 >n.txt")
	b.see("#tasks .badge", "pending")
	work := s.command("work", "--agent", "script")
	s.check(work.Start())
	b.see("#agents", "Count to two")
	b.see("#agents .badge", "fixer")
	b.see("#agents code", id)
	b.await("window.unreloaded")

	b.visit("/tasks/" + id)
	b.see(".log", "Said one")
	b.await("window.unreloaded = document.querySelector('.attempt').open = true")
	s.check(os.WriteFile(filepath.Join(s.out, "one"), nil, 0o644))
	b.see(".log", "Said two")
	s.check(os.WriteFile(filepath.Join(s.out, "two"), nil, 0o644))
	b.see(".eyebrow .badge", "completed")
	b.see(".attempt[open] .gates", "scope")
	b.see("#sections .lit", "1")
	b.await("window.unreloaded && !document.getElementById('agent')")
	s.check(work.Wait())

	b.click("#ask-cancel")
	b.click("#cancel .danger")
	b.see(".eyebrow .badge", "cancelled")
	b.press("r")
	b.enter("Count higher")
	b.see("#notes", "Count higher")
}

func TestAThinkingTurnGrowsThePacket(t *testing.T) {
	t.Parallel()
	model := modeltest.New(t, modeltest.Say(reflection), modeltest.Say(routes))
	b := newSite(t, nil, model.DeepSeekEnv()...).serve().browse()
	b.press("5")
	b.see("h1", "What is on your mind?")
	b.enter("I am torn")
	b.see("#latest .badge", "Mirror")
	b.see("#latest", "You want <b>both</b>.")
	b.see("#packet .assumption", "It will sell")
	b.enter("What are my options?")
	b.see("#latest .badge", "Scout")
	b.see("#latest li", "Ship now")
	b.see("#packet .move", "Ask one sailor")
	b.see("#turns .badge", "Mirror")
	b.click(".assumption button")
	b.see(".assumption .badge", "challenged")
}

// markup would leave an element of the class "ran" in any page that took it for HTML.
const markup = `"'><img class=ran src=x onerror=window.ran=1><script class=ran>window.ran=1<` + `/script>`

func TestMarkupStaysTextOnEveryPageAtPhoneWidth(t *testing.T) {
	t.Parallel()
	const name = "<img class=ran src=x onerror=window.ran=1>.md"
	s := newSite(t, gittest.Files{name: "[a](gone.md)\n", "markup": markup + "\n"})
	change := s.verified(markup, "cat markup | tee -a *.md")
	s.run("init", "tides", "--desc", markup)
	quoted, err := json.Marshal(markup + "\n\n[link](javascript:window.ran=1)")
	s.check(err)
	s.run("tool", "dojo_update_state", fmt.Sprintf(`{"addTrack": {"id": "a", "name": %s}, "addDecision": {"topic": %[1]s}}`, quoted))
	s.run("tool", "dojo_save_artifact", fmt.Sprintf(`{"filename": "spec.md", "outputDir": "specs", "content": %s}`, quoted))
	session := parse[reply](t, s.run("think", markup, "--perspective", markup)).SessionID

	store, err := task.Open(t.Context(), filepath.Join(s.repo.Common, "dojo", "dojo.db"), time.Now)
	s.check(err)
	defer store.Close()
	running := s.ask("Run", "true")
	lease, _, err := store.Claim(t.Context(), running, task.Claim{Holder: "elsewhere", Agent: "script", Config: config.Default()})
	s.check(err)
	attempt, err := lease.Begin(t.Context())
	s.check(err)
	recorder, err := lease.Record(t.Context(), attempt, markup)
	s.check(err)
	s.check(recorder.Add(t.Context(), agent.Turn{Kind: agent.ToolUse, Tool: "Bash", Text: name, Cwd: markup}))

	b := s.serve().browse()
	// The policy would stop it too, and the pages must not depend on that.
	_, err = chromedp.Call(b.ctx, page.SetBypassCSP, page.SetBypassCSPParams{Enabled: true})
	s.check(err)
	b.do(chromedp.EmulateViewport(360, 740))
	for path, shown := range map[string]map[string]string{
		"/review":             {"h1": markup, ".file .path": name, ".add td": markup},
		"/work":               {"#tasks": markup, ".agent .action": name, ".agent code": markup},
		"/tasks/" + change.ID: {".log": markup},
		"/tasks/" + running:   {".tool_use": name},
		"/health":             {"#findings .path": name},
		"/projects":           {".prose": markup, "#decisions": markup, ".node title": markup},
		"/think/" + session:   {".said": markup, "#packet": markup},
	} {
		b.visit(path)
		for selector, text := range shown {
			b.see(selector, text)
		}
		harm, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](`window.ran ? "a script ran" : document.querySelector(".ran, [href^=javascript]")?.outerHTML ??
			(document.documentElement.scrollWidth > innerWidth ? "it is wider than the screen" : "")`))
		if harm != "" || err != nil {
			t.Errorf("%s: %s, %v", path, harm, err)
		}
	}
}

func TestALinkOnAnotherSiteSignsIn(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil).serve()
	b := s.browse()
	other := newSite(t, nil).serve()
	// To a browser, localhost and 127.0.0.1 are different sites.
	b.do(chromedp.Navigate("http://localhost" + s.url[len("http://127.0.0.1"):]))
	b.await(fmt.Sprintf("location.hostname == 'localhost' && (location.href = %q)", other.url))
	b.await(fmt.Sprintf("location.href == %q && document.getElementById('tasks')", other.base+"/"))
}

func TestTheQueueNeverBreaksAGradeInTwo(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.verified("Add some code that nothing tests, under a title that fills its row", "echo 1 >1.py")
	b := s.serve().browse()
	b.do(chromedp.EmulateViewport(390, 740))
	b.see("#queue em", "unproven")
	b.await("document.querySelector('#queue em').getClientRects().length == 1")
}

func TestAnOldDraftOfAnEditLeavesLaterChangesAlone(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil).serve()
	id := s.ask("Count", "true")
	b := s.browse()
	b.visit("/tasks/" + id + "/edit")
	b.paste("[name=body]", "Up to ten")
	s.want(http.StatusOK, "POST /api/tasks/"+id+"/edit", `{"acceptance": "test -f ten", "kind": "refactor", "allow_test_changes": true}`)

	b.do(chromedp.Reload())
	b.holds("[name=body]", "Up to ten")
	b.click("#request .primary")
	b.see(".terms", "Up to ten")
	s.want(http.StatusOK, "GET /tasks/"+id+"/edit", "", "test -f ten</textarea>", "selected>refactor", `"allow_test_changes" checked`)
}

func TestTheReasonForACancellationIsDraftedAndSent(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil).serve()
	s.ask("Stay", "true")
	b := s.browse()
	b.visit("/work")
	// This row, with its form, joins a page that has loaded.
	id := s.ask("Go", "true")
	b.click("#task-" + id + " .cross")
	b.paste("#cancel-"+id+" textarea", "Nobody needs it")

	b.visit("/tasks/" + id)
	b.click("#ask-cancel")
	b.holds("#cancel textarea", "Nobody needs it")
	b.click("#cancel .danger")
	b.see("#reason", "Nobody needs it")
	b.await("localStorage.length == 0")
}
