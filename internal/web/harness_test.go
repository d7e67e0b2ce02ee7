package web_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/dojo/dojo/internal/agent/modeltest"
	"github.com/dojo/dojo/internal/cli"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/work/task"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"dojo": func() { os.Exit(cli.Main()) }})
}

// A site is a repository, and `dojo serve` as a process in it.
type site struct {
	tb   testing.TB
	repo *gittest.Repo
	// dojo is the program, and dir where it runs. The agent may write to out.
	dojo, dir, home, out string
	env                  []string

	// url is the address that the server printed, and base that less its path.
	url, base, token string
	// stop interrupts the server, and waits for it to end.
	stop func()
	pid  int
}

// newSite commits files. Its agent keeps its prompt in out/prompt, then runs the line of it that begins with "RUN ".
func newSite(tb testing.TB, files gittest.Files, env ...string) *site {
	tb.Helper()
	s := &site{tb: tb, repo: gittest.New(tb), dojo: "dojo", home: tb.TempDir(), out: tb.TempDir()}
	s.repo.Commit(files)
	s.dir = s.repo.Root
	s.env = append([]string{
		"PATH=" + modeltest.Path(tb), "HOME=" + s.home, "DOJO_HOME=" + s.home, "OUT=" + s.out, "GIT_CONFIG_NOSYSTEM=1", "GORACE=atexit_sleep_ms=0",
	}, env...)
	s.write("config.toml", fmt.Sprintf(`[agents.script]
command = ['sh', '-c', 'cat >$OUT/prompt; eval "$(sed -n "s/^RUN //p" $OUT/prompt)"']
env = ['OUT']
[verify]
env = ['OUT']
[work]
writable = [%q]
`, s.out))
	return s
}

func (s *site) check(err error) {
	s.tb.Helper()
	if err != nil {
		s.tb.Fatal(err)
	}
}

// write puts a file in dojo's home.
func (s *site) write(name, content string) {
	s.tb.Helper()
	s.check(os.WriteFile(filepath.Join(s.home, name), []byte(content), 0o644))
}

func (s *site) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.tb.Context(), s.dojo, args...)
	cmd.Dir, cmd.Env = s.dir, s.env
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	return cmd
}

// run returns the JSON of a command that has to succeed.
func (s *site) run(args ...string) []byte {
	s.tb.Helper()
	var stderr bytes.Buffer
	cmd := s.command(append(args, "--json")...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		s.tb.Fatalf("dojo %q: %v\n%s%s", args, err, out, &stderr)
	}
	return out
}

func (s *site) work(ids ...string) []byte {
	s.tb.Helper()
	return s.run(append([]string{"work", "--agent", "script"}, ids...)...)
}

// ask adds a task whose agent runs a script.
func (s *site) ask(title, script string, flags ...string) string {
	s.tb.Helper()
	return parse[struct{ Task task.Task }](s.tb, s.run(append([]string{"task", "add", title + "\nRUN " + script}, flags...)...)).Task.ID
}

// verified adds a task, and has it done.
func (s *site) verified(title, script string, flags ...string) task.Task {
	s.tb.Helper()
	id := s.ask(title, script, flags...)
	s.work(id)
	return s.task(id)
}

func (s *site) task(id string) task.Task {
	s.tb.Helper()
	return parse[struct{ Task task.Task }](s.tb, s.run("task", "show", id)).Task
}

// serve starts the server, which has to stop cleanly when the test ends.
func (s *site) serve(flags ...string) *site {
	s.tb.Helper()
	var stderr bytes.Buffer
	cmd := s.command(append([]string{"serve", "--addr", "127.0.0.1:0", "--json"}, flags...)...)
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	s.check(err)
	s.check(cmd.Start())
	s.pid = cmd.Process.Pid
	s.stop = sync.OnceFunc(func() {
		// A second interrupt would not let it stop cleanly.
		if s.tb.Context().Err() == nil {
			s.check(cmd.Cancel())
		}
		if _ = cmd.Wait(); s.tb.Failed() || cmd.ProcessState.ExitCode() != 130 || strings.Contains(stderr.String(), "DATA RACE") || strings.Contains(stderr.String(), "panic") {
			s.tb.Errorf("the server ended with %s:\n%s", cmd.ProcessState, &stderr)
		}
	})
	s.tb.Cleanup(s.stop)
	var printed struct{ URL, Token string }
	s.check(json.NewDecoder(stdout).Decode(&printed))
	s.url, s.token = printed.URL, printed.Token
	s.base, _, _ = strings.Cut(s.url, "/?")
	return s
}

// goDown stops the server, and drops every connection to its port until a restart, so that no other test is given that port.
func (s *site) goDown() {
	s.tb.Helper()
	s.stop()
	listener, err := new(net.ListenConfig).Listen(s.tb.Context(), "tcp", strings.TrimPrefix(s.base, "http://"))
	s.check(err)
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			_ = conn.Close()
		}
	}()
	s.stop = sync.OnceFunc(func() { s.check(listener.Close()) })
	s.tb.Cleanup(s.stop)
}

// restart starts another server at the same address, with a new token.
func (s *site) restart() {
	s.tb.Helper()
	s.stop()
	s.serve("--addr", strings.TrimPrefix(s.base, "http://"))
}

type answer struct {
	status int
	header http.Header
	body   string
}

// open makes a request with the token, unless the headers replace it, and follows no redirect.
func (s *site) open(method, path, body string, headers ...string) *http.Response {
	s.tb.Helper()
	req, err := http.NewRequestWithContext(s.tb.Context(), method, s.base+path, strings.NewReader(body))
	s.check(err)
	req.Header.Set("Authorization", "Bearer "+s.token)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		req.Header.Set(name, value)
	}
	req.Host = req.Header.Get("Host")
	resp, err := http.DefaultTransport.RoundTrip(req)
	s.check(err)
	return resp
}

func (s *site) send(method, path, body string, headers ...string) answer {
	s.tb.Helper()
	resp := s.open(method, path, body, headers...)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	s.check(err)
	return answer{resp.StatusCode, resp.Header, string(text)}
}

// want sends a request whose answer has to have a status, and to hold some texts.
func (s *site) want(status int, request, body string, texts ...string) string {
	s.tb.Helper()
	method, path, _ := strings.Cut(request, " ")
	got := s.send(method, path, body)
	for _, text := range append(texts, "") {
		if got.status != status || !strings.Contains(got.body, text) {
			s.tb.Fatalf("%s %.200s: got %d, want %d with %q\n%.6000s", request, body, got.status, status, text, got.body)
		}
	}
	return got.body
}

// submit sends a form, and returns the address that comes of it.
func (s *site) submit(path string, form url.Values) string {
	s.tb.Helper()
	got := s.send(http.MethodPost, path, form.Encode())
	if got.status != http.StatusSeeOther {
		s.tb.Fatalf("POST %s: %d\n%s", path, got.status, got.body)
	}
	return got.header.Get("Location")
}

func parse[T any, B string | []byte](tb testing.TB, text B) (value T) {
	tb.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		tb.Fatalf("%v in %s", err, text)
	}
	return value
}
