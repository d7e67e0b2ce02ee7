package forge

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/sys/fault"
)

// An Issue is a report or a request.
type Issue struct {
	Number int     `json:"number"`
	URL    string  `json:"html_url"`
	State  string  `json:"state"`
	Title  string  `json:"title"`
	Body   string  `json:"body"`
	User   User    `json:"user"`
	Labels []Label `json:"labels"`
	// Node is its id in GitHub's GraphQL API.
	Node    string    `json:"node_id"`
	Updated time.Time `json:"updated_at"`
	// Pull is set if it is really a pull request, which every forge lists among the issues.
	Pull *struct{} `json:"pull_request"`
}

// A Label sorts issues.
type Label struct {
	Name string `json:"name"`
}

// A Comment is part of the discussion of an issue or a pull request.
type Comment struct {
	ID      int64     `json:"id"`
	User    User      `json:"user"`
	Body    string    `json:"body"`
	Created time.Time `json:"created_at"`
}

// Issue returns the issue with a number.
func (f *Forge) Issue(ctx context.Context, number int) (Issue, error) {
	issue, err := get[Issue](ctx, f.api, f.path("issues", decimal(number)), nil)
	switch {
	case hasStatus(err, http.StatusNotFound), hasStatus(err, http.StatusGone):
		return issue, fault.Input("issue", "%s has no issue %d that your login can see", f.Page(), number)
	case err == nil && issue.Pull != nil:
		return issue, fault.Input("issue", "%s is a pull request, and not an issue", issue.URL)
	}
	return issue, err
}

// Labelled returns the open issues that have a label, oldest first.
func (f *Forge) Labelled(ctx context.Context, label string) ([]Issue, error) {
	issues, err := list[Issue](ctx, f.api, f.path("issues"), url.Values{"state": {"open"}, "labels": {label}})
	// Gitea passes over a label that does not exist, and so lists every issue.
	issues = slices.DeleteFunc(issues, func(issue Issue) bool {
		hasLabel := slices.ContainsFunc(issue.Labels, func(l Label) bool { return strings.EqualFold(l.Name, label) })
		return issue.Pull != nil || !hasLabel
	})
	slices.SortFunc(issues, func(a, b Issue) int { return a.Number - b.Number })
	return issues, err
}

// Comments returns the discussion of an issue or a pull request, oldest first.
func (f *Forge) Comments(ctx context.Context, number int) ([]Comment, error) {
	return f.dialect.comments(ctx, f, number)
}

// Comment adds to the discussion of an issue or a pull request.
func (f *Forge) Comment(ctx context.Context, number int, body string) error {
	path := f.path("issues", decimal(number), "comments")
	_, err := send[struct{}](ctx, f.api, http.MethodPost, path, map[string]string{"body": body})
	return err
}
