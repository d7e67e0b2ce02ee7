package web

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/think"
	"github.com/dojo/dojo/internal/work/land"
	"github.com/dojo/dojo/internal/work/task"
)

// A decision is what a person sends with a verb, or with an accept.
type decision struct {
	// Commit is the one that they saw, and Also those of the dependencies that land with it.
	Commit string   `json:"commit"`
	Also   []string `json:"also"`
	// Branch is the one that they saw it would land on.
	Branch string `json:"branch"`
	Why    string `json:"why"`
	Note   string `json:"note"`
	// Comments are added to the reason for a rejection, or to the note that a change is sent back with.
	Comments []land.Comment `json:"comments"`
	// Waive holds the ids of the objections in spite of which a failed task is accepted.
	Waive []string `json:"waive"`
	// Exam has a change accepted together with the exam that it passed.
	Exam bool `json:"exam"`
}

// A decisionResult is the result of carrying out a decision.
type decisionResult struct {
	land.Result
	Warnings []string `json:"warnings"`
}

// A verb is something that a person can do to a task. It lands nothing, and so is carried out before it is answered.
type verb struct {
	name, done string
	// reviews says that it ends the review of a change.
	reviews bool
	do      func(ctx context.Context, review *land.Review, t task.Task, d decision, seen land.Seen) ([]task.Task, error)
}

func verbs() []verb {
	return []verb{
		{"reject", "Rejected", true, reject},
		{"send-back", "Sent back", true, sendBack},
		{"cancel", "Cancelled", false, cancelTask},
		{"retry", "Reopened", false, retry},
	}
}

func reject(ctx context.Context, review *land.Review, t task.Task, d decision, seen land.Seen) ([]task.Task, error) {
	why, err := withComments(ctx, review, t, d.Why, d.Comments)
	if err != nil {
		return nil, err
	}
	return review.Reject(ctx, why, []string{t.ID}, seen)
}

func sendBack(ctx context.Context, review *land.Review, t task.Task, d decision, seen land.Seen) ([]task.Task, error) {
	note, err := withComments(ctx, review, t, d.Note, d.Comments)
	if err != nil {
		return nil, err
	}
	t, err = review.Revise(ctx, t.ID, note, seen)
	return []task.Task{t}, err
}

func withComments(ctx context.Context, review *land.Review, t task.Task, text string, comments []land.Comment) (string, error) {
	text, err := review.WithComments(ctx, t, text, comments)
	return text, cmp.Or(err, think.CheckText("the text with its comments", text))
}

func cancelTask(ctx context.Context, review *land.Review, t task.Task, _ decision, _ land.Seen) ([]task.Task, error) {
	return review.Cancel(ctx, "", []string{t.ID})
}

func retry(ctx context.Context, review *land.Review, t task.Task, d decision, _ land.Seen) ([]task.Task, error) {
	return review.Retry(ctx, d.Note, []string{t.ID})
}

// decide does a verb to the task that the address names. withdrew says that an accept of it had been waiting.
func (s *Server) decide(c *call, v verb, d decision) (result decisionResult, withdrew bool, err error) {
	if err := cmp.Or(think.CheckText("the reason", d.Why), think.CheckText("the note", d.Note)); err != nil {
		return result, false, err
	}
	var seen land.Seen
	if d.Commit != "" {
		if seen, err = land.ParseSeen(d.Commit); err != nil {
			return result, false, err
		}
	}
	store, t, err := c.task()
	if err != nil {
		return result, false, err
	}
	review, err := c.review()
	if err != nil {
		return result, false, err
	}
	withdrew = c.accepts().of(t) != nil
	if result.Tasks, err = v.do(c.Context(), review, t, d, seen); err != nil {
		now, _ := store.Get(c.Context(), t.ID) // only for a better message
		if now.Status == task.Accepted && fault.HasCode(err, "status") {
			err = fmt.Errorf("too late, for it has landed as %s: %w", git.Short(now.Commit), err)
		}
		return result, false, err
	}
	s.changes.notify()
	result.Warnings = c.warnings.list()
	return result, withdrew, nil
}

func (s *Server) decideAPI(v verb) func(*call) (decisionResult, error) {
	return func(c *call) (decisionResult, error) {
		d, err := decode[decision](c)
		if err != nil {
			return decisionResult{}, err
		}
		result, withdrew, err := s.decide(c, v, d)
		if withdrew {
			result.Warnings = append(result.Warnings, "the accept that was waiting is withdrawn")
		}
		return result, err
	}
}

func (s *Server) decideForm(v verb) func(*call, url.Values) (string, error) {
	return func(c *call, values url.Values) (to string, err error) {
		d := decision{Commit: values.Get("commit"), Why: values.Get("why"), Note: values.Get("note")}
		if err := json.Unmarshal([]byte(cmp.Or(values.Get("comments"), "[]")), &d.Comments); err != nil {
			return "", fault.Input("usage", "cannot read the comments: %w", err)
		}
		// The change's place in the list is known only until it is decided.
		to = c.back()
		if v.reviews {
			if to, err = c.afterReviewing(); err != nil {
				return "", err
			}
		}
		result, withdrew, err := s.decide(c, v, d)
		if err != nil {
			return "", err
		}
		t, done := result.Tasks[0], v.done
		if withdrew {
			done = "Accept withdrawn, and " + strings.ToLower(done)
		}
		s.post(succeeded(t.ID, done+": "+first(t.Title), result.Warnings))
		return to, nil
	}
}
