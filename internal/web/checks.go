package web

import (
	"context"
	"sync"
	"time"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/check"
)

// A check's result is reused for cacheFactor times as long as the check took, so an open page uses little CPU.
const cacheFactor = 100

// A checkCache keeps the latest check of the working tree. A check can take minutes, so no page waits for it.
type checkCache struct {
	mu     sync.Mutex
	latest *checked
	// running, unless nil, is closed when the check in progress ends.
	running chan struct{}
}

// A checked is the result of a check. If only a capability failed, it has both findings and an error.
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
	cache := &s.checks
	cache.mu.Lock()
	defer cache.mu.Unlock()
	latest := cache.latest
	outdated := latest == nil || latest.head != head || s.now().After(latest.until)
	if cache.running == nil && (anew || outdated) {
		cache.running = make(chan struct{})
		s.background(func(ctx context.Context) { s.check(ctx, head) })
	}
	return latest, cache.running, nil
}

// awaitFindings returns a check that is up to date or, if anew is set, that began after the request did.
func (s *Server) awaitFindings(c *call, anew bool) (*checked, error) {
	asked := s.now()
	for {
		latest, running, err := s.findings(c, anew)
		if running == nil {
			return latest, err
		}
		select {
		case <-running:
		case <-c.Context().Done():
			return nil, context.Cause(c.Context())
		}
		s.checks.mu.Lock()
		latest = s.checks.latest
		s.checks.mu.Unlock()
		// A check that began before the request may be of another HEAD, so it takes another round.
		if !latest.At.Before(asked) {
			return latest, nil
		}
	}
}

func (s *Server) check(ctx context.Context, head string) {
	result := &checked{At: s.now(), head: head}
	a := s.open(s.warn)
	result.Report, result.Err = checkWorkingTree(ctx, a)
	s.close(ctx, a)
	// The result lasts at least five seconds, so that the page that reloads for it does not start another check.
	result.until = s.now().Add(max(5*time.Second, cacheFactor*s.now().Sub(result.At)))

	s.checks.mu.Lock()
	close(s.checks.running)
	s.checks.latest = result
	s.checks.running = nil
	s.checks.mu.Unlock()
	s.changes.notify()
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
