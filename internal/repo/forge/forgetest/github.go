package forgetest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
)

const githubToken = "gho_DUMMY0123456789abcdefghij"

// GitHub stands in for a GitHub Enterprise Server. It keeps to GitHub's documentation of
// paging, conditional requests, rate limits and errors, and to its OpenAPI description of each answer.
type GitHub struct {
	URL string
	dir string

	mu    sync.Mutex
	repos map[string]*githubRepository
	// refusals are given, one each, to the next requests.
	refusals []Refusal
	requests []Request
}

// A Refusal is an answer that is forced on a request.
type Refusal struct {
	Status  int
	Header  map[string]string
	Message string
	// PathEnd, if set, keeps the refusal for a request whose path ends so.
	PathEnd string
}

// A Request is one that was made, and the status of its answer.
type Request struct {
	Method, Path string
	Status       int
}

// StartGitHub starts a stand-in, which lasts until its test ends.
func StartGitHub(tb testing.TB) *GitHub {
	tb.Helper()
	program(tb, "gh")
	g := &GitHub{dir: tb.TempDir(), repos: map[string]*githubRepository{}}
	routes := g.routes()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		g.mu.Lock()
		defer g.mu.Unlock()
		answer := httptest.NewRecorder()
		g.serve(answer, r, routes)
		g.requests = append(g.requests, Request{r.Method, r.URL.Path, answer.Code})
		for name, values := range answer.Header() {
			w.Header()[name] = values
		}
		w.WriteHeader(answer.Code)
		_, _ = w.Write(answer.Body.Bytes()) // the client may be gone
	}))
	tb.Cleanup(server.Close)
	g.URL = server.URL
	return g
}

func (g *GitHub) serve(w http.ResponseWriter, r *http.Request, routes http.Handler) {
	switch {
	case len(g.refusals) > 0 && strings.HasSuffix(r.URL.Path, g.refusals[0].PathEnd):
		refusal := g.refusals[0]
		g.refusals = g.refusals[1:]
		for name, value := range refusal.Header {
			w.Header().Set(name, value)
		}
		refuse(w, refusal.Status, refusal.Message)
	case !strings.HasSuffix(r.Header.Get("Authorization"), " "+githubToken):
		refuse(w, http.StatusUnauthorized, "Bad credentials")
	default:
		routes.ServeHTTP(w, r)
	}
}

// Refuse has the next request refused.
func (g *GitHub) Refuse(refusal Refusal) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.refusals = append(g.refusals, refusal)
}

// Requests returns those for a repository since the last call, and forgets them.
func (g *GitHub) Requests(name string) (made []Request) {
	g.mu.Lock()
	defer g.mu.Unlock()
	var others []Request
	for _, r := range g.requests {
		if strings.Contains(r.Path+"/", "/"+name+"/") {
			made = append(made, r)
		} else {
			others = append(others, r)
		}
	}
	g.requests = others
	return made
}

// Login implements [Site]. gh is logged in, and git reaches the repositories on the disk.
func (g *GitHub) Login(tb testing.TB, home string) Login {
	tb.Helper()
	dir := filepath.Join(home, ".config", "gh")
	must(tb, os.MkdirAll(dir, 0o700))
	hosts := "127.0.0.1:\n  user: bot\n  oauth_token: " + githubToken + "\n"
	must(tb, os.WriteFile(filepath.Join(dir, "hosts.yml"), []byte(hosts), 0o600))
	must(tb, os.WriteFile(filepath.Join(dir, "config.yml"), []byte("version: \"1\"\n"), 0o600))
	return Login{
		Token: githubToken, Env: []string{"GITHUB_TOKEN=" + githubToken, "GH_TELEMETRY=false", "DO_NOT_TRACK=1"},
		GitConfig: fmt.Sprintf("[url \"%s/\"]\ninsteadOf = %s/\n", g.dir, g.URL),
	}
}

func refuse(w http.ResponseWriter, status int, message string, details ...string) {
	var errors []map[string]string
	for _, detail := range details {
		errors = append(errors, map[string]string{"resource": "PullRequest", "code": "custom", "message": detail})
	}
	write(w, status, struct {
		Message string              `json:"message"`
		Errors  []map[string]string `json:"errors,omitempty"`
		Docs    string              `json:"documentation_url"`
		Status  string              `json:"status"`
	}{message, errors, "https://docs.github.com/rest", strconv.Itoa(status)})
}

func write[T any](w http.ResponseWriter, status int, value T) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // it goes to a recorder
}

// answer gives a value its tag, and no body to a client that has it already.
func answer[T any](w http.ResponseWriter, r *http.Request, value T) {
	body, _ := json.Marshal(value) // every value here is plain data
	tag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(body))
	w.Header().Set("ETag", tag)
	if r.Header.Get("If-None-Match") == tag {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	write(w, http.StatusOK, value)
}

// page returns the part of a list that a request asks for: 30 items, or up to 100. It links to the next part, by another path.
func page[T any](w http.ResponseWriter, r *http.Request, all []T) []T {
	query := r.URL.Query()
	size, err := strconv.Atoi(query.Get("per_page"))
	if err != nil {
		size = 30
	}
	number, _ := strconv.Atoi(query.Get("page")) // the first has none
	size, number = min(size, 100), max(number, 1)
	if number*size < len(all) {
		query.Set("page", strconv.Itoa(number+1))
		next := fmt.Sprintf("http://%s/api/v3/repositories/1/%s?%s", r.Host, filepath.Base(r.URL.Path), query.Encode())
		w.Header().Set("Link", "<"+next+`>; rel="next"`)
	}
	return append([]T{}, all[min((number-1)*size, len(all)):min(number*size, len(all))]...)
}
