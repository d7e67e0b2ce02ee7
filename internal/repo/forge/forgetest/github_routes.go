package forgetest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dojo/dojo/internal/repo/forge"
)

// A call is a request for something in a repository. it is the issue or the pull request that its path names, if any.
type call struct {
	w    http.ResponseWriter
	r    *http.Request
	repo *githubRepository
	it   *item
}

func (g *GitHub) routes() http.Handler {
	mux := http.NewServeMux()
	for pattern, serve := range map[string]func(call){
		"GET ":                                      call.repository,
		"GET /collaborators/{user}/permission":      call.permission,
		"GET /issues":                               call.issues,
		"GET /issues/{number}":                      func(c call) { answer(c.w, c.r, c.it.Issue) },
		"GET /issues/{number}/events":               func(c call) { answer(c.w, c.r, page(c.w, c.r, c.it.events)) },
		"GET /issues/{number}/comments":             func(c call) { answer(c.w, c.r, page(c.w, c.r, c.it.comments)) },
		"POST /issues/{number}/comments":            call.comment,
		"GET /pulls":                                call.pulls,
		"POST /pulls":                               call.openPull,
		"GET /pulls/{number}":                       func(c call) { answer(c.w, c.r, c.repo.pull(c.it)) },
		"PATCH /pulls/{number}":                     call.editPull,
		"GET /pulls/{number}/reviews":               func(c call) { answer(c.w, c.r, page(c.w, c.r, c.it.reviews)) },
		"GET /pulls/{number}/reviews/{id}/comments": func(c call) { answer(c.w, c.r, page(c.w, c.r, c.it.remarks[c.id()])) },
		"GET /commits/{commit}/status":              call.status,
		"GET /commits/{commit}/check-runs":          call.checkRuns,
		"GET /actions/jobs/{id}/logs":               call.redirectToLog,
		"GET /actions/jobs/{id}/logs/download":      call.log,
	} {
		mux.HandleFunc(strings.Replace(pattern, " ", " /api/v3/repos/{owner}/{name}", 1), func(w http.ResponseWriter, r *http.Request) {
			c := call{w: w, r: r, repo: g.repos[r.PathValue("name")]}
			number, _ := strconv.Atoi(r.PathValue("number")) // most paths have none
			if c.repo == nil || number > len(c.repo.items) {
				refuse(w, http.StatusNotFound, "Not Found")
				return
			}
			if number > 0 {
				c.it = c.repo.items[number-1]
			}
			serve(c)
		})
	}
	mux.HandleFunc("POST /api/graphql", func(w http.ResponseWriter, r *http.Request) {
		query, _ := io.ReadAll(r.Body) // a broken request gets a no
		if _, rest, edited := strings.Cut(string(query), editedNode); edited {
			at, _, _ := strings.Cut(rest, `"`)
			if at == "" {
				// GraphQL refuses with a status of success.
				write(w, http.StatusOK, json.RawMessage(`{"data":{"node":null},"errors":[{"type":"FORBIDDEN"}]}`))
				return
			}
			write(w, http.StatusOK, json.RawMessage(fmt.Sprintf(`{"data":{"node":{"lastEditedAt":%q}}}`, at)))
			return
		}
		canPush := strings.Contains(string(query), "PRR_"+Maintainer)
		write(w, http.StatusOK, json.RawMessage(fmt.Sprintf(`{"data":{"node":{"authorCanPushToRepository":%t}}}`, canPush)))
	})
	return mux
}

func (c call) id() int64 {
	id, _ := strconv.ParseInt(c.r.PathValue("id"), 10, 64) // one that is no number matches nothing
	return id
}

// fields returns the request's body, or refuses it.
func (c call) fields() (fields map[string]string, ok bool) {
	if err := json.NewDecoder(c.r.Body).Decode(&fields); err != nil {
		refuse(c.w, http.StatusBadRequest, "Problems parsing JSON")
		return nil, false
	}
	if utf8.RuneCountInString(fields["body"]) > forge.MaxBody {
		refuse(c.w, http.StatusUnprocessableEntity, "Validation Failed", "body is too long (maximum is 65536 characters)")
		return nil, false
	}
	return fields, true
}

func (c call) repository() {
	owner := c.r.PathValue("owner")
	answer(c.w, c.r, json.RawMessage(fmt.Sprintf(`{"full_name":"%s/%s","fork":%t,"archived":false}`, owner, c.repo.name, owner == Bot)))
}

func (c call) permission() {
	if c.repo.closed {
		refuse(c.w, http.StatusForbidden, "Must have push access to view collaborator permission.")
		return
	}
	permissions := map[string]string{Maintainer: "admin", Bot: "write", Stranger: "read"}
	answer(c.w, c.r, map[string]string{"permission": permissions[c.r.PathValue("user")]})
}

// issues lists the newest first, and pull requests among them.
func (c call) issues() {
	var issues []forge.Issue
	for _, it := range slices.Backward(c.repo.items) {
		if it.State == "open" && slices.Contains(it.Labels, forge.Label{Name: c.r.URL.Query().Get("labels")}) {
			issues = append(issues, it.Issue)
		}
	}
	answer(c.w, c.r, page(c.w, c.r, issues))
}

func (c call) comment() {
	if fields, ok := c.fields(); ok {
		write(c.w, http.StatusCreated, c.it.comment(Bot, fields["body"]))
	}
}

func (c call) openFrom(head string) (pulls []forge.Pull) {
	for _, it := range c.repo.items {
		if it.State == "open" && it.owner+":"+it.branch == head {
			pulls = append(pulls, c.repo.pull(it))
		}
	}
	return pulls
}

func (c call) pulls() { answer(c.w, c.r, page(c.w, c.r, c.openFrom(c.r.URL.Query().Get("head")))) }

func (c call) openPull() {
	fields, ok := c.fields()
	if !ok {
		return
	}
	owner, branch, named := strings.Cut(fields["head"], ":")
	if !named {
		owner, branch = Maintainer, owner
	}
	switch {
	case c.repo.git(owner, "rev-parse", "--verify", branch) == "":
		refuse(c.w, http.StatusUnprocessableEntity, "Validation Failed", "head is invalid")
	case len(c.openFrom(owner+":"+branch)) > 0:
		refuse(c.w, http.StatusUnprocessableEntity, "Validation Failed", "A pull request already exists for "+owner+":"+branch+".")
	default:
		write(c.w, http.StatusCreated, c.repo.pull(c.repo.addPull(owner, branch, fields["title"], fields["body"])))
	}
}

func (c call) editPull() {
	if fields, ok := c.fields(); ok {
		c.it.Body = fields["body"]
		write(c.w, http.StatusOK, c.repo.pull(c.it))
	}
}

func (c call) checkRuns() {
	var runs []json.RawMessage
	for i, j := range c.repo.jobs {
		if j.commit == c.r.PathValue("commit") {
			const run = `{"id":%d,"name":%q,"status":"completed","conclusion":"failure","html_url":null,` +
				`"output":{"title":null,"summary":null,"text":null},"app":{"slug":"github-actions"}}`
			runs = append(runs, json.RawMessage(fmt.Sprintf(run, i+1, j.name)))
		}
	}
	answer(c.w, c.r, struct {
		Total int               `json:"total_count"`
		Runs  []json.RawMessage `json:"check_runs"`
	}{len(runs), page(c.w, c.r, runs)})
}

func (c call) status() { answer(c.w, c.r, json.RawMessage(`{"state":"pending","statuses":[]}`)) }

func (c call) redirectToLog() { http.Redirect(c.w, c.r, c.r.URL.Path+"/download", http.StatusFound) }

func (c call) log() {
	const ending = "\n##[error]Process completed with exit code 1.\nPost job cleanup."
	c.w.Header().Set("Content-Type", "text/plain")
	for line := range strings.SplitSeq(c.repo.jobs[c.id()-1].log+ending, "\n") {
		fmt.Fprintln(c.w, "2026-01-01T00:00:00.0000000Z", line)
	}
}
