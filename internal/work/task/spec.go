package task

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/referee"
)

// A Spec is what a task must achieve and what its agent is told.
type Spec struct {
	// Kind is empty for a change. Body is what a person wrote beyond the title.
	Kind             referee.Kind    `json:"kind"`
	Body             string          `json:"body"`
	Findings         []check.Finding `json:"findings"`
	Scope            referee.Scope   `json:"scope"`
	Acceptance       string          `json:"acceptance"`
	AllowTestChanges bool            `json:"allow_test_changes"`
	Instructions     string          `json:"instructions"`
	DocsToRead       []string        `json:"docs_to_read"`
	// Call is stored only if it says more than the findings' type does. See [Spec.Reporter].
	Call *check.Call `json:"call"`
	// Batch means that the findings are a linter's, and may be in many files.
	Batch bool `json:"batch,omitempty"`
	// NeedsTrust means that the person did not write the acceptance command.
	NeedsTrust bool `json:"needs_trust"`
	// Issue is the one that the title and the body come from, if any.
	Issue *Issue `json:"issue,omitempty"`
	// TouchedByPeople are the files that people have changed on its pull request. Their edits are part of the change.
	TouchedByPeople []string `json:"touched_by_people,omitempty"`
}

// An Issue is one on a forge. Anybody may have written its text.
type Issue struct {
	// Repository is "owner/name".
	Host       string `json:"host"`
	Repository string `json:"repository"`
	Number     int    `json:"number"`
	URL        string `json:"url"`
}

// Reference returns the name by which a commit or a pull request closes the issue.
func (i Issue) Reference() string { return fmt.Sprintf("%s#%d", i.Repository, i.Number) }

// Source returns the [Task.Source] of the issue's task.
func (i Issue) Source() string { return strings.ToLower("issue " + i.Host + "/" + i.Reference()) }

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
	opts := referee.Options{
		Kind: s.Kind, Findings: s.Findings, Scopes: []referee.Scope{s.Scope}, AllowTestChanges: s.AllowTestChanges,
	}
	if len(s.TouchedByPeople) > 0 {
		opts.Scopes = append(opts.Scopes, referee.Scope{Paths: s.TouchedByPeople})
	}
	if s.FromSuite() {
		s.aimAtTests(&opts)
	} else if call, ok := s.Reporter(); ok {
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

// FromSuite reports whether the findings came of running the tests.
func (s Spec) FromSuite() bool {
	return len(s.Findings) > 0 && (s.Findings[0].Test != "" || s.Findings[0].Commit != "")
}

// IsGap reports whether the task is for a test of a past fix.
func (s Spec) IsGap() bool { return s.FromSuite() && s.Findings[0].Test == "" }

// aimAtTests has the referee show such findings repaired by an experiment of its own, and not by running their rule again.
func (s Spec) aimAtTests(opts *referee.Options) {
	opts.Findings = nil
	for _, f := range s.Findings {
		switch {
		case s.IsGap():
			opts.Fix = f.Commit
		case s.Kind == referee.Flaky:
			opts.Flaky = append(opts.Flaky, f.Test)
		default:
			opts.Failing, opts.Culprit = append(opts.Failing, f.Test), cmp.Or(opts.Culprit, f.Commit)
		}
	}
}
