package web_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/dojo/dojo/internal/app/status"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/sys/db/dbtest"
	"github.com/dojo/dojo/internal/work/task"
)

func TestTheAPIAnswersAsTheCommandLineDoes(t *testing.T) {
	t.Parallel()
	s := newSite(t, gittest.Files{"README.md": "[Guide](gone.md)\n"}).serve()
	id := s.verified("Add it", "echo Adding; echo 1 >1.txt").ID
	s.run("init", "tides")
	s.run("think", "Where to begin?")
	for path, args := range map[string]string{
		"status": "status", "tasks": "task list", "tasks/" + id[:5]: "task show " + id, "tasks/" + id + "/log": "task log " + id,
		"agents": "agents", "findings": "check", "projects": "list", "sessions": "session list", "review": "review",
	} {
		got := parse[map[string]json.RawMessage](t, strings.ReplaceAll(s.want(http.StatusOK, "GET /api/"+path, ""), `"lands_with":[]`, `"checkout":""`))
		printed, _ := s.command(append(strings.Fields(args), "--json")...).Output() // check exits with 1 for its defect
		for key, want := range parse[map[string]json.RawMessage](t, printed) {
			if got[key] == nil {
				t.Errorf("/api/%s lacks %s", path, key)
			} else if diff := cmp.Diff(parse[any](t, []byte(want)), parse[any](t, []byte(got[key]))); diff != "" {
				t.Errorf("/api/%s differs from dojo %s in %s:\n%s", path, args, key, diff)
			}
		}
	}
}

func TestFollowingNextVisitsEachTaskOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil).serve()
	var want, got []string
	for i := range 6 {
		want = append(want, s.ask(fmt.Sprint("Task ", i), "true"))
	}
	s.want(http.StatusOK, "POST /api/tasks/"+want[0]+"/cancel", "", `"status":"cancelled"`)
	for next := "/api/tasks?status=pending&limit=2"; next != ""; {
		page := parse[struct {
			Tasks []task.Task
			Total int
			Next  string
		}](t, s.want(http.StatusOK, "GET "+next, ""))
		if next = page.Next; page.Total != 5 || len(page.Tasks) > 2 {
			t.Fatalf("%+v", page)
		}
		for _, listed := range page.Tasks {
			got = slices.Insert(got, 0, listed.ID)
		}
	}
	if !slices.Equal(got, want[1:]) {
		t.Errorf("got %v, want %v", got, want[1:])
	}
	s.want(http.StatusOK, "GET /api/tasks?offset=99", "", `"tasks":[]`)
	s.want(http.StatusOK, "POST /api/tasks/"+want[0]+"/retry", `{"note": "After all"}`, `"status":"pending"`)
	s.want(http.StatusOK, "GET /tasks/"+want[0], "", "After all")
}

func TestEventsTellOfTheFirstTaskOfAClone(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil).serve()
	stream := s.open("GET", "/api/events", "")
	defer stream.Body.Close()
	lines := bufio.NewScanner(stream.Body)
	await := func() {
		for lines.Scan() && lines.Text() != "event: tick" {
			if lines.Text() == "event: change" {
				return
			}
		}
		t.Fatalf("no change was announced: %v", lines.Err())
	}
	await() // the greeting
	await() // the server's first look
	s.want(http.StatusOK, "GET /api/tasks", "", `"total":0`)
	s.ask("The first", "true")
	await()
	s.want(http.StatusOK, "GET /api/tasks", "", "The first")
}

func TestEmptyPagesNameTheCommandToRun(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil).serve()
	for path, command := range map[string]string{"/": "dojo task add", "/review": "dojo work", "/health": "dojo check", "/projects": "dojo init", "/think": "dojo think"} {
		s.want(http.StatusOK, "GET "+path, "", command)
	}
	outside := newSite(t, nil)
	outside.dir = t.TempDir()
	outside.serve().want(http.StatusBadRequest, "GET /work", "", "There is no repository here")
	outside.want(http.StatusOK, "GET /", "", "dojo init")
	outside.want(http.StatusOK, "GET /api/status", "", `"repository":null`)
	outside.want(http.StatusOK, "GET /metrics", "", "dojo_http_requests_total")
}

func TestHealthCountsFindingsByTypeAndFolder(t *testing.T) {
	t.Parallel()
	s := newSite(t, gittest.Files{"README.md": "[a](a.md)\n", "docs/b.md": "[b](x.md)\n", "docs/api/c.md": "[c](y.md) [d](z.md)\n"}).serve()
	type health struct {
		ByType   []status.Tally `json:"by_type"`
		ByFolder []status.Tally `json:"by_folder"`
		History  []task.Period
	}
	for query, want := range map[string]string{
		"":                     "[{DOC_LINK_INTEGRITY 4 0 0}] [{docs 3 0 0} {. 1 0 0}] 30",
		"folder=docs/&days=1":  "[{DOC_LINK_INTEGRITY 3 0 0}] [{docs/api 2 0 0} {docs 1 0 0}] 24",
		"folder=.&days=7":      "[{DOC_LINK_INTEGRITY 1 0 0}] [{. 1 0 0}] 7",
		"folder=doc&type=none": "[] [] 30",
	} {
		h := parse[health](t, s.want(http.StatusOK, "GET /api/health?tier=defect&"+query, ""))
		if got := fmt.Sprint(h.ByType, h.ByFolder, len(h.History)); got != want || *h.History[len(h.History)-1].Defects != 4 {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
	s.want(http.StatusOK, "GET /health?folder=docs/api", "", "2 defects", "dead link y.md", "Acceptance rate")

	s.repo.Write(gittest.Files{"a.md": "# A\n"})
	s.want(http.StatusOK, "POST /api/check?tier=defect&limit=2", "", `"total":3`, `"next":"/api/findings?`)
	s.repo.Commit(nil, "docs")
	s.want(http.StatusOK, "GET /api/findings?tier=defect", "", `"findings":[]`)
}

func TestWorkSaysWhatTheThrottleHolds(t *testing.T) {
	t.Parallel()
	s := newSite(t, gittest.Files{
		"docs/a.md": "[a](x.md)\n", "docs/b.md": "[b](y.md)\n", ".dojo/config.toml": "[work]\nmax_per_module_hour = 1\nmax_unreviewed = 0\n",
	}).serve()
	s.work()
	s.want(http.StatusOK, "GET /work", "", "1 finding held", "max_per_module_hour is 1", "max_unreviewed is 0")
	s.want(http.StatusOK, "GET /api/throttle", "", `"findings":1`)

	metrics := s.want(http.StatusOK, "GET /metrics", "", "\ndojo_tasks{status=\"pending\"} 1\n", "\ndojo_defects 2\n", "\ndojo_held_findings 1\n",
		"\ndojo_http_requests_total{code=\"200\"} 2\n")
	line := regexp.MustCompile(`^(# HELP \w+ .+|# TYPE \w+ (gauge|counter)|\w+(\{\w+="\w+"\})? [\d.]+)\n$`)
	for text := range strings.Lines(metrics) {
		if !line.MatchString(text) {
			t.Errorf("Prometheus cannot read %q", text)
		}
	}
}

func TestAProjectShowsItsTracksArtifactsAndDecisions(t *testing.T) {
	t.Parallel()
	s := newSite(t, gittest.Files{"engine.txt": "built\n"}, "DOJO_TRUST=1").serve()
	s.run("init", "tides")
	s.run("tool", "dojo_update_state", `{"phase": "decomposing", "addTrack": {"id": "a", "name": "Engine", "status": "completed", "acceptance": "test -e engine.txt"}, "addDecision": {"topic": "Work offline"}}`)
	s.run("tool", "dojo_update_state", `{"addTrack": {"id": "b", "name": "Charts", "dependencies": ["a"]}}`)
	s.run("tool", "dojo_save_artifact", `{"filename": "spec.md", "outputDir": "specs", "content": "# The *spec*"}`)
	s.want(http.StatusOK, "GET /projects", "", `aria-current="step"><span>decomposing`, `class="node completed"`, `class="node pending"`, `class="edge"`,
		"<h1>The <em>spec</em></h1>", "Work offline")
	s.want(http.StatusOK, "GET /api/projects/tides", "", `"dependencies":["a"]`, "Work offline", "spec.md")
	s.want(http.StatusOK, "GET /api/projects/tides/artifacts/specs/spec.md", "", "# The *spec*")
	s.want(http.StatusNotFound, "GET /api/projects/tides/artifacts/..%2f..%2fconfig.toml", "", "has no artifact")

	s.run("init", "broken")
	s.write("projects/broken/state.json", "{")
	s.want(http.StatusOK, "GET /projects", "", "is damaged", `href="/projects/tides"`)
}

func TestThePagesWorkOnPostgreSQL(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil, "DOJO_DATABASE_URL="+dbtest.Start(t, "fsync = off").URL)
	s.repo.Git("remote", "add", "origin", s.repo.Clone().Root)
	s.serve()
	change := s.verified("Add it", "echo Adding; echo 1 >1.txt")
	for path, text := range map[string]string{
		"/": "1.txt", "/work?status=completed&type=request": "Add it", "/tasks/" + change.ID: "Adding", "/health": "<b>1</b> in 30 days", "/metrics": `"completed"} 1`,
	} {
		s.want(http.StatusOK, "GET "+path, "", text)
	}
	s.decide(http.StatusOK, change, "accept", "", `"status":"accepted"`)
}

func TestArchivedProjectsAreListedOnlyIfAskedFor(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil).serve()
	s.run("init", "tides")
	s.run("archive", "tides")
	for query, total := range map[string]string{"": "0", "all=0": "0", "all=false": "0", "all": "1", "all=1": "1"} {
		s.want(http.StatusOK, "GET /api/projects?"+query, "", `"total":`+total)
	}
	s.want(http.StatusBadRequest, "GET /api/projects?all=no", "", "true or false")
	s.want(http.StatusOK, "GET /projects", "", `href="/projects?all=1">Show 1 archived project`)
}

func TestFindingsAreNotThoseOfACheckThatBeganAtAnEarlierCommit(t *testing.T) {
	t.Parallel()
	s := newSite(t, gittest.Files{"README.md": "[a](gone.md)\n", ".dojo/capabilities/slow/capability.toml": `[[check]]
id = "slow"
command = ["sh", "-c", "[ -e $OUT/began ] || { : >$OUT/began; until [ -e $OUT/go ]; do sleep 0.02; done; sleep 1; }"]
format = "exit"
on_problem = "SLOW"
scope = ["*"]
`}, "DOJO_TRUST=1").serve()
	s.want(http.StatusOK, "GET /health", "")
	for tick := time.Tick(20 * time.Millisecond); ; <-tick {
		if _, err := os.Stat(filepath.Join(s.out, "began")); err == nil {
			break
		} else if page := s.want(http.StatusOK, "GET /health", ""); !strings.Contains(page, `id="checking"`) {
			t.Fatalf("the capability did not run:\n%s", page)
		}
	}
	s.repo.Commit(gittest.Files{"gone.md": "# Back\n"})
	s.check(os.WriteFile(filepath.Join(s.out, "go"), nil, 0o644))
	s.want(http.StatusOK, "GET /api/findings?tier=defect", "", `"findings":[]`)
}

func TestFindingsSayThatACheckFailedToRun(t *testing.T) {
	t.Parallel()
	s := newSite(t, gittest.Files{".dojo/capabilities/broken/capability.toml": `[[check]]
id = "broken"
command = ["sh", "-c", "echo nonsense"]
format = "signal"
on_problem = "BROKEN"
`}, "DOJO_TRUST=1").serve()
	s.want(http.StatusOK, "GET /api/findings", "", `"skipped":[{"check":"broken/broken"`)
}
