package pull

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/repo/forge"
	"github.com/dojo/dojo/internal/repo/forge/forgetest"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/work/task"
)

// newRevision returns the delivery of a revision of pull request 1, on the stand-in for GitHub.
func newRevision(t *testing.T) (*Delivery, *forgetest.GitHub) {
	t.Parallel()
	site, repo, home := forgetest.StartGitHub(t), gittest.New(t), t.TempDir()
	remote := site.Create(t, "shop", false)
	remote.OpenPull("fix", "The first words.")
	repo.Git("remote", "add", "origin", remote.URL())
	env := site.Login(t, home).Env
	env = append(env, "HOME="+home, "PATH="+os.Getenv(forgetest.ProgramsVariable)+":"+os.Getenv("PATH"))
	service := &Service{finder: forge.NewFinder(repo.WithEnv(env...), nil, t.TempDir(), time.Now)}
	proposal := task.Proposal{Open: true, Number: 1, Remote: "origin", PushRemote: "origin", Branch: "fix", Target: "main"}
	return &Delivery{service: service, task: task.Task{Status: task.Completed, Proposal: new(proposal)}, proposal: proposal}, site
}

func TestCommentsThatCannotBeReadStopARevisionBeforeItsPush(t *testing.T) {
	d, site := newRevision(t)
	site.Refuse(forgetest.Refusal{Status: http.StatusForbidden, Message: "Resource not accessible", PathEnd: "/comments"})
	if _, err := d.inspectForge(t.Context()); err == nil || !strings.Contains(err.Error(), "Resource not accessible") {
		t.Errorf("got %v", err)
	}
}

func TestAListedPullRequestIsNotAskedForAgainUntilItsTextIsNeeded(t *testing.T) {
	d, site := newRevision(t)
	if _, err := d.inspectForge(t.Context()); err != nil {
		t.Fatal(err)
	}
	made := site.Requests("shop")
	if slices.ContainsFunc(made, func(r forgetest.Request) bool { return strings.HasSuffix(r.Path, "/pulls/1") }) {
		t.Errorf("the requests were %v", made)
	}

	const edited = "What a person wrote while the gates ran."
	if err := d.forge.Redescribe(t.Context(), 1, edited); err != nil {
		t.Fatal(err)
	}
	if _, err := d.refresh(t.Context()); err != nil || d.pull.Body != edited {
		t.Errorf("the text to update is %q: %v", d.pull.Body, err)
	}
}
