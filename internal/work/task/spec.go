package task

import (
	"fmt"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/referee"
)

// A Spec is what a task must achieve and what its agent is told.
type Spec struct {
	Findings         []check.Finding `json:"findings"`
	Scope            referee.Scope   `json:"scope"`
	Acceptance       string          `json:"acceptance"`
	AllowTestChanges bool            `json:"allow_test_changes"`
	Instructions     string          `json:"instructions"`
	DocsToRead       []string        `json:"docs_to_read"`
	// Call is stored only if it says more than the findings' type does. See [Spec.Reporter].
	Call *check.Call `json:"call"`
	// NeedsTrust means that the person did not write the acceptance command.
	NeedsTrust bool `json:"needs_trust"`
}

// Reporter returns the call that reported the findings, if there are any.
func (s Spec) Reporter() (call check.Call, ok bool) {
	switch {
	case s.Call != nil:
		return *s.Call, true
	case len(s.Findings) > 0:
		return check.Call{Check: s.Findings[0].Type}, true
	}
	return check.Call{}, false
}

// SetReporter records the call that reported the findings.
func (s *Spec) SetReporter(call check.Call) {
	s.Call = nil
	if call.HasOccasion() {
		s.Call = &call
	}
}

// Trust returns what has to be trusted before the task can run, in the form that it is shown and recorded in.
func (s Spec) Trust() []string {
	if !s.NeedsTrust || s.Acceptance == "" {
		return nil
	}
	return []string{fmt.Sprintf("acceptance: %q", s.Acceptance)}
}

// IsQuestion reports whether the task is a decision for a person, on which an agent may only advise.
func (s Spec) IsQuestion() bool { return len(s.Findings) > 0 && s.Findings[0].Tier == check.Question }

// Options returns what the referee needs to know to judge work on the task.
func (s Spec) Options() referee.Options {
	opts := referee.Options{Findings: s.Findings, Scopes: []referee.Scope{s.Scope}, AllowTestChanges: s.AllowTestChanges}
	if call, ok := s.Reporter(); ok {
		opts.Calls = []check.Call{call}
	}
	if s.IsQuestion() {
		opts.Findings = nil // drafting options leaves the question open
	}
	if s.Acceptance != "" {
		opts.Acceptance = []string{s.Acceptance}
	}
	return opts
}
