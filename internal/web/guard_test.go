package web_test

import (
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/work/task"
)

const anonymous = "Authorization: "

func TestOnlyHealthzAnswersWithoutTheToken(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil).serve()
	if got := s.send("GET", "/healthz", "", anonymous); got.status != http.StatusOK {
		t.Errorf("healthz: %+v", got)
	}
	for _, request := range []string{
		"GET /", "GET /?token=wrong", "GET /?token=", "GET /work", "GET /static/base.css", "GET /metrics", "GET /api/events", "GET /api/dojo/modes",
		"GET /nothing", "GET /healthz/../api/status", "POST /api/dojo/query", "POST /api/check?token=" + s.token, "POST /tasks/0/accept",
	} {
		method, path, _ := strings.Cut(request, " ")
		for _, header := range []string{anonymous, "Authorization: Bearer", "Authorization: Bearer " + s.token[1:], "Authorization: Basic " + s.token} {
			got := s.send(method, path, "", header)
			if got.status != http.StatusUnauthorized || strings.Contains(got.body, s.token) || strings.Contains(got.body, s.repo.Root) {
				t.Errorf("%s with %q: %d", request, header, got.status)
			}
		}
	}
}

func TestThePrintedTokenIsExchangedForACookie(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil).serve()
	if other := newSite(t, nil).serve(); other.token == s.token || len(s.token) < 26 || s.url != s.base+"/?token="+s.token {
		t.Fatalf("the addresses are %s and %s", s.url, other.url)
	}
	got := s.send("GET", "/work?status=failed&token="+s.token, "", anonymous)
	cookie, err := http.ParseSetCookie(got.header.Get("Set-Cookie"))
	s.check(err)
	if got.header.Get("Location") != "/work?status=failed" || !cookie.HttpOnly || cookie.SameSite != http.SameSiteStrictMode || strings.Contains(cookie.Value, s.token) {
		t.Errorf("%+v", got)
	}
	page := s.send("GET", "/", "", anonymous, "Cookie: "+cookie.Name+"="+cookie.Value)
	if policy := page.header.Get("Content-Security-Policy"); page.status != http.StatusOK || !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("%d, %s", page.status, policy)
	}
	if got := s.send("GET", "/", "", anonymous, "Cookie: "+cookie.Name+"=0"+cookie.Value); got.status != http.StatusUnauthorized {
		t.Errorf("a wrong cookie gets %d", got.status)
	}
	for path, want := range map[string]string{"//example.test/": "/example.test", "/%5Cexample.test": "/%5Cexample.test"} {
		if to := s.send("GET", path+"?token="+s.token, "", anonymous).header.Get("Location"); to != want {
			t.Errorf("%s leads to %s", path, to)
		}
	}
}

func TestHostAndOriginAreChecked(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil).serve("--host", "desk.test")
	for header, want := range map[string]int{
		"Host: localhost:9": 200, "Host: [::1]:9": 200, "Host: Desk.test": 200, "Origin: " + s.base: 200, "Sec-Fetch-Site: same-origin": 200,
		"Host: example.test": 403, "Host: localhost.example.test": 403, "Host: 192.0.2.1": 403,
		"Origin: http://example.test": 403, "Origin: null": 403, "Origin: http://127.0.0.1:9": 403, "Sec-Fetch-Site: same-site": 403,
	} {
		if got := s.send("POST", "/api/check", "", header); got.status != want {
			t.Errorf("%s: got %d, want %d", header, got.status, want)
		}
	}
}

func TestTheChosenTokenIsKeptFromTheRepositorysCommands(t *testing.T) {
	t.Parallel()
	s := newSite(t, gittest.Files{"a.py": "a = 1\n"})
	change := s.verified("Change it", "echo a = 2 >a.py")
	s.env = append(s.env, "DOJO_TOKEN=a token & of one's own")
	s.serve()
	if s.token != "a token & of one's own" || s.send("GET", strings.TrimPrefix(s.url, s.base), "", anonymous).status != http.StatusSeeOther {
		t.Fatalf("the address is %s", s.url)
	}

	// Settings and trust are those of the moment, not of the start.
	s.repo.Write(gittest.Files{".dojo/config.toml": `verify.commands = ["env >$OUT/env"]`})
	accept, body := "POST /api/tasks/"+change.ID+"/accept", `{"commit": "`+change.Commit+`"}`
	s.want(http.StatusConflict, accept, body, `"untrusted"`, "dojo trust")
	s.run("trust", "--yes")
	s.want(http.StatusOK, accept, body, string(task.Accepted))
	env, err := os.ReadFile(filepath.Join(s.out, "env"))
	if err != nil || strings.Contains(string(env), "DOJO_TOKEN") {
		t.Errorf("the command saw %s, %v", env, err)
	}
}

func TestOnlyAnAddressWithItsDigestIsCached(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil).serve()
	linked := regexp.MustCompile(`/static/forms\.js\?v=\w+`).FindString(s.want(http.StatusOK, "GET /think", ""))
	for address, want := range map[string]string{linked: "immutable", "/static/send.js": "no-store", "/static/forms.js?v=old": "no-store"} {
		response := s.open(http.MethodGet, address, "")
		s.check(response.Body.Close())
		if got := response.Header.Get("Cache-Control"); !strings.Contains(got, want) {
			t.Errorf("%s is served with %q", address, got)
		}
	}
}

func TestBadRequestsAreToldTheCause(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil).serve()
	id := s.ask("Wait", "true")
	for _, test := range []struct {
		status              int
		request, body, text string
	}{
		{404, "GET /api/nothing", "", `"route"`},
		{404, "GET /nothing", "", "there is nothing at /nothing"},
		{404, "GET /api/tasks/ffffffff0", "", "there is no task"},
		{404, "GET /api/projects/none", "", "there is no project"},
		{404, "GET /api/sessions/none", "", "there is no session"},
		{405, "GET /api/tasks/" + id + "/accept", "", "takes POST"},
		{400, "GET /api/tasks?limit=501", "", "from 1 to 500"},
		{400, "GET /api/tasks?offset=-1", "", "offset is"},
		{400, "GET /api/tasks?status=done", "", "there is no status"},
		{400, "GET /api/health?days=0", "", "days is"},
		{400, "GET /api/findings?tier=odd", "", "there is no tier"},
		{400, "POST /api/tasks/" + id + "/accept", "", "name the commit"},
		{400, "POST /api/tasks/" + id + "/accept", `{"commit": "HEAD"}`, "is no commit id"},
		{400, "POST /api/tasks/" + id + "/reject", `{"reason": "no"}`, "unknown field"},
		{400, "POST /api/tasks/" + id + "/retry", `{"note": "\u0000"}`, "is not UTF-8 text"},
		{409, "POST /api/tasks/" + id + "/retry", "", "is pending"},
		{413, "POST /api/tasks/" + id + "/retry", strings.Repeat(" ", 1<<20+1), "limit of 1 MiB"},
		{400, "POST /api/tasks", `{"body": "No title"}`, "needs a title"},
		{400, "POST /api/tasks", `{"title": "a\u0000"}`, "not UTF-8 text"},
		{400, "POST /api/tasks/" + id + "/edit", `{"paths": ["../up"]}`, "inside the repository"},
		{400, "POST /tasks", "title=+&body=My+report", ">My report</textarea>"},
		{400, "POST /api/runs", `{"budget_usd": 0}`, "above 0"},
		{400, "POST /runs", "budget=NaN", "above 0"},
		{400, "POST /api/runs", `{"agent": "nobody"}`, "there is no agent"},
		{404, "POST /api/runs", `{"ids": ["ffffffff0"]}`, "there is no task"},
		{404, "POST /api/runs/none/stop", "", "has no run"},
		{404, "POST /api/findings/none/fix", "", "has no finding"},
		{404, "GET /review/" + id + "/files/0", "", "has no file"},
		{400, "POST /api/review/accept", "", "name the commit"},
		{400, "POST /api/dojo/query", `{"message": 1}`, "message has a number where a string belongs"},
		{400, "POST /api/dojo/query", `["hello"]`, "must be a JSON object"},
		{400, "POST /api/dojo/query", `{"stake": 1}`, ": stake has a number"},
		{400, "POST /api/dojo/query", `{"message": "a"} {}`, "goes on after"},
		{400, "POST /api/dojo/query", `{"message": "a`, "as JSON"},
		{400, "POST /api/dojo/query", `{"message": " "}`, "there is no message"},
		{400, "POST /api/dojo/query", `{"message": "a", "mode": "oracle"}`, "there is no mode"},
		{400, "POST /api/dojo/query", `{"message": "` + strings.Repeat("a", 65<<10) + `"}`, "64 KiB"},
		{400, "POST /api/dojo/query", `{"packet": {"version": "1.0"}}`, "session is missing"},
		{400, "POST /api/dojo/query", `{"conversation_history": []}`, "needs the packet"},
	} {
		s.want(test.status, test.request, test.body, test.text)
	}
}

func TestAServerThatCannotStartSaysWhy(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil).serve()
	for flag, want := range map[string]struct {
		exit int
		text string
	}{
		"--addr=8080": {2, "HOST:PORT"}, "--addr=localhost:99999": {2, "HOST:PORT"}, "--agent=nobody": {2, "there is no agent"},
		"--addr=" + strings.TrimPrefix(s.base, "http://"): {3, "--addr"},
	} {
		out, err := s.command("serve", flag).CombinedOutput()
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != want.exit || !strings.Contains(string(out), want.text) {
			t.Errorf("%s: %v\n%s", flag, err, out)
		}
	}
}
