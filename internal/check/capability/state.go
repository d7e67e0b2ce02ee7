package capability

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/google/renameio/v2"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/fault"
)

// After maxFailures within failureWindow, a check's circuit breaker opens: the check is not run for openFor.
const (
	maxFailures   = 3
	failureWindow = 24 * time.Hour
	openFor       = time.Hour
)

const ledgerVersion = 1

// A ledger is what a clone remembers of its checks. Losing it only closes the breakers.
type ledger struct {
	Version int               `json:"version"`
	Checks  map[string]record `json:"checks"`
	// Python holds each Python capability's list of checks, so that it is imported once.
	Python map[string]listing `json:"python"`
}

type record struct {
	// Digest is the capability's. A record of another version of it is void.
	Digest   string      `json:"digest"`
	Last     State       `json:"last"`
	Failures []time.Time `json:"failures"`
}

// A Health sums up one run of a check.
type Health string

// The ways that a run can go. Faulty means that it gave no result.
const (
	Healthy  Health = "healthy"
	Degraded Health = "degraded"
	Critical Health = "critical"
	Faulty   Health = "fault"
)

// A State is a check's latest result and its breaker.
type State struct {
	// Result is "" before the first run.
	Result   Health    `json:"result"`
	Findings int       `json:"findings"`
	Detail   string    `json:"detail"`
	At       time.Time `json:"at,omitzero"`

	Failures  int       `json:"failures"`
	Open      bool      `json:"breaker_open"`
	OpenUntil time.Time `json:"open_until,omitzero"`
}

func (s *Set) ledgerFile() string { return s.workspaces.Path("capabilities.json") }

func (s *Set) readLedger() ledger {
	var l ledger
	content, err := os.ReadFile(s.ledgerFile())
	if err != nil || json.Unmarshal(content, &l) != nil || l.Checks == nil || l.Python == nil {
		l.Checks, l.Python = map[string]record{}, map[string]listing{}
	}
	return l
}

func (s *Set) updateLedger(ctx context.Context, change func(*ledger)) error {
	lock, err := s.workspaces.Lock(ctx, "capabilities", "the record of the capabilities to be written")
	if err != nil {
		return err
	}
	defer lock.Close()
	l := s.readLedger()
	if l.Version > ledgerVersion {
		return fault.Input("version", "%s was written by a newer dojo: install that one, or delete the file", s.ledgerFile())
	}
	l.Version = ledgerVersion
	change(&l)
	content, err := json.Marshal(l)
	return errors.Join(err, renameio.WriteFile(s.ledgerFile(), content, 0o600))
}

func (l ledger) record(c Check, now time.Time) record {
	r := l.Checks[c.Name]
	if digest := c.owner.digest(); r.Digest != digest {
		return record{Digest: digest}
	}
	r.Failures = slices.DeleteFunc(r.Failures, func(at time.Time) bool { return now.Sub(at) > failureWindow })
	return r
}

// State returns what is known of a check.
func (s *Set) State(c Check) State {
	r := s.readLedger().record(c, s.now())
	state := r.Last
	state.Failures = len(r.Failures)
	closes := state.At.Add(openFor)
	if state.Failures >= maxFailures && state.Result == Faulty && s.now().Before(closes) {
		state.Open, state.OpenUntil = true, closes
	}
	return state
}

// Record remembers the results of some calls on a tree, and counts each fault towards its check's breaker.
func (s *Set) Record(ctx context.Context, t *tree.Tree, calls []check.Call, recall bool) error {
	results := map[string]result{}
	for _, c := range s.checks {
		at := slices.IndexFunc(calls, func(call check.Call) bool { return call.Check == c.Name })
		if at < 0 {
			continue
		}
		got, err := s.result(ctx, t, query{check: c, call: calls[at], recall: recall})
		if err != nil {
			return err
		}
		if !got.breakerOpen {
			results[c.Name] = got
		}
	}
	if len(results) == 0 {
		return nil
	}

	return s.updateLedger(ctx, func(l *ledger) {
		for _, c := range s.checks {
			if got, ran := results[c.Name]; ran {
				l.add(c, got, s.now())
			}
		}
	})
}

func (l ledger) add(c Check, got result, now time.Time) {
	r := l.record(c, now)
	r.Last = State{Result: got.health(), Findings: len(got.findings), Detail: got.fault, At: now.UTC()}
	if r.Last.Result == Faulty {
		r.Failures = append(r.Failures, r.Last.At)
	}
	l.Checks[c.Name] = r
}

func (r result) health() Health {
	switch {
	case r.fault != "":
		return Faulty
	case slices.ContainsFunc(r.findings, func(f check.Finding) bool { return f.Signal == check.Critical }):
		return Critical
	case len(r.findings) > 0:
		return Degraded
	}
	return Healthy
}

// Reset closes the breakers of the named checks or capabilities or, with no name, of all.
// It also forgets every cached result.
func (s *Set) Reset(ctx context.Context, names ...string) error {
	for _, name := range names {
		if !slices.ContainsFunc(s.checks, func(c Check) bool { return c.answersTo(name) }) {
			return fault.Input("id", "there is no trusted check or capability %q: `dojo capabilities` lists them", name)
		}
	}
	if err := os.RemoveAll(s.cacheDir()); err != nil {
		return err
	}
	return s.updateLedger(ctx, func(l *ledger) {
		for _, c := range s.checks {
			if len(names) == 0 || slices.ContainsFunc(names, c.answersTo) {
				r := l.Checks[c.Name]
				r.Failures = nil
				l.Checks[c.Name] = r
			}
		}
	})
}

func (c Check) answersTo(name string) bool {
	return name == c.Name || name == c.owner.Name || c.Name == c.owner.Name+"/"+name
}
