package web_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/work/task"
)

// slowTests gives the repository a verify command that says when it has begun, waits until it is released, and then runs a script.
func (s *site) slowTests(then string) {
	s.repo.Write(gittest.Files{".dojo/config.toml": `verify.commands = [": >$OUT/began; until [ -e $OUT/go ]; do sleep 0.02; done; ` + then + `"]`})
}

func (s *site) awaitTests() {
	s.tb.Helper()
	s.eventually("the tests begin", func() bool {
		_, err := os.Stat(filepath.Join(s.out, "began"))
		return err == nil
	})
}

func (s *site) release() {
	s.tb.Helper()
	s.check(os.WriteFile(filepath.Join(s.out, "go"), nil, 0o644))
}

// eventually waits for something. The limit is only there so that a fault cannot hang the suite.
func (s *site) eventually(what string, holds func() bool) {
	s.tb.Helper()
	for limit := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(limit) {
			s.tb.Fatalf("this never came: %s", what)
		}
	}
}

// settled returns the work page once no accept waits.
func (s *site) settled() string {
	s.tb.Helper()
	s.eventually("the accepts end", func() bool {
		stored, _ := os.ReadFile(filepath.Join(s.repo.Common, "dojo", "accepts.json")) // it goes once it is empty
		return !strings.Contains(string(stored), `"outcome":null`)
	})
	return s.want(http.StatusOK, "GET /work", "")
}

// click accepts a change as its page does, and returns the page that comes next.
func (s *site) click(t task.Task, also ...string) string {
	s.tb.Helper()
	return s.submit("/tasks/"+t.ID+"/accept", url.Values{"commit": {t.Commit}, "also": also, "branch": {"main"}})
}

func TestTheReviewMovesOnWhileASlowAcceptIsCarriedOut(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil, "DOJO_TRUST=1").serve()
	slow, next := s.verified("Slow", "echo 1 >1.py"), s.verified("Next", "echo 2 >2.py")
	s.slowTests("! [ -e 1.py ]")

	if to := s.click(slow); to != "/review/"+next.ID {
		t.Errorf("the review goes on at %s", to)
	}
	s.awaitTests()
	if to := s.submit("/tasks/"+next.ID+"/reject", url.Values{"commit": {next.Commit}, "why": {"Too\r\nmuch"}}); to != "/review" {
		t.Errorf("the review ends at %s", to)
	}
	if got := s.task(next.ID); got.Status != task.Rejected || got.Reason != "Too\nmuch" {
		t.Errorf("%+v", got)
	}
	s.want(http.StatusOK, "GET /review", "", "That was the last one", "Landing: Slow")

	s.release()
	s.settled()
	s.restart()
	page := s.want(http.StatusOK, "GET /work", "", "Not accepted: Slow", "fails the gates")
	s.submit("/notices/dismiss", url.Values{"notice": regexp.MustCompile(`name="notice" value="(\w+)"`).FindStringSubmatch(page)[1:]})
	if strings.Contains(s.want(http.StatusOK, "GET /work", ""), "Not accepted") {
		t.Error("the notice stays")
	}
}

func TestAnAcceptLandsOnTheBranchThatItNamesOrNowhere(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil, "DOJO_TRUST=1").serve()
	first, second, third := s.verified("First", "echo 1 >1.py"), s.verified("Second", "echo 2 >2.py"), s.verified("Third", "echo 3 >3.py")
	s.slowTests("true")
	s.click(first)
	s.awaitTests()
	s.submit("/tasks/"+second.ID+"/accept", url.Values{"commit": {second.Commit}})
	s.repo.Git("switch", "-c", "other")
	s.decide(http.StatusConflict, third, "accept", `, "branch": "main"`, `"moved"`, "accepted this for main")
	s.release()

	page := s.settled()
	if got := s.repo.Git("rev-list", "--count", "main", "other"); got != "1" {
		t.Errorf("the branches have %s commits", got)
	}
	if !strings.Contains(page, "Not accepted: First") || !strings.Contains(page, "accepted this for main and are now on other") {
		t.Errorf("the page says:\n%s", page)
	}
}

func TestARejectionWithdrawsAnAcceptWhoseTestsAreRunning(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil, "DOJO_TRUST=1").serve()
	s.repo.Write(gittest.Files{".dojo/config.toml": `verify.commands = ["true"]`})
	proven := func(name string) task.Task { return s.verified(name, "echo 1 >"+name, "--accept", "test -e "+name) }
	kept, dropped, unproven := proven("kept.py"), proven("dropped.py"), s.verified("Unproven", "echo 1 >unproven.py")
	above := s.verified("Above", "echo 1 >above.py", "--accept", "test -e above.py", "--after", unproven.ID)
	s.want(http.StatusOK, "GET /api/review", "", fmt.Sprintf(`"proven":[%q,%q]`, kept.Commit, dropped.Commit),
		`"`+above.ID+`":"another"`, `"`+unproven.ID+`":"reading"`)
	s.want(http.StatusConflict, "POST /api/review/accept", `{"commits": ["`+above.Commit+`"]}`, "proven change")

	s.slowTests("true")
	s.submit("/review/accept", url.Values{"commit": {kept.Commit, dropped.Commit, unproven.Commit, above.Commit}})
	s.awaitTests()
	s.run("reject", dropped.ID, "--why", "on second thoughts")
	s.release()
	page := s.settled()
	if got := s.repo.Git("ls-files"); got != "kept.py" || s.task(dropped.ID).Reason != "on second thoughts" {
		t.Errorf("the branch has %q, and the page says:\n%s", got, page)
	}
	s.decide(http.StatusConflict, kept, "reject", `, "why": "no"`, "too late")
}

func TestWhatBecomesOfAParentIsSaidOfItsDependants(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil, "DOJO_TRUST=1").serve()
	parent := s.verified("Parent", "echo 1 >1.py")
	child := s.verified("Child", "echo 2 >2.py", "--after", parent.ID)
	base := s.verified("Base", "echo 3 >3.py")
	top := s.verified("Top", "echo 4 >4.py", "--after", base.ID)

	s.want(http.StatusOK, "GET /review/"+base.ID, "", "1 task cannot land without this one")
	s.decide(http.StatusOK, base, "reject", "", "task "+top.ID+" (Top) builds on "+base.ID)
	s.want(http.StatusOK, "GET /review/"+top.ID, "", "This cannot land: it builds on task "+base.ID+", which is rejected", "disabled>")

	s.slowTests("true")
	s.click(child, parent.Commit)
	s.awaitTests()
	s.click(parent)
	s.release()
	if page := s.settled(); strings.Contains(page, `class="notice`+" ") || s.repo.Git("ls-files") != "1.py\n2.py" {
		t.Errorf("the page says:\n%s", page)
	}
}

func TestAnAcceptThatAddsNoCommitSaysSo(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil).serve()
	change := s.verified("Add it", "echo 1 >1.txt")
	s.repo.Commit(gittest.Files{"1.txt": "1\n"})
	s.click(change)
	if page := s.settled(); !strings.Contains(page, "Accepted, but no commit was added: Add it") {
		t.Errorf("the page says:\n%s", page)
	}
}

func TestACommandThatWaitsToAcceptLandsNoLaterCommit(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil).serve()
	change := s.verified("Add a line", "echo line >>a.txt")
	landing := flock.New(filepath.Join(s.repo.Common, "dojo", "locks", "landing"))
	s.check(landing.Lock())
	defer landing.Close()
	accept := s.command("accept", change.ID)
	stderr, err := accept.StderrPipe()
	s.check(err)
	s.check(accept.Start())
	said := bufio.NewReader(stderr)
	if line, err := said.ReadString('\n'); !strings.Contains(line, "waiting for") {
		t.Fatalf("the command said %q, %v", line, err)
	}

	s.decide(http.StatusOK, change, "send-back", `, "note": "Another"`)
	s.work()
	s.check(landing.Unlock())
	rest, err := io.ReadAll(said)
	s.check(err)
	if accept.Wait() == nil || !strings.Contains(string(rest), "has moved on") || s.task(change.ID).Status != task.Completed {
		t.Errorf("the command ended with %s:\n%s", accept.ProcessState, rest)
	}
}
