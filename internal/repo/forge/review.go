package forge

import (
	"context"
	"slices"
)

// A Review is a verdict on a pull request, or only some remarks.
type Review struct {
	ID    int64  `json:"id"`
	User  User   `json:"user"`
	Body  string `json:"body"`
	State string `json:"state"`
	// Node is GitHub's. Dismissed and Official are Gitea's.
	Node      string `json:"node_id"`
	Dismissed bool   `json:"dismissed"`
	Official  bool   `json:"official"`
}

// RequestsChanges reports whether the review is a verdict against the change as it is.
func (r Review) RequestsChanges() bool {
	return r.State == "CHANGES_REQUESTED" || r.State == "REQUEST_CHANGES"
}

// A Remark is a review's comment on a line.
type Remark struct {
	Path string `json:"path"`
	// Line is 0 if the forge does not say. Hunk is the diff, up to that line.
	Line int    `json:"line"`
	Hunk string `json:"diff_hunk"`
	Body string `json:"body"`
}

// OpenReviews returns the reviews that may ask for something, oldest first. It leaves out
// drafts, approvals, those that were dismissed, and those whose author has approved since.
func (f *Forge) OpenReviews(ctx context.Context, pull int) (open []Review, _ error) {
	reviews, err := list[Review](ctx, f.api, f.path("pulls", decimal(pull), "reviews"), nil)
	for _, review := range reviews {
		switch {
		case review.Dismissed:
			// It no longer counts.
		case review.State == "APPROVED":
			open = slices.DeleteFunc(open, func(earlier Review) bool { return earlier.User == review.User })
		case review.RequestsChanges(), review.State == "COMMENTED", review.State == "COMMENT":
			open = append(open, review)
		}
	}
	return open, err
}

// Remarks returns a review's comments on lines.
func (f *Forge) Remarks(ctx context.Context, pull int, review Review) ([]Remark, error) {
	return f.dialect.remarks(ctx, f, pull, review.ID)
}

// A Failure is a check of a commit that has failed.
type Failure struct {
	Name, URL string
	// Summary is what the check itself reported.
	Summary string

	// job is the id of its job in GitHub Actions, or 0.
	job int64
}

// Failures returns the checks of a commit whose latest run has failed.
func (f *Forge) Failures(ctx context.Context, commit string) ([]Failure, error) {
	return f.dialect.failures(ctx, f, commit)
}

// Log returns the end of a failed check's log. It is "" for a check that ran outside the forge.
// mask sees the log before it is cut, since half a secret is not recognised.
func (f *Forge) Log(ctx context.Context, commit string, failure Failure, mask func(string) string) (string, error) {
	log, err := f.dialect.log(ctx, f, commit, failure)
	return endOfLog(mask(log)), err
}

// A status is what any program may report of a commit. GitHub calls its result state, and Gitea status.
type status struct {
	State       string `json:"state"`
	Status      string `json:"status"`
	Context     string `json:"context"`
	Description string `json:"description"`
	URL         string `json:"target_url"`
}

func (f *Forge) failedStatuses(ctx context.Context, commit string) (failures []Failure, _ error) {
	statuses, err := listUnder[status](ctx, f.api, f.path("commits", commit, "status"), nil, "statuses")
	for _, s := range statuses {
		if result := s.State + s.Status; result == "failure" || result == "error" {
			failures = append(failures, Failure{Name: s.Context, URL: s.URL, Summary: s.Description})
		}
	}
	return failures, err
}
