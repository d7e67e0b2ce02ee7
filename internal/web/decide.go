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
	// Why, Note and Comments make one text. It is the reason for a rejection or cancellation, and otherwise a note for the agent.
	Why      string         `json:"why"`
	Note     string         `json:"note"`
	Comments []land.Comment `json:"comments"`
	// Waive holds the ids of the objections in spite of which a failed task is accepted.
	Waive []string `json:"waive"`
	// Exam has a change accepted together with the exam that it passed.
	Exam bool `json:"exam"`
	// NoVerify has a change accepted without the person's git hooks.
	NoVerify bool `json:"no_verify"`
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
	do      func(ctx context.Context, review *land.Review, id, text string, seen land.Seen) ([]task.Task, error)
}

func verbs() []verb {
	return []verb{
		{"reject", "Rejected", true, reject},
		{"send-back", "Sent back", true, sendBack},
		{"cancel", "Cancelled", false, cancelTask},
		{"retry", "Reopened", false, retry},
	}
}

func reject(ctx context.Context, review *land.Review, id, why string, seen land.Seen) ([]task.Task, error) {
	return review.Reject(ctx, why, []string{id}, seen)
}

func sendBack(ctx context.Context, review *land.Review, id, note string, seen land.Seen) ([]task.Task, error) {
	t, err := review.Revise(ctx, id, note, seen)
	return []task.Task{t}, err
}

func cancelTask(ctx context.Context, review *land.Review, id, why string, _ land.Seen) ([]task.Task, error) {
	return review.Cancel(ctx, why, []string{id})
}

func retry(ctx context.Context, review *land.Review, id, note string, _ land.Seen) ([]task.Task, error) {
	return review.Retry(ctx, note, []string{id})
}

// text returns all that the person wrote: the reason, the note and the comments on the task's lines.
func (d decision) text(ctx context.Context, review *land.Review, t task.Task) (string, error) {
	text, err := review.WithComments(ctx, t, strings.TrimSpace(d.Why+"\n\n"+d.Note), d.Comments)
	return text, cmp.Or(err, think.CheckText("the text with its comments", text))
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
	text, err := d.text(c.Context(), review, t)
	if err != nil {
		return result, false, err
	}
	withdrew = c.accepts().of(t) != nil
	if result.Tasks, err = v.do(c.Context(), review, t.ID, text, seen); err != nil {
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
