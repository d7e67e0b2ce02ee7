package forge

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// gitea is the dialect of Gitea and of Forgejo, which began as a copy of it.
type gitea struct{}

const giteaAPI = "/api/v1"

var jobPath = lazy.New(`/actions/runs/\d+/jobs/\d+$`)

// Gitea checks a login's rights before it reads a request, so an empty request shows them and creates nothing.
// The comments on a pull request come under a token's scope for issues, which is apart from that for repositories.
func (gitea) checkAccess(ctx context.Context, f *Forge) error {
	_, err := send[struct{}](ctx, f.api, http.MethodPost, f.path("pulls"), struct{}{})
	if err != nil && !hasStatus(err, http.StatusUnprocessableEntity) {
		return err
	}
	// No issue has the number 0.
	err = f.Comment(ctx, 0, "")
	if hasStatus(err, http.StatusUnprocessableEntity) || hasStatus(err, http.StatusNotFound) {
		return nil
	}
	return err
}

func (gitea) events(ctx context.Context, f *Forge, issue int) (events []issueEvent, _ error) {
	timeline, err := list[struct {
		Type  string `json:"type"`
		User  User   `json:"user"`
		Label Label  `json:"label"`
		// Body is "1" if a label was added, and empty if it was taken off.
		Body    string    `json:"body"`
		Updated time.Time `json:"updated_at"`
	}](ctx, f.api, f.path("issues", decimal(issue), "timeline"), nil)
	for _, e := range timeline {
		event := issueEvent{login: e.User.Login, at: e.Updated, retitled: e.Type == "change_title"}
		if e.Type == "label" && e.Body == "1" {
			event.label = e.Label.Name
		}
		events = append(events, event)
	}
	return events, err
}

// Gitea's API has no record of edits. An update that no event accounts for is one.
func (gitea) lastEdit(_ context.Context, _ *Forge, issue Issue, events []issueEvent) (time.Time, error) {
	const slack = 2 * time.Second // an event and its update are stamped apart, in whole seconds
	if slices.ContainsFunc(events, func(e issueEvent) bool { return e.at.Add(slack).After(issue.Updated) }) {
		return time.Time{}, nil
	}
	return issue.Updated, nil
}

// Comments and remarks come all at once, whatever page is asked for.
func (gitea) comments(ctx context.Context, f *Forge, number int) ([]Comment, error) {
	return get[[]Comment](ctx, f.api, f.path("issues", decimal(number), "comments"), nil)
}

func (gitea) remarks(ctx context.Context, f *Forge, pull int, review int64) (remarks []Remark, _ error) {
	comments, err := get[[]struct {
		Remark
		NewLine int `json:"position"`
		OldLine int `json:"original_position"`
	}](ctx, f.api, f.path("pulls", decimal(pull), "reviews", decimal(review), "comments"), nil)
	for _, c := range comments {
		c.Line = cmp.Or(c.NewLine, c.OldLine)
		remarks = append(remarks, c.Remark)
	}
	return remarks, err
}

// Only an administrator may ask about another's access. Anyone may ask who can be given
// an issue: the writers, and the members of any team that can read the pull requests.
func (gitea) inferWriter(ctx context.Context, f *Forge, login string, review *Review) (bool, error) {
	assignees, err := get[[]User](ctx, f.api, f.path("assignees"), nil)
	if err != nil || !slices.Contains(assignees, User{login}) {
		return false, err
	}
	type team struct {
		Permission string            `json:"permission"`
		Units      map[string]string `json:"units_map"`
	}
	teams, err := get[[]team](ctx, f.api, f.path("teams"), nil)
	if hasStatus(err, http.StatusMethodNotAllowed) { // its owner is a person
		return true, nil
	}
	onlyReads := func(t team) bool {
		access := cmp.Or(t.Units["repo.code"], t.Permission)
		return access == "read" || access == "none"
	}
	allTeamsWrite := err == nil && !slices.ContainsFunc(teams, onlyReads)
	// Gitea calls a review official if its author has a say in merging.
	official := review != nil && review.Official
	if allTeamsWrite || official {
		return true, nil
	}
	return false, fault.Outside(CodeUnknownAccess,
		"cannot tell whether %s has write access to %s: that takes the token of one of its administrators", login, f.Repository)
}

func (gitea) failures(ctx context.Context, f *Forge, commit string) ([]Failure, error) {
	return f.failedStatuses(ctx, commit)
}

// The logs of Gitea Actions have an API from Gitea 1.25 on, which that version shows only to a repository's owner.
// Those of a public repository can also be had from the job's page.
func (gitea) log(ctx context.Context, f *Forge, commit string, failure Failure) (string, error) {
	job := jobPath.FindString(failure.URL)
	if job == "" {
		return "", nil
	}
	log, err := giteaJobLog(ctx, f, commit, failure)
	if !isRefusal(err) {
		return log, err
	}
	site := *f.api
	site.root = f.Page()
	log, pageErr := site.text(ctx, job+"/logs")
	isLoginPage := strings.HasPrefix(http.DetectContentType([]byte(log)), "text/html")
	if pageErr != nil || isLoginPage {
		return "", err
	}
	return log, nil
}

// giteaJobLog finds a job by the name of its status, which is "workflow / job (event)".
func giteaJobLog(ctx context.Context, f *Forge, commit string, failure Failure) (string, error) {
	type job struct {
		ID     int64  `json:"id"`
		Name   string `json:"name"`
		Commit string `json:"head_sha"`
	}
	runs, err := listUnder[job](ctx, f.api, f.path("actions", "runs"), url.Values{"head_sha": {commit}}, "workflow_runs")
	if err != nil {
		return "", err
	}
	for _, run := range runs {
		path := f.path("actions", "runs", decimal(run.ID), "jobs")
		jobs, err := listUnder[job](ctx, f.api, path, url.Values{"status": {"failure"}}, "jobs")
		if err != nil {
			return "", err
		}
		for _, j := range jobs {
			if j.Commit == commit && strings.Contains(failure.Name, " / "+j.Name+" (") {
				return f.api.text(ctx, f.path("actions", "jobs", decimal(j.ID), "logs"))
			}
		}
	}
	return "", nil
}
