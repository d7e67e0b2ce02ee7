package forge

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/fault"
)

// MaxBody is the most characters that GitHub takes in a pull request's text or in a comment. The other forges take more.
const MaxBody = 65536

// A Pull is a pull request.
type Pull struct {
	Number int    `json:"number"`
	URL    string `json:"html_url"`
	State  string `json:"state"`
	Body   string `json:"body"`
	Head   Side   `json:"head"`
	Base   Side   `json:"base"`
	Merged bool   `json:"merged"`
	// MergeCommit means something only if it is merged.
	MergeCommit string `json:"merge_commit_sha"`
	// Mergeable is nil while GitHub works it out. On Gitea it is also false for a draft.
	Mergeable *bool `json:"mergeable"`
}

// A Side is one of the two branches of a pull request.
type Side struct {
	Branch string     `json:"ref"`
	Commit string     `json:"sha"`
	Repo   repository `json:"repo"`
}

type repository struct {
	Name     string `json:"full_name"`
	Archived bool   `json:"archived"`
	Fork     bool   `json:"fork"`
	// TakesPulls is nil on a forge that cannot turn pull requests off.
	TakesPulls *bool `json:"has_pull_requests"`
}

// A Head is the branch that a pull request offers.
type Head struct {
	// Repository is "owner/name": the forge's own, or a fork.
	Repository, Branch string
}

// label names the branch with its owner, as a request from a fork has to.
func (h Head) label() string {
	owner, _, _ := strings.Cut(h.Repository, "/")
	return owner + ":" + h.Branch
}

// CheckPulls returns an error if a pull request from a repository is known to be impossible.
// Either repository may have been renamed, so it updates f.Repository and returns the other's present name.
func (f *Forge) CheckPulls(ctx context.Context, from string) (string, error) {
	own, err := get[repository](ctx, f.api, f.path(), nil)
	switch {
	case err != nil:
		return "", err
	case own.Archived:
		return "", fault.Outside("forge", "%s is archived, and takes no pull requests", f.Page())
	case own.TakesPulls != nil && !*own.TakesPulls:
		return "", fault.Outside("forge", "%s has turned pull requests off", f.Page())
	}
	head := own
	if !strings.EqualFold(from, f.Repository) {
		if head, err = get[repository](ctx, f.api, f.Of(from).path(), nil); err != nil {
			return "", err
		}
	}
	if head.Name != own.Name && !head.Fork && !own.Fork {
		return "", fault.Input("remote",
			"you push to %s, which is no fork of %s, so no pull request can lead from one to the other", head.Name, own.Name)
	}
	f.Repository = own.Name
	return head.Name, f.dialect.checkAccess(ctx, f)
}

// FindPull returns the open pull request that offers a branch, or nil.
func (f *Forge) FindPull(ctx context.Context, head Head) (*Pull, error) {
	// Only GitHub heeds the head.
	pulls, err := list[Pull](ctx, f.api, f.path("pulls"), url.Values{"state": {"open"}, "head": {head.label()}})
	at := slices.IndexFunc(pulls, func(p Pull) bool {
		return p.Head.Branch == head.Branch && strings.EqualFold(p.Head.Repo.Name, head.Repository)
	})
	if at < 0 {
		return nil, err
	}
	return &pulls[at], nil
}

// OpenPull asks for a branch to be merged into base.
func (f *Forge) OpenPull(ctx context.Context, head Head, base, title, body string) (Pull, error) {
	request := map[string]string{"head": head.Branch, "base": base, "title": title, "body": body}
	if head.Repository != f.Repository {
		// GitHub needs the repository too if one organisation owns both.
		request["head"], request["head_repo"] = head.label(), head.Repository
	}
	return send[Pull](ctx, f.api, http.MethodPost, f.path("pulls"), request)
}

// Pull returns the pull request with a number.
func (f *Forge) Pull(ctx context.Context, number int) (Pull, error) {
	return get[Pull](ctx, f.api, f.path("pulls", decimal(number)), nil)
}

// Redescribe replaces a pull request's text.
func (f *Forge) Redescribe(ctx context.Context, number int, body string) error {
	_, err := send[struct{}](ctx, f.api, http.MethodPatch, f.path("pulls", decimal(number)), map[string]string{"body": body})
	return err
}
