package web

import (
	"context"
	"sync"
	"time"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/check"
)

// A check is good for this many times as long as it took, so an open page keeps little of a core busy.
const restPerCheck = 100

// A survey keeps the latest check of the working tree. One can take minutes, and no page waits for it.
type survey struct {
	mu     sync.Mutex
	latest *checked
	// running, unless nil, is closed when the check in progress ends.
	running chan struct{}
}

// checked is the result of a check. If only a capability was at fault, there are both findings and an error.
type checked struct {
	check.Report
	At  time.Time
	Err error

	head  string
	until time.Time
}

// findings returns the latest check, or nil before the first. If that is out of
// date, or anew is set, it starts another. The channel is nil unless one is running.
func (s *Server) findings(c *call, anew bool) (*checked, <-chan struct{}, error) {
	repo, err := c.app.Repository(c.Context())
	if err != nil {
		return nil, nil, err
	}
	head, err := repo.Git.Resolve(c.Context(), "HEAD")
	if err != nil {
		return nil, nil, err
	}
	v := &s.survey
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.running == nil && (anew || v.latest == nil || v.latest.head != head || s.now().After(v.latest.until)) {
		v.running = make(chan struct{})
		s.background(func(ctx context.Context) { s.check(ctx, head) })
	}
	return v.latest, v.running, nil
}

// awaitFindings returns a check that is up to date or, if anew is set, that began after the request did.
func (s *Server) awaitFindings(c *call, anew bool) (*checked, error) {
	for asked := s.now(); ; {
		latest, running, err := s.findings(c, anew)
		if running == nil {
			return latest, err
		}
		select {
		case <-running:
		case <-c.Context().Done():
			return nil, context.Cause(c.Context())
		}
		s.survey.mu.Lock()
		latest = s.survey.latest
		s.survey.mu.Unlock()
		// One that began earlier may be of another HEAD, which the next round finds out.
		if !latest.At.Before(asked) {
			return latest, nil
		}
	}
}

func (s *Server) check(ctx context.Context, head string) {
	result, a := &checked{At: s.now(), head: head}, s.open(s.warn)
	var err error
	result.Report, err = checkWorkingTree(ctx, a)
	s.close(ctx, a)
	// The page that hears of this result must not find it out of date already.
	result.Err, result.until = err, s.now().Add(max(5*time.Second, restPerCheck*s.now().Sub(result.At)))

	s.survey.mu.Lock()
	close(s.survey.running)
	s.survey.latest, s.survey.running = result, nil
	s.survey.mu.Unlock()
	s.pulse.beat()
}

func checkWorkingTree(ctx context.Context, a *app.App) (check.Report, error) {
	repo, err := a.Repository(ctx)
	if err != nil {
		return check.Report{}, err
	}
	checker, err := repo.Checker(ctx)
	if err != nil {
		return check.Report{}, err
	}
	scan, err := checker.Check(ctx, check.Request{Fixes: true})
	return scan.Report, err
}
