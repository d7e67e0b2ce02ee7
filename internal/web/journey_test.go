package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/dojo/dojo/internal/agent/modeltest"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/work/task"
)

func TestDecisionsAndDraftsOutlastASlowCommandAndTheServer(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil, "DOJO_TRUST=1")
	var changes []task.Task
	for _, name := range []string{"one", "two", "three", "four"} {
		changes = append(changes, s.verified("Add "+name, "echo "+name+" >"+name+".py"))
	}
	s.slowTests("true")
	b := s.serve().browse("net::ERR_", "status of 401")
	b.see("h1", "Add one")

	// The second half of a double press comes as soon as the next change is there.
	script, err := chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: `addEventListener("DOMContentLoaded", () => document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "a", bubbles: true})))`,
	})
	s.check(err)
	b.press("a")
	b.see("h1", "Add two")
	b.see("#group-landing", "1")
	_, err = chromedp.Call(b.ctx, page.RemoveScriptToEvaluateOnNewDocument, page.RemoveScriptToEvaluateOnNewDocumentParams(script))
	s.check(err)
	s.awaitTests()

	b.press("a")
	b.see("h1", "Add three")
	b.press("a")
	b.see("h1", "Add four")
	b.see("#news", "Landing 1 of 3: Add one")
	b.await("document.querySelectorAll('.headline.busy, .notice').length == 1")

	b.visit("/review/" + changes[1].ID)
	b.see("#moved", "waits to land on main")
	b.press("r")
	b.enter("not after all")
	b.see("h1", "Add four")
	b.see("#news", "Landing 1 of 2")

	b.click(".add th:nth-child(2)")
	b.enter("Spell it out")
	s.goDown()
	b.await("!document.getElementById('offline').hidden")
	b.press("s")
	b.enter("Nearly there")
	b.see("#send-back .problem", "did not answer")

	s.restart()
	b.await("!document.getElementById('signed-out').hidden")
	b.visit("/review/" + changes[3].ID + "?token=" + s.token)
	b.await("document.querySelector('.comment textarea').value == 'Spell it out' && document.getElementById('note').value == 'Nearly there'")
	b.press("s")
	b.enter(".")
	b.see("h1", "That was the last one")
	s.release()
	b.see("h1", "Nothing waits for review")
	b.await("localStorage.length == 0")

	got := fmt.Sprintf("%s|%s|%s", s.repo.Git("ls-files"), s.task(changes[1].ID).Reason, s.task(changes[3].ID).Reason)
	if want := "one.py\nthree.py|not after all|you sent it back: Nearly there.\n\nOn four.py:1\n> four\nSpell it out"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAFindingIsTakenToALandedFixOnAPhone(t *testing.T) {
	t.Parallel()
	s := newSite(t, gittest.Files{"README.md": "# Shop\n\n[Guide](old.md)\n", "old.md": "# Guide\n"})
	s.repo.Commit(gittest.Files{"new.md": "# Guide\n"}, "old.md")
	b := s.serve().browse()
	b.do(chromedp.EmulateViewport(360, 640))
	b.visit("/health")
	b.see(".excerpt .here", "[Guide](old.md)")

	b.await(`scrollTo(0, 300), scrollY == 300 && !document.querySelector(".ranking a[href*=DOC_LINK_INTEGRITY]").click()`)
	b.see(".chip", "DOC_LINK_INTEGRITY")
	b.await("scrollY > 250 && location.search == '?type=DOC_LINK_INTEGRITY'")

	b.click("#findings button")
	b.see("#findings .decisions .badge", "completed")
	b.click("#findings .decisions a")
	b.see("#verdict h2", "proven")
	b.see(".add mark", "new")
	b.await("[...document.querySelectorAll('.bar > * > *, #accept button')].every(e => e.getBoundingClientRect().right <= innerWidth)")

	fix := parse[struct{ Tasks []task.Task }](t, s.want(http.StatusOK, "GET /api/tasks", "")).Tasks[0]
	s.submit("/tasks/"+fix.ID+"/accept", url.Values{"commit": {fix.Commit}, "branch": {"another"}})
	b.visit("/think")
	b.see(".notice.bad", "accepted this for another")
	b.await("document.getElementById('notices').getBoundingClientRect().bottom <= document.querySelector('main').getBoundingClientRect().top")

	b.visit("/review")
	b.see("#accept-proven", "Accept 1 proven")
	b.press("A", chromedp.KeyModifiers(chromedp.ModifierShift))
	b.see("h1", "Nothing waits for review")

	b.visit("/health?tier=defect")
	b.see(".blank", "There are no such findings")
	b.see(".chart.verified b", "1")
	if got := s.repo.Git("show", "HEAD:README.md"); got != "# Shop\n\n[Guide](new.md)" {
		t.Errorf("the branch has %q", got)
	}
}

func TestARealAgentsCostsToolCallsAndPausesAreShown(t *testing.T) {
	t.Parallel()
	model := modeltest.New(t, modeltest.Shell("seq 1000 >numbers.txt; echo Counted >note.txt"), modeltest.Hang())
	s := newSite(t, nil, append(model.Env(t, "claude"), "ANTHROPIC_API_KEY=", "CLAUDE_CODE_OAUTH_TOKEN=dummy")...)
	s.write("config.toml", "[work]\nexaminer = 'none'\n")
	b := s.serve().browse("status of 404")

	b.press("n")
	b.await("document.activeElement.name == 'title' && (document.forms.request.after.value = 'nothing')")
	b.enter("Count to a thousand")
	b.see("#request .problem", `there is no task "nothing"`)
	b.await("!(document.forms.request.after.value = '')")
	b.enter("!")
	b.see("h1", "Count to a thousand!")

	start := func() {
		b.visit("/work")
		b.await("Object.assign(document.forms['start-run'].agent, {value: 'claude'}) && Object.assign(document.forms['start-run'].budget, {value: '3'})")
		b.click("#start-run button")
	}
	start()
	b.see("#agents .action", "Bash: seq 1000")
	b.see("#runs", "within $3.00")
	select {
	case <-model.Hanging():
	case <-b.ctx.Done():
		t.Fatal("the agent never asked the model again")
	}
	b.click("#runs button")
	b.see("#runs .badge", "stopped")
	b.see("#tasks .badge", "pending")

	model.Play(modeltest.Say("Counted them\n\nUNTESTABLE: they are only numbers"))
	start()
	b.see("#tasks .badge", "completed")
	done := parse[struct{ Tasks []task.Task }](t, s.want(http.StatusOK, "GET /api/tasks", "")).Tasks[0]
	if done.CostUSD == nil || *done.CostUSD <= 0 {
		t.Fatalf("the task is %+v", done)
	}
	b.see("#tasks .figure", display.Cost(done.CostUSD, false))
	b.visit("/tasks/" + done.ID)
	b.see(".tool_use", "seq 1000")

	b.visit("/review")
	b.see("#account", "Counted them")
	b.see(".facts", display.Cost(done.CostUSD, false))
	b.see("#file-0 .add", "Counted")
	b.click("#file-1 [data-loads]")
	b.see("#file-1 .add", "1000")
	b.press("s")
	b.enter("Count further")
	b.see("h1", "Nothing waits for review")

	model.Play(modeltest.Quota(time.Now().Add(time.Hour)))
	start()
	b.see("#throttle .holds", "claude is paused")
	b.see("#throttle .holds", ", until ")
	b.see(".notice.bad", "Not done")

	// A second click where Retry was, or a first on the cross, destroys nothing.
	b.click("#tasks .cross")
	b.await("document.querySelector('#tasks :popover-open')")
	b.see("#tasks .badge", "pending")
	b.click("#tasks .danger")
	b.see("#tasks .badge", "cancelled")
	b.await("(window.retry = document.querySelector('#tasks .actions button').getBoundingClientRect())")
	b.click("#tasks .actions button")
	b.see("#tasks .badge", "pending")
	b.await("document.querySelector('#tasks .cross').getBoundingClientRect().left >= retry.right")
}
