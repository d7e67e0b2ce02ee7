package forgetest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/repo/forge"
)

type githubRepository struct {
	site   *GitHub
	tb     testing.TB
	name   string
	closed bool

	// items are the issues and the pull requests, which share their numbers.
	items []*item
	// jobs are the failed ones, whose ids count from 1.
	jobs []job
}

type item struct {
	forge.Issue
	events   []event
	comments []forge.Comment

	// These are a pull request's.
	owner, branch, merge string
	reviews              []forge.Review
	remarks              map[int64][]forge.Remark
}

type event struct {
	Event   string      `json:"event"`
	Actor   forge.User  `json:"actor"`
	Label   forge.Label `json:"label"`
	Created time.Time   `json:"created_at"`
}

type job struct{ commit, name, log string }

// Create implements [Site].
func (g *GitHub) Create(tb testing.TB, name string, closed bool) Repository {
	tb.Helper()
	r := &githubRepository{site: g, tb: tb, name: name, closed: closed}
	must(tb, os.MkdirAll(r.dir(Maintainer), 0o755))
	r.git(Maintainer, "init", "--bare", "--initial-branch=main")
	defer r.lock()()
	g.repos[name] = r
	return r
}

// LabelAs is [Repository.Label] for any user, as an issue's template does it.
func (g *GitHub) LabelAs(repository Repository, user string, issue int, label string) {
	r := repository.(*githubRepository)
	defer r.lock()()
	it := r.items[issue-1]
	it.Labels = append(it.Labels, forge.Label{Name: label})
	it.events = append(it.events, event{"labeled", forge.User{Login: user}, forge.Label{Name: label}, time.Now()})
}

func (r *githubRepository) lock() (unlock func()) {
	r.site.mu.Lock()
	return r.site.mu.Unlock
}

func (r *githubRepository) dir(owner string) string {
	return filepath.Join(r.site.dir, owner, r.name+".git")
}

// git returns what a command prints, or "" if it fails.
func (r *githubRepository) git(owner string, args ...string) string {
	identity := []string{"-c", "user.name=GitHub", "-c", "user.email=noreply@example.com"}
	cmd := exec.CommandContext(r.tb.Context(), "git", append(identity, args...)...)
	cmd.Dir, cmd.Env = r.dir(owner), []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}

func (r *githubRepository) URL() string { return r.site.URL + "/" + Maintainer + "/" + r.name + ".git" }

func (r *githubRepository) Fork() string {
	r.git(Maintainer, "clone", "--bare", ".", r.dir(Bot))
	return r.site.URL + "/" + Bot + "/" + r.name + ".git"
}

func (r *githubRepository) add(user, kind, title, body string) *item {
	number := len(r.items) + 1
	it := &item{remarks: map[int64][]forge.Remark{}, Issue: forge.Issue{
		Number: number, URL: fmt.Sprintf("%s/%s/%s/%s/%d", r.site.URL, Maintainer, r.name, kind, number),
		State: "open", Title: title, Body: body, User: forge.User{Login: user},
	}}
	r.items = append(r.items, it)
	return it
}

func (r *githubRepository) addPull(owner, branch, title, body string) *item {
	it := r.add(Bot, "pull", title, body)
	it.Pull, it.owner, it.branch = &struct{}{}, owner, branch
	return it
}

func (r *githubRepository) OpenIssue(user, title, body string) int {
	defer r.lock()()
	return r.add(user, "issues", title, body).Number
}

func (r *githubRepository) Label(issue int, label string) {
	r.site.LabelAs(r, Maintainer, issue, label)
}

func (r *githubRepository) Edit(issue int, field, text string) {
	defer r.lock()()
	it := r.items[issue-1]
	it.Updated = time.Now()
	if field == "body" {
		it.Body, it.Node = text, editedNode+it.Updated.Format(time.RFC3339Nano)
		if text == UntimedEdit {
			it.Node = editedNode
		}
		return
	}
	it.Title, it.events = text, append(it.events, event{Event: "renamed", Actor: forge.User{Login: Stranger}, Created: it.Updated})
}

// UntimedEdit is a text for an issue. GitHub then refuses to say when that issue was edited.
const UntimedEdit = "An edit whose time cannot be asked for."

// editedNode begins the id of an issue whose text was edited. The time of that follows.
const editedNode = "I_edited_"

func (r *githubRepository) Comment(user string, number int, body string) {
	defer r.lock()()
	r.items[number-1].comment(user, body)
}

func (it *item) comment(user, body string) forge.Comment {
	added := forge.Comment{ID: int64(1000*it.Number + len(it.comments)), User: forge.User{Login: user}, Body: body}
	it.comments = append(it.comments, added)
	return added
}

func (r *githubRepository) Comments(number int) (bodies []string) {
	defer r.lock()()
	for _, c := range r.items[number-1].comments {
		bodies = append(bodies, c.Body)
	}
	return bodies
}

func (r *githubRepository) OpenPull(branch, body string) {
	defer r.lock()()
	r.addPull(Maintainer, branch, "By hand", body)
}

// merged returns the tree that merging a pull request would give, or "" if it conflicts.
func (r *githubRepository) merged(it *item) string {
	r.git(Maintainer, "fetch", r.dir(it.owner), fmt.Sprintf("+%s:refs/pull/%d/head", it.branch, it.Number))
	return r.git(Maintainer, "merge-tree", "--write-tree", "main", fmt.Sprintf("refs/pull/%d/head", it.Number))
}

func (r *githubRepository) pull(it *item) forge.Pull {
	p := forge.Pull{Number: it.Number, URL: it.URL, State: it.State, Body: it.Body, Merged: it.merge != "", MergeCommit: it.merge}
	p.Head.Branch, p.Head.Repo.Name = it.branch, it.owner+"/"+r.name
	p.Head.Commit = r.git(it.owner, "rev-parse", "--verify", it.branch)
	p.Base.Branch, p.Base.Repo.Name = "main", Maintainer+"/"+r.name
	if it.State == "open" {
		p.Mergeable = new(r.merged(it) != "")
	}
	return p
}

func (r *githubRepository) Pulls() (pulls []forge.Pull) {
	defer r.lock()()
	for _, it := range r.items {
		if it.Pull != nil {
			pulls = append(pulls, r.pull(it))
		}
	}
	return pulls
}

func (r *githubRepository) Review(user string, pull int, body, path, remark string) {
	defer r.lock()()
	it := r.items[pull-1]
	id := int64(1000*pull + len(it.reviews))
	review := forge.Review{ID: id, Node: "PRR_" + user, User: forge.User{Login: user}, Body: body, State: "CHANGES_REQUESTED"}
	it.reviews = append(it.reviews, review)
	it.remarks[id] = []forge.Remark{{Path: path, Line: 1, Hunk: "@@ -1 +1 @@", Body: remark}}
}

func (r *githubRepository) FailCheck(commit, name, log string) {
	defer r.lock()()
	r.jobs = append(r.jobs, job{commit, name, log})
}

func (r *githubRepository) Squash(pull int) {
	defer r.lock()()
	it := r.items[pull-1]
	if it.merge = r.git(Maintainer, "commit-tree", r.merged(it), "-p", "main", "-m", "Squashed"); it.merge == "" {
		r.tb.Fatalf("pull request %d cannot be merged", pull)
	}
	r.git(Maintainer, "update-ref", "refs/heads/main", it.merge)
	it.State = "closed"
}

func (r *githubRepository) Close(pull int) {
	defer r.lock()()
	r.items[pull-1].State = "closed"
}
