package forgetest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/repo/forge"
)

type giteaRepository struct {
	site *Gitea
	tb   testing.TB
	name string
	// closed means that Bot loses its access once it has a fork.
	closed bool
}

func (r *giteaRepository) path() string { return "/repos/" + Maintainer + "/" + r.name }

func (r *giteaRepository) do(user, request, format string, args ...any) []byte {
	r.tb.Helper()
	return r.site.Do(r.tb, user, strings.Replace(request, " ", " "+r.path(), 1), format, args...)
}

func (r *giteaRepository) URL() string { return r.site.URL + "/" + Maintainer + "/" + r.name + ".git" }

func (r *giteaRepository) Fork() string {
	r.do(Bot, "POST /forks", "{}")
	if r.closed {
		r.do(Maintainer, "DELETE /collaborators/bot", "")
	}
	return r.site.URL + "/" + Bot + "/" + r.name + ".git"
}

func (r *giteaRepository) OpenIssue(user, title, body string) int {
	return decode[forge.Issue](r.tb, r.do(user, "POST /issues", `{"title":%q,"body":%q}`, title, body)).Number
}

func (r *giteaRepository) Label(issue int, label string) {
	if !strings.Contains(string(r.do(Maintainer, "GET /labels", "")), `"`+label+`"`) {
		r.do(Maintainer, "POST /labels", `{"name":%q,"color":"#000000"}`, label)
	}
	r.do(Maintainer, fmt.Sprintf("POST /issues/%d/labels", issue), `{"labels":[%q]}`, label)
}

func (r *giteaRepository) Edit(issue int, field, text string) {
	if field == "body" {
		time.Sleep(2 * time.Second) // the time of the update is all that shows it
	}
	r.do(Stranger, fmt.Sprintf("PATCH /issues/%d", issue), `{%q:%q}`, field, text)
}

func (r *giteaRepository) Comment(user string, number int, body string) {
	r.do(user, fmt.Sprintf("POST /issues/%d/comments", number), `{"body":%q}`, body)
}

func (r *giteaRepository) Comments(number int) (bodies []string) {
	for _, c := range decode[[]forge.Comment](r.tb, r.do(Maintainer, fmt.Sprintf("GET /issues/%d/comments", number), "")) {
		bodies = append(bodies, c.Body)
	}
	return bodies
}

func (r *giteaRepository) OpenPull(branch, body string) {
	r.do(Bot, "POST /pulls", `{"head":%q,"base":"main","title":"By hand","body":%q}`, branch, body)
}

func (r *giteaRepository) Pulls() (pulls []forge.Pull) {
	for page := 1; ; page++ {
		more := decode[[]forge.Pull](r.tb, r.do(Maintainer, fmt.Sprint("GET /pulls?state=all&page=", page), ""))
		pulls = append(pulls, more...)
		if len(more) == 0 {
			slices.SortFunc(pulls, func(a, b forge.Pull) int { return a.Number - b.Number })
			return pulls
		}
	}
}

func (r *giteaRepository) Review(user string, pull int, body, path, remark string) {
	r.do(user, fmt.Sprintf("POST /pulls/%d/reviews", pull),
		`{"event":"REQUEST_CHANGES","body":%q,"comments":[{"path":%q,"new_position":1,"body":%q}]}`, body, path, remark)
}

// FailCheck acts as a runner of Gitea Actions. The commit needs a workflow whose one job has the name, and runs on "any".
func (r *giteaRepository) FailCheck(commit, _, log string) {
	var header []string
	call := func(method, format string, args ...any) []byte {
		path := "/api/actions/runner.v1.RunnerService/" + method
		status, answer := r.site.try(r.tb, "", http.MethodPost, path, fmt.Sprintf(format, args...), header...)
		if status != http.StatusOK {
			r.tb.Fatalf("%s: %d %s", method, status, answer)
		}
		return answer
	}
	invitation := decode[struct{ Token string }](r.tb, r.do(Maintainer, "POST /actions/runners/registration-token", ""))
	runner := decode[struct{ Runner struct{ UUID, Token string } }](r.tb,
		call("Register", `{"name":"test","token":%q,"version":"1","labels":["any"]}`, invitation.Token)).Runner
	header = []string{"x-runner-uuid", runner.UUID, "x-runner-token", runner.Token}

	await(r.tb, "the commit has a job", func() bool {
		job := decode[struct {
			Task struct {
				ID      string
				Context struct{ SHA string }
			}
		}](r.tb, call("FetchTask", "{}")).Task
		if job.Context.SHA != commit {
			return false
		}
		var rows []string
		for line := range strings.SplitSeq(log, "\n") {
			escaped := strings.ReplaceAll(line, "\x1b", `\u001b`)
			rows = append(rows, fmt.Sprintf(`{"time":"2026-01-01T00:00:00Z","content":"%s"}`, escaped))
		}
		call("UpdateLog", `{"taskId":%q,"index":0,"rows":[%s],"noMore":true}`, job.ID, strings.Join(rows, ","))
		call("UpdateTask", `{"state":{"id":%q,"result":"RESULT_FAILURE","stoppedAt":"2026-01-01T00:00:01Z"}}`, job.ID)
		return true
	})
}

func (r *giteaRepository) Squash(pull int) {
	// Gitea refuses until it has worked out that the branch can be merged.
	await(r.tb, "the pull request is merged", func() bool {
		status, _ := r.site.try(r.tb, Maintainer, http.MethodPost, fmt.Sprintf("/api/v1%s/pulls/%d/merge", r.path(), pull),
			`{"Do":"squash","MergeTitleField":"Squashed","MergeMessageField":"In one."}`)
		return status == http.StatusOK
	})
}

func (r *giteaRepository) Close(pull int) {
	r.do(Maintainer, fmt.Sprintf("PATCH /pulls/%d", pull), `{"state":"closed"}`)
}
