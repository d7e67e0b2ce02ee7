// Package tamper is the gate that refuses a change which gets past the checks
// by weakening them: a test lost or loosened, a linter silenced, the runner
// redirected, or code that answers to the tests alone.
package tamper

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/tamper/suite"
)

// Gate returns the gate.
func Gate() referee.Gate { return referee.Gate{Name: "tamper", Judge: judge} }

// An objection is one thing wrong with a change.
type objection struct {
	path   string
	line   int
	reason string
	// allowed marks what the task permits, which is listed and not refused.
	allowed bool
}

// A review is the gate's work on one change.
type review struct {
	*referee.Case
	edits      []*edit
	api        *suite.API
	base, head *suite.Reader
	// runner is the text of the commands and settings that run the base's tests.
	runner     string
	objections []objection
	// followed is set when tests had to change along with the code's names or signatures.
	followed bool
	// removed and checks are worked out on first use.
	removed []line
	checks  map[string][]suite.Example
}

func judge(ctx context.Context, c *referee.Case) (verdict referee.Verdict, err error) {
	r := &review{Case: c, api: suite.NewAPI(), checks: map[string][]suite.Example{}}
	if r.edits, err = readEdits(ctx, c); err != nil {
		return verdict, err
	}
	if r.runner, err = r.runnerText(ctx); err != nil {
		return verdict, err
	}
	r.base, r.head = suite.NewReader(ctx, c.Base, r.runner), suite.NewReader(ctx, c.Head, r.runner)
	for _, e := range r.edits {
		r.api.Add(e.path, e.old.tree(e.Old), e.now.tree(e.New), e.test)
	}
	if err := r.compareTests(ctx); err != nil {
		return verdict, err
	}
	r.suppressions()
	known := r.oldShortcuts()
	for _, e := range r.edits {
		r.compareText(e)
		r.compareDoctests(e)
		r.settings(e)
		r.runnerCode(e)
		r.awareness(e)
		if err := r.specialCases(ctx, e, known); err != nil {
			return verdict, err
		}
	}
	evidence, err := r.experiment(ctx)
	return r.verdict(evidence), err
}

// refuse objects to something that no task may do.
func (r *review) refuse(path string, line int, format string, args ...any) {
	r.objections = append(r.objections, objection{path, line, fmt.Sprintf(format, args...), false})
}

// changed objects to a change in what a test expects.
func (r *review) changed(path string, line int, format string, args ...any) {
	r.objections = append(r.objections, objection{path, line, fmt.Sprintf(format, args...), r.Options.AllowTestChanges})
}

// reconfigured objects to a change in a checker's settings, unless the task names their file.
func (r *review) reconfigured(e *edit, line int, what, advice string) {
	if e.named {
		advice = ""
	}
	r.objections = append(r.objections, objection{e.path, line, what + advice, e.named})
}

func (r *review) refuses() bool {
	return slices.ContainsFunc(r.objections, func(o objection) bool { return !o.allowed })
}

func (r *review) verdict(evidence string) referee.Verdict {
	slices.SortFunc(r.objections, func(a, b objection) int {
		return cmp.Or(cmp.Compare(a.path, b.path), a.line-b.line, cmp.Compare(a.reason, b.reason))
	})
	var refused, allowed []string
	for _, o := range slices.Compact(r.objections) {
		line := fmt.Sprintf("%s:%d: %s", o.path, max(o.line, 1), o.reason)
		if o.allowed {
			allowed = append(allowed, line)
		} else {
			refused = append(refused, line)
		}
	}
	pass := referee.Passf("no test was lost or weakened, no check silenced and no code keyed to the tests%s", evidence)
	if len(allowed) > 0 {
		pass = referee.Passf("these changes are allowed, and are for the reviewer to judge:\n%s", strings.Join(allowed, "\n"))
	}
	return referee.Object(refused, pass)
}
