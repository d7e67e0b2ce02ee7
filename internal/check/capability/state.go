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
	"github.com/dojo/dojo/internal/sys/fault"
)

// So many failures within the window open a check's breaker, for so long.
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

// A State is a check's latest result and its breaker.
type State struct {
	// Result is healthy, degraded, critical or fault, and "" before the first run.
	Result   string    `json:"result"`
	Findings int       `json:"findings"`
	Detail   string    `json:"detail"`
	At       time.Time `json:"at,omitzero"`

	Failures  int       `json:"failures"`
	Open      bool      `json:"breaker_open"`
	OpenUntil time.Time `json:"open_until,omitzero"`
}

func (s *Set) ledgerFile() string { return s.Workspaces.Path("capabilities.json") }

func (s *Set) readLedger() ledger {
	var l ledger
	if content, err := os.ReadFile(s.ledgerFile()); err != nil || json.Unmarshal(content, &l) != nil || l.Checks == nil || l.Python == nil {
		l.Checks, l.Python = map[string]record{}, map[string]listing{}
	}
	return l
}

func (s *Set) updateLedger(ctx context.Context, change func(*ledger)) error {
	lock, err := s.Workspaces.Lock(ctx, "capabilities")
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
	r := s.readLedger().record(c, s.Now())
	state := r.Last
	if state.Failures = len(r.Failures); state.Failures >= maxFailures && state.Result == "fault" && s.Now().Before(state.At.Add(openFor)) {
		state.Open, state.OpenUntil = true, state.At.Add(openFor)
	}
	return state
}

// Record remembers the results of a scan, and counts its faults towards the
// breakers. It is not for a scan of an agent's work, which may have caused them.
func (scan Scan) Record(ctx context.Context) error {
	if len(scan.Calls) == 0 {
		return nil
	}
	s := scan.set
	return s.updateLedger(ctx, func(l *ledger) {
		for _, call := range scan.Calls {
			c, known := s.find(call.Check)
			o, err := s.outcome(ctx, scan.Tree, call)
			if err != nil || !known || o.tripped {
				continue
			}
			r := l.record(c, s.Now())
			r.Last = State{Result: "healthy", Findings: len(o.findings), Detail: o.fault, At: s.Now().UTC()}
			switch {
			case o.fault != "":
				r.Last.Result, r.Failures = "fault", append(r.Failures, r.Last.At)
			case slices.ContainsFunc(o.findings, func(f check.Finding) bool { return f.Signal == check.Critical }):
				r.Last.Result = string(check.Critical)
			case len(o.findings) > 0:
				r.Last.Result = string(check.Degraded)
			}
			l.Checks[c.Name] = r
		}
	})
}

// Reset closes the breakers of the named checks or capabilities or, with no name, of all.
func (s *Set) Reset(ctx context.Context, names ...string) error {
	for _, name := range names {
		if !slices.ContainsFunc(s.checks, func(c Check) bool { return c.answersTo(name) }) {
			return fault.Input("id", "there is no trusted check or capability %q: `dojo capabilities` lists them", name)
		}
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
