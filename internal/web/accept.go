package web

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/land"
	"github.com/dojo/dojo/internal/work/task"
)

// acceptWait is how long a form's request waits for its accept to land, before it moves on anyway.
const acceptWait = 700 * time.Millisecond

// accepts are the stored accepts: those that wait for their turn to land, and those whose outcome is yet to be read.
type accepts struct{ waiting, ended []land.Accept }

// accepts returns the backlog as it is now. One that cannot be read is a warning, since the rest of a page is still true.
func (c *call) accepts() (all accepts) {
	review, err := c.review()
	if err != nil {
		return all
	}
	all.waiting, all.ended, err = review.Backlog().List(c.Context())
	if err != nil && c.Context().Err() == nil {
		c.app.Warn(err.Error())
	}
	all.waiting = slices.DeleteFunc(all.waiting, func(a land.Accept) bool { return len(a.Changes) == 0 })
	return all
}

// of returns the accept that is to land a task, for its own sake or as a dependency, or nil.
func (all accepts) of(t task.Task) *land.Accept {
	for i, a := range all.waiting {
		asDependency := t.Status == task.Completed && !a.Unread && slices.Contains(a.Commits, t.Commit)
		if a.Has(t.ID) || asDependency {
			return &all.waiting[i]
		}
	}
	return nil
}

// accept stores an accept, and has it landed in its turn even if the person leaves. The channel gives what came of it.
func (s *Server) accept(c *call, ids []string, terms land.Terms) (land.Accept, <-chan land.Report, error) {
	review, err := c.review()
	if err != nil {
		return land.Accept{}, nil, err
	}
	stored, err := review.Backlog().Add(c.Context(), ids, terms)
	if err != nil {
		return land.Accept{}, nil, err
	}
	s.notices.forget(ids...)
	s.changes.notify()
	return stored, s.landInTurn(stored), nil
}

func (d decision) terms() land.Terms {
	commits := append(strings.Fields(d.Commit), d.Also...)
	return land.Terms{Commits: commits, Branch: d.Branch, Waive: d.Waive, Exam: d.Exam, NoVerify: d.NoVerify}
}

// provenAmong returns the ids of the proven changes whose commits are among those that the person saw.
func (c *call) provenAmong(commits []string) (ids []string, err error) {
	if _, err := land.ParseSeen(commits...); err != nil {
		return nil, err
	}
	list, err := c.reviewList()
	if err != nil {
		return nil, err
	}
	for _, change := range list.proven() {
		isItsCommit := func(commit string) bool { return strings.HasPrefix(change.Commit, strings.ToLower(commit)) }
		if slices.ContainsFunc(commits, isItsCommit) {
			ids = append(ids, change.ID)
		}
	}
	if len(ids) == 0 {
		return nil, fault.Refused("stale", "none of those commits is that of a proven change that still waits")
	}
	return ids, nil
}

func (s *Server) acceptAPI(c *call) (decisionResult, error) {
	d, err := decode[decision](c)
	if err != nil {
		return decisionResult{}, err
	}
	_, t, err := c.task()
	if err != nil {
		return decisionResult{}, err
	}
	result, err := s.acceptAndWait(c, []string{t.ID}, d.terms())
	if d.Why != "" || d.Note != "" || len(d.Comments) > 0 {
		result.Warnings = append(result.Warnings, "an accept keeps no reason, note or comments")
	}
	return result, err
}

func (s *Server) acceptProvenAPI(c *call) (decisionResult, error) {
	seen, err := decode[struct {
		Commits  []string `json:"commits"`
		Branch   string   `json:"branch"`
		NoVerify bool     `json:"no_verify"`
	}](c)
	if err != nil {
		return decisionResult{}, err
	}
	ids, err := c.provenAmong(seen.Commits)
	if err != nil {
		return decisionResult{}, err
	}
	return s.acceptAndWait(c, ids, land.Terms{Commits: seen.Commits, Branch: seen.Branch, NoVerify: seen.NoVerify, Unread: true})
}

func (s *Server) acceptAndWait(c *call, ids []string, terms land.Terms) (decisionResult, error) {
	stored, landed, err := s.accept(c, ids, terms)
	if err != nil {
		return decisionResult{}, err
	}
	var report land.Report
	select {
	case report = <-landed:
	case <-c.Context().Done():
		return decisionResult{}, fault.Outside("stopped", "the accept is stored, and lands in its turn or when `dojo serve` next starts")
	}
	// The caller gets the outcome, so no page needs a notice of it.
	if review, err := c.review(); err == nil {
		_ = review.Backlog().Dismiss(c.Context(), stored.ID) // if this fails, a page shows the notice anyway
	}
	if report.Err != nil && len(report.Tasks) > 0 {
		return decisionResult{}, partialError{report.Err, report.Result}
	}
	return decisionResult{report.Result, append([]string{}, report.Warnings...)}, report.Err
}

func (s *Server) acceptForm(c *call, values url.Values) (string, error) {
	_, t, err := c.task()
	if err != nil {
		return "", err
	}
	d := decision{Commit: values.Get("commit"), Also: values["also"], Branch: values.Get("branch"), Exam: values.Has("exam")}
	next, err := c.afterReviewing(d.Also...)
	if err != nil {
		return "", err
	}
	if t.Status.Delivered() {
		s.post(succeeded(t.ID, "Already "+string(t.Status)+": "+first(t.Title), nil))
		return next, nil
	}
	_, landed, err := s.accept(c, []string{t.ID}, d.terms())
	switch {
	case fault.HasCode(err, land.CodeQueued):
		return next, nil
	case err != nil:
		// The page is loaded again, since what it shows is out of date.
		s.post(notice{Tone: bad, Task: t.ID, Text: "Not accepted: " + first(t.Title), More: err.Error()})
		return "/review/" + t.ID, nil
	}
	if earlyFailure(landed) != nil {
		return "/review/" + t.ID, nil
	}
	return next, nil
}

func (s *Server) acceptProvenForm(c *call, values url.Values) (string, error) {
	ids, err := c.provenAmong(values["commit"])
	if err != nil {
		return "", err
	}
	_, landed, err := s.accept(c, ids, land.Terms{Commits: values["commit"], Branch: values.Get("branch"), Unread: true})
	if err == nil {
		_ = earlyFailure(landed) // a notice tells of a failure
	}
	return "/review", err
}

// earlyFailure returns the error of an accept that fails within [acceptWait].
func earlyFailure(landed <-chan land.Report) error {
	select {
	case report := <-landed:
		return report.Err
	case <-time.After(acceptWait):
		return nil
	}
}
