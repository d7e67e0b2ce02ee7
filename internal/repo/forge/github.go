package forge

import (
	"context"
	_ "embed"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/sys/fault"
)

// github is the dialect of github.com and of GitHub Enterprise.
type github struct{}

// githubAPI returns the root of a site's REST API.
func githubAPI(site string) string {
	if isGitHubCloud(hostOf(site)) {
		return strings.Replace(site, "://", "://api.", 1)
	}
	return site + "/api/v3"
}

func isGitHubCloud(host string) bool {
	return host == "github.com" || host == "github.localhost" || strings.HasSuffix(host, ".ghe.com")
}

// gh makes no request without a login, and GitHub does not say what a token may write.
func (github) checkAccess(context.Context, *Forge) error { return nil }

func (github) events(ctx context.Context, f *Forge, issue int) (events []issueEvent, _ error) {
	listed, err := list[struct {
		Event   string    `json:"event"`
		Actor   User      `json:"actor"`
		Label   Label     `json:"label"`
		Created time.Time `json:"created_at"`
	}](ctx, f.api, f.path("issues", decimal(issue), "events"), nil)
	for _, e := range listed {
		event := issueEvent{login: e.Actor.Login, at: e.Created, retitled: e.Event == "renamed"}
		if e.Event == "labeled" {
			event.label = e.Label.Name
		}
		events = append(events, event)
	}
	return events, err
}

//go:embed edited.graphql
var editedQuery string

func (github) lastEdit(ctx context.Context, f *Forge, issue Issue, _ []issueEvent) (time.Time, error) {
	node, err := queryNode[struct {
		Edited time.Time `json:"lastEditedAt"`
	}](ctx, f, editedQuery, issue.Node)
	if err != nil {
		return time.Time{}, err
	}
	if node == nil {
		return time.Time{}, fault.Outside("forge", "%s does not say when issue %d was last edited", f.Host, issue.Number)
	}
	return node.Edited, nil
}

func (github) comments(ctx context.Context, f *Forge, number int) ([]Comment, error) {
	return list[Comment](ctx, f.api, f.path("issues", decimal(number), "comments"), nil)
}

func (github) remarks(ctx context.Context, f *Forge, pull int, review int64) ([]Remark, error) {
	return list[Remark](ctx, f.api, f.path("pulls", decimal(pull), "reviews", decimal(review), "comments"), nil)
}

//go:embed reviewer.graphql
var reviewerQuery string

// Only a writer may ask about another's access. Anyone may ask about a reviewer's, which serves a contributor with a fork.
func (github) inferWriter(ctx context.Context, f *Forge, login string, review *Review) (bool, error) {
	if review == nil {
		return false, fault.Outside(CodeUnknownAccess,
			"cannot tell whether %s has write access to %s, as your own login has none", login, f.Repository)
	}
	node, err := queryNode[struct {
		CanPush bool `json:"authorCanPushToRepository"`
	}](ctx, f, reviewerQuery, review.Node)
	if err != nil {
		return false, err
	}
	if node == nil {
		return false, fault.Outside(CodeUnknownAccess, "%s does not say whether %s has write access", f.Host, login)
	}
	return node.CanPush, nil
}

// queryNode makes a GraphQL query about the object with an id. The answer is nil if the login cannot see it.
func queryNode[Node any](ctx context.Context, f *Forge, query, id string) (*Node, error) {
	type variables struct {
		ID string `json:"id"`
	}
	request := struct {
		Query     string    `json:"query"`
		Variables variables `json:"variables"`
	}{query, variables{id}}
	graphql := *f.api
	graphql.root = strings.TrimSuffix(graphql.root, "/v3")
	answer, err := send[struct {
		Data struct {
			Node *Node `json:"node"`
		} `json:"data"`
	}](ctx, &graphql, http.MethodPost, "/graphql", request)
	return answer.Data.Node, err
}

type checkRun struct {
	ID         int64  `json:"id"`
	Name       string `json:"name"`
	URL        string `json:"html_url"`
	Conclusion string `json:"conclusion"`
	Output     struct {
		Title   string `json:"title"`
		Summary string `json:"summary"`
		Text    string `json:"text"`
	} `json:"output"`
	App struct {
		Slug string `json:"slug"`
	} `json:"app"`
}

func (github) failures(ctx context.Context, f *Forge, commit string) ([]Failure, error) {
	failures, err := f.failedStatuses(ctx, commit)
	if err != nil {
		return nil, err
	}
	path := f.path("commits", commit, "check-runs")
	runs, err := listUnder[checkRun](ctx, f.api, path, url.Values{"filter": {"latest"}}, "check_runs")
	for _, run := range runs {
		if run.Conclusion != "failure" && run.Conclusion != "timed_out" {
			continue
		}
		summary := strings.TrimSpace(run.Output.Title + "\n" + run.Output.Summary + "\n" + run.Output.Text)
		failure := Failure{Name: run.Name, URL: run.URL, Summary: summary}
		if run.App.Slug == "github-actions" {
			failure.job = run.ID
		}
		failures = append(failures, failure)
	}
	return failures, err
}

func (github) log(ctx context.Context, f *Forge, _ string, failure Failure) (string, error) {
	if failure.job == 0 {
		return "", nil
	}
	return f.api.text(ctx, f.path("actions", "jobs", decimal(failure.job), "logs"))
}
