package capability

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/fault"
)

// A Set runs the trusted checks of one repository. It is safe for concurrent
// use once they are added. A nil Set has no checks.
type Set struct {
	Repo       *git.Repo
	Trees      *tree.Source
	Workspaces *workspace.Manager
	Recipe     workspace.Recipe
	Now        func() time.Time

	checks   []Check
	outcomes sync.Map
}

// Add takes in a capability that the user trusts. A Python one is imported to
// learn its checks. Those of a disabled type are left out.
func (s *Set) Add(ctx context.Context, c *Capability, disabled []string) (err error) {
	if c.Python {
		c.Checks, err = s.discover(ctx, c)
	}
	for _, check := range c.Checks {
		if !slices.ContainsFunc(disabled, func(name string) bool { return typeName(name) == check.Type }) {
			s.checks = append(s.checks, check)
		}
	}
	return err
}

// Checks lists the checks.
func (s *Set) Checks() []Check {
	if s == nil {
		return nil
	}
	return s.checks
}

func (s *Set) find(name string) (Check, bool) {
	if i := slices.IndexFunc(s.Checks(), func(c Check) bool { return c.Name == name }); i >= 0 {
		return s.checks[i], true
	}
	return Check{}, false
}

// Hearing returns a call to each check that listens to a trigger, which fires with these changed files.
func (s *Set) Hearing(fired Trigger, files []string) (calls []Call) {
	for _, c := range s.Checks() {
		if matched, ok := c.hears(fired, files); ok {
			calls = append(calls, Call{c.Name, fired.String(), matched})
		}
	}
	return calls
}

// ForScan returns the calls of `dojo check` and `dojo work`: to the checks of
// the given types whatever their triggers or, with none, to those that hear [AfterScan].
func (s *Set) ForScan(types []string) (calls []Call) {
	if len(types) == 0 {
		return s.Hearing(Trigger{Name: AfterScan}, nil)
	}
	for _, c := range s.Checks() {
		if slices.Contains(types, c.Type) {
			calls = append(calls, Call{Check: c.Name, Trigger: AfterScan})
		}
	}
	return calls
}

// A Scan is the result of built-in rules and of checks on one tree.
type Scan struct {
	check.Report
	Tree *tree.Tree
	// Builtin and Calls are what ran.
	Builtin []check.Rule
	Calls   []Call
	// Faults says, by check, why each that gave no result did not. They are in Skipped too.
	Faults map[string]string

	set *Set
}

// Scan runs built-in rules and calls checks. A check's fault stops nothing else.
func (s *Set) Scan(ctx context.Context, t *tree.Tree, builtin []check.Rule, calls []Call, opts check.Options) (scan Scan, err error) {
	scan = Scan{Tree: t, Builtin: builtin, Calls: calls, Faults: map[string]string{}, set: s}
	if scan.Report, err = check.Run(ctx, t, s.Rules(builtin, calls), opts); err != nil {
		return scan, err
	}
	// A check reports wherever it likes, and a rule may report a file that is missing.
	scan.Findings = slices.DeleteFunc(scan.Findings, func(f check.Finding) bool { return opts.Excludes(f.Path) })
	for _, call := range calls {
		o, err := s.outcome(ctx, t, call)
		if err != nil {
			return scan, err
		}
		if o.fault != "" {
			scan.Faults[call.Check] = o.fault
			scan.Skipped = append(scan.Skipped, check.Skipped{Check: call.Check, Reason: o.fault})
		}
	}
	return scan, nil
}

// Rules returns the built-in rules, then a rule for each call. Each is asked
// only about its own findings, though two may report the same type.
func (s *Set) Rules(builtin []check.Rule, calls []Call) []check.Rule {
	var rules []check.Rule
	for _, rule := range builtin {
		rules = append(rules, own(rule, ""))
	}
	for _, call := range calls {
		rules = append(rules, own(s.rule(call), call.Check))
	}
	return rules
}

// Source returns the rule that reported a finding of the scan, and its call unless it is built in.
func (scan Scan) Source(f check.Finding) (check.Rule, *Call) {
	if i := slices.IndexFunc(scan.Calls, func(c Call) bool { return c.Check == Owner(f) }); i >= 0 {
		return scan.set.rule(scan.Calls[i]), &scan.Calls[i]
	}
	return scan.Builtin[slices.IndexFunc(scan.Builtin, func(r check.Rule) bool { return r.Type == f.Type })], nil
}

// Asked reports whether the scan had an answer to the question that a call once
// put or, if that is nil, from the built-in rule of a type.
func (scan Scan) Asked(problemType string, call *Call) bool {
	if call == nil {
		return slices.ContainsFunc(scan.Builtin, func(r check.Rule) bool { return r.Type == problemType })
	}
	return scan.Faults[call.Check] == "" && slices.ContainsFunc(scan.Calls, func(c Call) bool {
		return c.Check == call.Check && c.Trigger == call.Trigger && slices.Equal(c.Files, call.Files)
	})
}

// Fault is the error for the checks that gave no result, or nil if all did.
func (scan Scan) Fault() error {
	var errs []error
	for _, call := range scan.Calls {
		if why := scan.Faults[call.Check]; why != "" {
			errs = append(errs, fmt.Errorf("the check %s gave no result: %s", call.Check, why))
		}
	}
	if len(errs) == 0 {
		return nil
	}
	return fault.Outside("capability", "%w", errors.Join(errs...))
}
