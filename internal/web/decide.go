package web

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/think"
	"github.com/dojo/dojo/internal/work/land"
	"github.com/dojo/dojo/internal/work/task"
)

// decisionWait is how long a form's request waits for its decision to be carried out, before it redirects anyway.
const decisionWait = 700 * time.Millisecond

// A decision is what a person sends with a verb.
type decision struct {
	// Commit is the one that they saw, and Also those of the dependencies that land with it.
	Commit string   `json:"commit"`
	Also   []string `json:"also"`
	Why    string   `json:"why"`
	Note   string   `json:"note"`
}

// A verb is something that a person can do to a task.
type verb struct {
	name, doing, done string
	// reviews says that it ends the review of a change.
	reviews bool
	do      func(context.Context, *app.Repository, string, decision) (land.Result, error)
}

func verbs() []verb {
	return []verb{
		{"accept", "Landing", "Accepted", true, accept},
		{"reject", "Rejecting", "Rejected", true, reviewStep(reject).do},
		{"send-back", "Sending back", "Sent back", true, reviewStep(sendBack).do},
		{"cancel", "Cancelling", "Cancelled", false, reviewStep(cancelTask).do},
		{"retry", "Reopening", "Reopened", false, reviewStep(retry).do},
	}
}

func accept(ctx context.Context, repo *app.Repository, id string, d decision) (land.Result, error) {
	lander, err := repo.Lander(ctx)
	if err != nil {
		return land.Result{}, err
	}
	seen, err := land.ParseSeen(append(strings.Fields(d.Commit), d.Also...)...)
	if err != nil {
		return land.Result{}, err
	}
	result, err := lander.Accept(ctx, land.Options{IDs: []string{id}, Seen: seen})
	if err != nil && len(result.Tasks) > 0 {
		err = partialError{err, result}
	}
	return result, err
}

// A reviewStep is a verb that lands nothing, and so needs neither trust nor a commit.
type reviewStep func(ctx context.Context, review *land.Review, id string, d decision, seen land.Seen) ([]task.Task, error)

func (step reviewStep) do(ctx context.Context, repo *app.Repository, id string, d decision) (land.Result, error) {
	review, err := repo.Review(ctx)
	if err != nil {
		return land.Result{}, err
	}
	var seen land.Seen
	if d.Commit != "" {
		if seen, err = land.ParseSeen(d.Commit); err != nil {
			return land.Result{}, err
		}
	}
	tasks, err := step(ctx, review, id, d, seen)
	return land.Result{Tasks: tasks}, err
}

func reject(ctx context.Context, review *land.Review, id string, d decision, seen land.Seen) ([]task.Task, error) {
	return review.Reject(ctx, d.Why, []string{id}, seen)
}

func sendBack(ctx context.Context, review *land.Review, id string, d decision, seen land.Seen) ([]task.Task, error) {
	t, err := review.Revise(ctx, id, d.Note, seen)
	return []task.Task{t}, err
}

func cancelTask(ctx context.Context, review *land.Review, id string, _ decision, _ land.Seen) ([]task.Task, error) {
	return review.Cancel(ctx, []string{id})
}

func retry(ctx context.Context, review *land.Review, id string, d decision, _ land.Seen) ([]task.Task, error) {
	return review.Retry(ctx, d.Note, []string{id})
}

// A decisionQueue has decisions carried out one at a time, in the order that they came. They run
// in the background, since an accept may run the tests again and a page should not wait for that.
type decisionQueue struct {
	mu sync.Mutex
	// last is closed once the latest decision has been carried out.
	last chan struct{}
}

// enter returns a channel that is closed when it is the caller's turn, and one that the caller closes after it.
func (d *decisionQueue) enter() (turn <-chan struct{}, done chan struct{}) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.last == nil {
		d.last = make(chan struct{})
		close(d.last)
	}
	turn = d.last
	d.last = make(chan struct{})
	return turn, d.last
}

// A decisionResult is the result of carrying out a decision.
type decisionResult struct {
	land.Result
	Warnings []string `json:"warnings"`
	err      error
}

// decide queues a decision, and calls onDone once it has been carried out. That happens even if the person leaves the page.
func (s *Server) decide(v verb, id string, d decision, onDone func(decisionResult)) <-chan decisionResult {
	turn, done := s.decisions.enter()
	answer := make(chan decisionResult, 1)
	s.background(func(ctx context.Context) {
		defer close(done)
		<-turn
		var said warnings
		a := s.open(said.add)
		repo, err := a.Repository(ctx)
		result := decisionResult{err: cmp.Or(err, think.CheckText("the reason", d.Why), think.CheckText("the note", d.Note))}
		if result.err == nil {
			result.Result, result.err = v.do(ctx, repo, id, d)
		}
		s.close(ctx, a)
		result.Warnings = said.list()
		onDone(result)
		answer <- result
	})
	return answer
}

func (s *Server) decideAPI(v verb) func(*call) (decisionResult, error) {
	return func(c *call) (decisionResult, error) {
		d, err := decode[decision](c)
		if err != nil {
			return decisionResult{}, err
		}
		_, _, t, err := c.task()
		if err != nil {
			return decisionResult{}, err
		}
		select {
		case result := <-s.decide(v, t.ID, d, func(decisionResult) { s.changes.notify() }):
			return result, result.err
		case <-c.Context().Done():
			return decisionResult{}, context.Cause(c.Context())
		}
	}
}

func (s *Server) decideForm(v verb) func(*call, url.Values) (string, error) {
	return func(c *call, values url.Values) (string, error) {
		_, store, t, err := c.task()
		if err != nil {
			return "", err
		}
		// Ignore a second submission, such as a double key press, while the first is still queued.
		if !s.notices.busyTasks()[t.ID] {
			s.post(notice{Tone: busy, Task: t.ID, Text: v.doing + ": " + first(t.Title)})
			d := decision{values.Get("commit"), values["also"], values.Get("why"), values.Get("note")}
			select {
			case result := <-s.decide(v, t.ID, d, func(result decisionResult) { s.post(result.notice(v, t)) }):
				if result.err != nil && v.reviews {
					return "/review/" + t.ID, nil
				}
			case <-time.After(decisionWait):
			}
		}
		if !v.reviews {
			return c.back(), nil
		}
		next, err := s.nextToReview(c.Context(), store, t)
		return strings.TrimSuffix("/review/"+next.ID, "/"), err
	}
}

func (result decisionResult) notice(v verb, t task.Task) notice {
	n := notice{Tone: good, Task: t.ID, Text: v.done + ": " + first(t.Title), More: strings.Join(result.Warnings, "\n")}
	if result.err == nil {
		if n.More != "" {
			n.Tone = caution
		}
		return n
	}
	why := []string{result.err.Error()}
	if p, ok := errors.AsType[partialError](result.err); ok {
		for _, other := range p.result.Tasks {
			why = append(why, strings.TrimSuffix(other.ID+" is "+string(other.Status)+": "+other.Reason, ": "))
		}
	}
	n.Tone = bad
	n.Text = "Not " + strings.ToLower(v.done) + ": " + first(t.Title)
	n.More = strings.Join(append(why, result.Warnings...), "\n")
	return n
}
