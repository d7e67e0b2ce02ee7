package web

import (
	"net/url"

	"github.com/dojo/dojo/internal/work/task"
)

// A pullRequest is a task's, as dojo last saw it.
type pullRequest struct {
	// URL is "" if the forge gave no address that a browser can open.
	URL string `json:"url"`
	// State is "open", "being revised", "merged", "not merged" or, for one that dojo never followed, "opened".
	State string `json:"state"`
	// Branch asks to be merged into Target.
	Branch string `json:"branch"`
	Target string `json:"target"`
}

// pullRequestOf returns nil for a task that has none.
func pullRequestOf(t task.Task) *pullRequest {
	if t.PullRequest == "" && !t.HasOpenProposal() {
		return nil
	}
	pr := &pullRequest{State: "opened"}
	if address, err := url.Parse(t.PullRequest); err == nil && (address.Scheme == "https" || address.Scheme == "http") {
		pr.URL = t.PullRequest
	}
	p := t.Proposal
	if p == nil {
		return pr
	}
	pr.Branch, pr.Target = p.Branch, p.Target
	switch {
	case p.Merge != "":
		pr.State = "merged"
	case !p.Open:
		pr.State = "not merged"
	case t.Status.Open() && t.Status != task.Proposed:
		pr.State = "being revised"
	default:
		pr.State = "open"
	}
	return pr
}
