package check

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/fault"
)

// CodeNoResult is the code of the error for a rule that gave no result.
const CodeNoResult = "capability"

// ScanOptions are the [Options] that a set's settings do not decide.
type ScanOptions struct {
	Paths                   []string
	Fixes, Silenced, Recall bool
	About                   []Finding
}

func (s *Set) options(opts ScanOptions) Options {
	return Options{
		Paths: opts.Paths, Fixes: opts.Fixes, Silenced: opts.Silenced, Recall: opts.Recall, About: opts.About,
		Ignore: s.settings.Ignore, Thresholds: s.settings.Thresholds,
	}
}

// A Scan is the result of some calls on one tree.
type Scan struct {
	Report
	Tree *tree.Tree
	// Calls are those that were made, and Rules[i] is the rule that answered Calls[i].
	Calls []Call
	Rules []Rule
	// Faults says, by rule name, why each that gave no result did not. They are in Skipped too.
	Faults map[string]string
	// Unlisted counts, by rule name, what each reported in files that are generated, ignored or not asked for.
	Unlisted map[string]int
	// Accounts say what the rules that run the tests have looked at.
	Accounts []string

	recall bool
}

// Scan makes some calls on a tree. A rule that gives no result stops no other.
// A call to a disabled rule is passed over.
func (s *Set) Scan(ctx context.Context, t *tree.Tree, calls []Call, scanOpts ScanOptions) (Scan, error) {
	passes, opts := s.passes(calls), s.options(scanOpts)
	report, err := run(ctx, t, passes, opts)
	if err != nil {
		return Scan{}, err
	}
	// A command reports wherever it likes, and a rule may report a file that is missing.
	report.Findings = slices.DeleteFunc(report.Findings, func(f Finding) bool { return opts.Excludes(f.Path) })

	scan := Scan{Report: report, Tree: t, Faults: map[string]string{}, Unlisted: map[string]int{}, recall: opts.Recall}
	for _, f := range report.Findings {
		scan.Unlisted[f.Rule]--
	}
	for _, p := range passes {
		scan.Unlisted[p.rule.name()] += len(p.findings)
		scan.Calls = append(scan.Calls, p.Call)
		scan.Rules = append(scan.Rules, p.rule)
		if p.account != "" {
			scan.Accounts = append(scan.Accounts, p.account)
		}
		if p.fault != "" {
			scan.Faults[p.Call.Check] = p.fault
			scan.Skipped = append(scan.Skipped, Skipped{p.Call.Check, p.fault})
		}
	}
	return scan, nil
}

// passes returns a pass for each call, in the order of the set's rules.
func (s *Set) passes(calls []Call) []*Pass {
	var passes []*Pass
	for _, rule := range s.enabled {
		if at := slices.IndexFunc(calls, func(c Call) bool { return c.Check == rule.Name }); at >= 0 {
			passes = append(passes, &Pass{rule: rule, Call: calls[at]})
		}
	}
	// A repository's check can be deleted while its tasks wait. Report a fault, or its findings would look repaired.
	for _, call := range calls {
		if _, enabled := s.Rule(call.Check); !enabled && call.HasOccasion() {
			passes = append(passes, &Pass{rule: Rule{Name: call.Check, Run: reportDeleted}, Call: call})
		}
	}
	return passes
}

func reportDeleted(_ context.Context, p *Pass) error {
	p.Fail("there is no such check any more")
	return nil
}

// Quick runs the rules that are not costly on some paths of a tree.
func (s *Set) Quick(ctx context.Context, t *tree.Tree, paths []string) (Report, error) {
	rules := slices.DeleteFunc(s.Rules(), func(rule Rule) bool { return rule.Costly })
	return Run(ctx, t, rules, s.options(ScanOptions{Paths: paths}))
}

// Compare makes some calls on the tree that a scan's own tree builds on. It returns
// that earlier scan, and the findings that the later one has introduced.
func (s *Set) Compare(
	ctx context.Context, later Scan, base *tree.Tree, calls []Call, opts ScanOptions,
) (earlier Scan, introduced []Finding, err error) {
	renames, err := later.Tree.RenamesSince(ctx, base)
	if err != nil {
		return Scan{}, nil, err
	}
	if earlier, err = s.Scan(ctx, base, calls, opts); err != nil {
		return Scan{}, nil, err
	}
	change := Change{Base: base, Head: later.Tree, Renames: renames}
	introduced, err = change.Introduced(ctx, earlier.Findings, later.Findings)
	return earlier, introduced, err
}

// NewSince repeats on a commit the calls of a scan that found something. It returns
// that earlier scan, and the ids of the later one's findings that the commit did not have.
func (s *Set) NewSince(ctx context.Context, trees *tree.Source, commit string, later Scan) (Scan, map[string]bool, error) {
	base, err := trees.Commit(ctx, commit)
	if err != nil {
		return Scan{}, nil, err
	}
	calls := slices.DeleteFunc(slices.Clone(later.Calls), func(call Call) bool { return !later.Found(call.Check) })
	// The whole base is scanned, since a file may have come from outside the paths that were asked for.
	earlier, introduced, err := s.Compare(ctx, later, base, calls, ScanOptions{Recall: later.recall})
	return earlier, IDs(introduced), err
}

// Source returns the rule that reported one of the scan's findings, and the call to it.
func (scan Scan) Source(f Finding) (Rule, Call) {
	at := slices.IndexFunc(scan.Calls, func(c Call) bool { return c.Check == f.Rule })
	return scan.Rules[at], scan.Calls[at]
}

// Found reports whether the named rule has a finding in the scan.
func (scan Scan) Found(rule string) bool {
	return slices.ContainsFunc(scan.Findings, func(f Finding) bool { return f.Rule == rule })
}

// Reported counts all that the named rule reported, listed or not.
func (scan Scan) Reported(rule string) int {
	n := scan.Unlisted[rule]
	for _, f := range scan.Findings {
		if f.Rule == rule {
			n++
		}
	}
	return n
}

// Answers reports whether the scan made this very call, and got a result.
func (scan Scan) Answers(call Call) bool {
	return scan.Faults[call.Check] == "" && slices.ContainsFunc(scan.Calls, call.equal)
}

// Fault is the error for the rules that gave no result, or nil if all did. One that runs the tests counts only if its
// type is among those that were asked for. Otherwise it is enough that it is skipped, since many a repository has none to run.
func (scan Scan) Fault(asked ...string) error {
	var errs []error
	for i, call := range scan.Calls {
		rule := scan.Rules[i]
		if why := scan.Faults[call.Check]; why != "" && (rule.Suite == nil || slices.Contains(asked, rule.Type)) {
			errs = append(errs, fmt.Errorf("the check %s gave no result: %s", call.Check, why))
		}
	}
	if len(errs) == 0 {
		return nil
	}
	return fault.Outside(CodeNoResult, "%w", errors.Join(errs...))
}

// Record has the rules remember how the scan went. It is not for a scan of an
// agent's work, which may be what made one of them fail.
func (scan Scan) Record(ctx context.Context) error {
	byRecorder := map[Recorder][]Call{}
	for i, rule := range scan.Rules {
		if rule.Recorder != nil {
			byRecorder[rule.Recorder] = append(byRecorder[rule.Recorder], scan.Calls[i])
		}
	}
	for recorder, calls := range byRecorder {
		if err := recorder.Record(ctx, scan.Tree, calls, scan.recall); err != nil {
			return err
		}
	}
	return nil
}
