package web

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/work/land"
)

// A jobQueue lets jobs through one at a time, in the order that they came.
type jobQueue struct {
	mu sync.Mutex
	// last is closed once the latest job is done.
	last chan struct{}
}

// enter returns a channel that is closed when it is the caller's turn, and one that the caller closes after it.
func (q *jobQueue) enter() (turn <-chan struct{}, done chan struct{}) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.last == nil {
		q.last = make(chan struct{})
		close(q.last)
	}
	turn = q.last
	q.last = make(chan struct{})
	return turn, q.last
}

// used reports whether any job has entered.
func (q *jobQueue) used() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.last != nil
}

// landInTurn lands a stored accept in the background, after those before it.
// The channel stays empty if the server stops first.
func (s *Server) landInTurn(stored land.Accept) <-chan land.Report {
	turn, done := s.landings.enter()
	answer := make(chan land.Report, 1)
	s.background(func(ctx context.Context) {
		defer close(done)
		defer s.changes.notify()
		<-turn
		if ctx.Err() != nil {
			return
		}
		report, err := app.WithFreshRepository(ctx, s.app, func(repo *app.Repository) (land.Report, error) {
			review, err := repo.Review(ctx)
			if err != nil {
				return land.Report{}, err
			}
			return review.Backlog().CarryOut(ctx, stored.ID, s.land), nil
		})
		switch {
		case report.Outcome == nil && ctx.Err() != nil:
			return
		case report.Outcome == nil && err != nil:
			report.Err = err
			s.post(notice{Tone: bad, Text: "Not landed until the server starts again: " + acceptTitle(stored), More: err.Error()})
		case report.Outcome != nil && report.Outcome.Landed > 0 && len(report.Outcome.Details) == 0:
			// Any other outcome stays in the backlog until it is dismissed, and the pages show it from there.
			stored.Outcome = report.Outcome
			s.post(outcomeNotice(stored))
		}
		answer <- report
	})
	return answer
}

// land implements [land.Landing], under the settings and the trust of the moment.
func (s *Server) land(ctx context.Context, opts land.Options) (land.Result, []string, error) {
	var warned warnings
	a := s.open(warned.add)
	defer s.close(ctx, a)
	repo, err := a.Repository(ctx)
	if err != nil {
		return land.Result{}, nil, err
	}
	lander, err := repo.Lander(ctx)
	if err != nil {
		return land.Result{}, nil, err
	}
	result, err := lander.Accept(ctx, opts)
	return result, warned.list(), err
}

// resumeLandings goes on with the accepts that an earlier server left.
func (s *Server) resumeLandings(ctx context.Context) {
	for _, stored := range s.unlanded(ctx) {
		s.landInTurn(stored)
	}
}

// warnOfUnlanded says what a server that stops is leaving for the next.
func (s *Server) warnOfUnlanded(ctx context.Context) {
	if !s.landings.used() {
		return
	}
	for _, stored := range s.unlanded(ctx) {
		if len(stored.Changes) > 0 {
			s.app.Warn("an accept is kept, and lands when `dojo serve` next starts: " + acceptTitle(stored))
		}
	}
}

func (s *Server) unlanded(ctx context.Context) []land.Accept {
	waiting, err := app.WithFreshRepository(ctx, s.app, func(repo *app.Repository) ([]land.Accept, error) {
		review, err := repo.Review(ctx)
		if err != nil {
			return nil, err
		}
		waiting, _, err := review.Backlog().List(ctx)
		return waiting, err
	})
	if err != nil && !app.NotARepository(err) {
		s.warn(err.Error())
	}
	return waiting
}

// acceptTitle names the change that an accept lands, or counts them.
func acceptTitle(a land.Accept) string {
	if len(a.Changes) == 1 {
		return first(a.Changes[0].Title)
	}
	return display.GroupedCount(len(a.Changes), "change")
}

// outcomeNotice says what came of an accept.
func outcomeNotice(a land.Accept) notice {
	o := a.Outcome
	n := notice{ID: a.ID, Tone: caution, Text: "Landed on " + display.Spell(a.Branch), More: strings.Join(o.Details, "\n")}
	if o.Proposed {
		n.Text = "Pushed to its pull request"
	}
	switch {
	case o.Failed && o.Landed == 0:
		n.Tone, n.Text = bad, "Not accepted"
	case o.Failed:
		n.Tone, n.Text = bad, "Only some landed"
	case o.Empty == o.Landed:
		n.Text = "Accepted, but no commit was added"
	case n.More == "":
		n.Tone = good
	}
	n.Text += ": " + acceptTitle(a)
	if len(a.Changes) == 1 {
		n.Task = a.Changes[0].Task
	}
	return n
}

// progress sums up the accepts that wait in one notice, however many they are. It is nil if none does.
func (all accepts) progress() *notice {
	if len(all.waiting) == 0 {
		return nil
	}
	n := &notice{Tone: busy, Text: "Landing: " + acceptTitle(all.waiting[0])}
	if behind := len(all.waiting) - 1; behind > 0 {
		n.Text = fmt.Sprintf("Landing 1 of %d: %s", behind+1, acceptTitle(all.waiting[0]))
	}
	return n
}
