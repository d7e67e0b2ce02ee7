package forgetest

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

//go:embed gitea.ini
var giteaSettings string

const password = "only-for-tests"

// Gitea is a real one, which lasts until its test ends.
type Gitea struct {
	URL string
	// token is Bot's.
	token string
}

// StartGitea starts a Gitea with the three accounts.
func StartGitea(tb testing.TB) *Gitea {
	tb.Helper()
	binary, dir := program(tb, "gitea"), tb.TempDir()
	listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	must(tb, err)
	must(tb, listener.Close())
	g := &Gitea{URL: "http://" + listener.Addr().String()}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	settings := filepath.Join(dir, "app.ini")
	must(tb, os.WriteFile(settings, []byte(strings.NewReplacer("PORT_HERE", port, "DIR_HERE", dir).Replace(giteaSettings)), 0o600))
	command := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(tb.Context(), binary, append([]string{"--config", settings, "--work-path", dir}, args...)...)
		cmd.Dir, cmd.Env = dir, []string{"PATH=/usr/bin:/bin", "HOME=" + dir}
		return cmd
	}

	server := command("web")
	var said bytes.Buffer
	server.Stdout, server.Stderr, server.WaitDelay = &said, &said, time.Second
	must(tb, server.Start())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = server.Wait() // the test's context kills it
	}()
	tb.Cleanup(func() { <-ended })
	await(tb, "Gitea answers", func() bool {
		select {
		case <-ended:
			tb.Fatalf("Gitea has ended:\n%s", &said)
		default:
		}
		status, _ := g.try(tb, "", http.MethodGet, "/api/v1/version", "")
		return status == http.StatusOK
	})
	if out, err := command("admin", "user", "create", "--admin", "--username=admin", "--email=admin@example.com",
		"--password="+password, "--must-change-password=false").CombinedOutput(); err != nil {
		tb.Fatalf("%v: %s", err, out)
	}
	for _, user := range []string{Maintainer, Bot, Stranger} {
		const account = `{"username":%q,"email":"%[1]s@example.com","password":%q,"must_change_password":false}`
		g.Do(tb, "admin", "POST /admin/users", account, user, password)
	}
	g.token = g.NewToken(tb, Bot)
	return g
}

// NewToken returns a token of a user's, with the rights that dojo asks for.
func (g *Gitea) NewToken(tb testing.TB, user string) string {
	tb.Helper()
	made := g.Do(tb, user, "POST /users/"+user+"/tokens", `{"name":"dojo","scopes":["write:repository","write:issue"]}`)
	return decode[struct{ SHA1 string }](tb, made).SHA1
}

// await polls for what Gitea does in the background. It gives up only so that a fault cannot hang the suite.
func await(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatal("it never came to pass that " + what)
		}
	}
}

func decode[T any](tb testing.TB, body []byte) (value T) {
	tb.Helper()
	must(tb, json.Unmarshal(body, &value))
	return value
}

// try makes a request, as a user unless that is "". The status is 0 if there was no answer.
func (g *Gitea) try(tb testing.TB, user, method, path, body string, header ...string) (status int, answer []byte) {
	tb.Helper()
	request, err := http.NewRequestWithContext(tb.Context(), method, g.URL+path, strings.NewReader(body))
	must(tb, err)
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	if user != "" {
		request.SetBasicAuth(user, password)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, []byte(err.Error())
	}
	defer response.Body.Close()
	answer, err = io.ReadAll(response.Body)
	must(tb, err)
	return response.StatusCode, bytes.TrimSpace(answer)
}

// Do makes a request of the API, like "POST /orgs", that has to succeed. Its body is formatted as by [fmt.Sprintf].
func (g *Gitea) Do(tb testing.TB, user, request, format string, args ...any) []byte {
	tb.Helper()
	method, path, _ := strings.Cut(request, " ")
	status, answer := g.try(tb, user, method, "/api/v1"+path, fmt.Sprintf(format, args...))
	if status/100 != 2 {
		tb.Fatalf("%s: %d %s", request, status, answer)
	}
	return answer
}

// Login implements [Site]. Git gets the token from a credential helper, and dojo from a variable.
func (g *Gitea) Login(testing.TB, string) Login {
	return Login{
		Token: g.token, Env: []string{"GITEA_TOKEN=" + g.token},
		GitConfig: fmt.Sprintf("[credential %q]\nhelper = \"!f() { echo username=bot; echo password=%s; }; f\"\n", g.URL, g.token),
		Settings:  "[forges.'127.0.0.1']\nkind = 'gitea'\n",
	}
}

// Create implements [Site].
func (g *Gitea) Create(tb testing.TB, name string, closed bool) Repository {
	tb.Helper()
	r := &giteaRepository{site: g, tb: tb, name: name, closed: closed}
	g.Do(tb, Maintainer, "POST /user/repos", `{"name":%q,"default_branch":"main"}`, name)
	r.do(Maintainer, "PUT /collaborators/bot", `{"permission":"write"}`)
	return r
}
