package forge_test

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/repo/forge"
	"github.com/dojo/dojo/internal/repo/forge/forgetest"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/sys/fault"
)

func TestParseAddress(t *testing.T) {
	for remote, want := range map[string]string{
		"git@github.com:shop/till.git":                  "https://github.com/shop/till",
		"github.com:/shop/till":                         "https://github.com/shop/till",
		"ssh://git@Git.Example.com:2222/shop/till.git/": "https://git.example.com/shop/till",
		"https://me:secret@example.com/forge/shop/till": "https://example.com/forge/shop/till",
		"http://127.0.0.1:3000/shop/till.js.git":        "http://127.0.0.1:3000/shop/till.js",
		"../shop/till.git":                              "",
		"/srv/a:b/shop/till.git":                        "",
		"file://host/shop/till.git":                     "",
		"ssh://-oProxyCommand=x/shop/till":              "",
		"https://example.com/till.git":                  "",
	} {
		if got, ok := forge.ParseAddress(remote); ok != (want != "") || ok && got.Page() != want {
			t.Errorf("%s: got %q, %v", remote, got.Page(), ok)
		}
	}
}

// A rig is a clone of a repository on the stand-in for GitHub.
type rig struct {
	t      *testing.T
	site   *forgetest.GitHub
	remote forgetest.Repository
	repo   *gittest.Repo
	env    []string
	cache  string
	now    time.Time
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{t: t, site: forgetest.StartGitHub(t), repo: gittest.New(t), cache: t.TempDir(), now: time.Now()}
	home := t.TempDir()
	r.remote = r.site.Create(t, "shop", false)
	r.env = r.site.Login(t, home).Env
	r.env = append(r.env, "HOME="+home, "PATH="+os.Getenv(forgetest.ProgramsVariable)+":"+os.Getenv("PATH"))
	r.repo.Git("remote", "add", "origin", r.remote.URL())
	return r
}

// find returns the forge as a new process would have it.
func (r *rig) find() *forge.Forge {
	f, err := forge.NewFinder(r.repo.WithEnv(r.env...), nil, r.cache, func() time.Time { return r.now }).Find(r.t.Context(), "origin")
	if err != nil {
		r.t.Fatal(err)
	}
	return f
}

func TestEveryPageIsReadAndAskedForConditionally(t *testing.T) {
	r := newRig(t)
	issue := r.remote.OpenIssue(forgetest.Stranger, "Long", "")
	for _, step := range []struct {
		comments int
		statuses []int
	}{{100, []int{200}}, {101, []int{200, 200}}, {101, []int{304, 304}}, {102, []int{304, 200}}} {
		for n := len(r.remote.Comments(issue)); n < step.comments; n++ {
			r.remote.Comment(forgetest.Stranger, issue, strconv.Itoa(n))
		}
		comments, err := r.find().Comments(t.Context(), issue)
		var statuses []int
		for _, request := range r.site.Requests("shop") {
			statuses = append(statuses, request.Status)
		}
		if err != nil || len(comments) != step.comments || !slices.Equal(statuses, step.statuses) {
			t.Fatalf("got %d of %d comments, with the answers %v: %v", len(comments), step.comments, statuses, err)
		}
	}
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	r := newRig(t)
	issue := r.remote.OpenIssue(forgetest.Stranger, "Slow", "")
	reset := map[string]string{"x-ratelimit-remaining": "0", "x-ratelimit-reset": fmt.Sprint(r.now.Add(20 * time.Minute).Unix())}
	for _, limit := range []struct {
		refusal forgetest.Refusal
		lasts   time.Duration
	}{
		{forgetest.Refusal{Status: 403, Header: reset, Message: "API rate limit exceeded for user ID 1."}, 20 * time.Minute},
		{forgetest.Refusal{Status: 429, Header: map[string]string{"retry-after": "300"}}, 5 * time.Minute},
		{forgetest.Refusal{Status: 403, Message: "You have exceeded a secondary rate limit."}, time.Minute},
	} {
		r.site.Refuse(limit.refusal)
		for _, wait := range []time.Duration{0, limit.lasts - 2*time.Second} {
			r.now = r.now.Add(wait)
			if _, err := r.find().Issue(t.Context(), issue); !fault.HasCode(err, forge.CodeRateLimit) {
				t.Fatalf("%v, after %v: %v", limit.refusal, wait, err)
			}
		}
		r.now = r.now.Add(3 * time.Second)
		if _, err := r.find().Issue(t.Context(), issue); err != nil || len(r.site.Requests("shop")) != 2 {
			t.Fatalf("%v was not waited out: %v", limit.refusal, err)
		}
	}
}

func TestARefusalSaysWhy(t *testing.T) {
	r := newRig(t)
	f := r.find()
	for says, refusal := range map[string]forgetest.Refusal{
		"Bad credentials. See `gh auth status`":  {Status: 401, Message: "Bad credentials"},
		"Resource not accessible by integration": {Status: 403, Message: "Resource not accessible by integration"},
		"what your login may not see":            {Status: 404, Message: "Not Found"},
		"answered 502":                           {Status: 502},
	} {
		r.site.Refuse(refusal)
		if _, err := f.CheckPulls(t.Context(), f.Repository); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%v: got %v", refusal, err)
		}
	}
	_, err := f.OpenPull(t.Context(), forge.Head{Repository: f.Repository, Branch: "none"}, "main", "Title", "")
	if err == nil || !strings.Contains(err.Error(), "Validation Failed: head is invalid") {
		t.Errorf("got %v", err)
	}
}

// gh would give an enterprise's token to any host that it was asked about.
func TestATokenGoesOnlyToItsOwnHost(t *testing.T) {
	r := newRig(t)
	r.env = append(r.env, "HOME="+t.TempDir(), "GH_ENTERPRISE_TOKEN=DUMMY0123456789", "GITEA_TOKEN=DUMMY0123456789")
	if f := r.find(); f != nil {
		t.Errorf("the host passes for the forge %+v", f.Address)
	}
	if r.env = append(r.env, "GH_HOST=127.0.0.1"); r.find() == nil {
		t.Error("GH_HOST does not name a forge")
	}
}
