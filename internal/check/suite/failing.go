package suite

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/display"
)

// failing reports the tests that fail every time, each with the commit that broke it.
func (s *study) failing(ctx context.Context) (o outcome, err error) {
	run, why, err := s.baseline(ctx)
	if err != nil || why != "" {
		return outcome{fault: why}, err
	}
	results := run.Results().ByID
	for _, trial := range run.Trials {
		neverRan := trial.State() == lab.NotSetUp || trial.State() == lab.TimedOut
		if neverRan && len(results) == 0 {
			return outcome{fault: outsideTests(trial)}, nil
		}
		o.unfinished = o.unfinished || trial.State() == lab.TimedOut
		if !trial.Passed() && len(trial.Failures()) == 0 {
			o.Remarks = append(o.Remarks, outsideTests(trial))
		}
	}
	failures := innermost(slices.DeleteFunc(slices.Collect(maps.Values(results)), func(t report.Test) bool { return !t.Status.Failed() }))
	failures = slices.DeleteFunc(failures, func(t report.Test) bool { return !s.asksAbout(t.ID()) })
	sample, err := s.settle(ctx, run.Sample(failures))
	if err != nil {
		return o, err
	}
	if flaky := append(run.Flakes(), without(failures, sample.Tests)...); len(flaky) > 0 {
		o.Remarks = append(o.Remarks, "these both failed and passed, so `dojo work --type "+FlakyTest+"` is for them: "+lab.Names(flaky))
	}
	o.Account = tested(run, len(sample.Tests))
	if s.pass.About != nil {
		o.Findings = s.stillFailing(ctx, sample.Tests)
		return o, nil
	}

	b, err := s.newBisection(ctx, sample)
	if err != nil {
		return o, err
	}
	excused := map[string][]report.Test{}
	for _, test := range sample.Tests {
		h, err := b.historyOf(ctx, test)
		if err != nil {
			return o, err
		}
		if excuse := s.excuseFor(test, h, run); excuse != "" {
			excused[excuse] = append(excused[excuse], test)
			continue
		}
		o.Findings = append(o.Findings, s.failure(ctx, test, h))
	}
	for excuse, tests := range excused {
		o.Remarks = append(o.Remarks, fmt.Sprintf("no task is made for %s: %s", lab.Names(tests), excuse))
	}
	return o, nil
}

// stillFailing returns the findings that were asked about, for those of their tests that fail. Their history is as it was.
func (s *study) stillFailing(ctx context.Context, tests []report.Test) (findings []finding) {
	for _, f := range s.pass.About {
		if i := slices.IndexFunc(tests, func(t report.Test) bool { return t.ID() == f.Test }); i >= 0 {
			_, f.Line = lab.Locate(ctx, tests[i], s.pass.Tree)
			f.Output = tests[i].Message
			findings = append(findings, finding{Finding: f})
		}
	}
	return findings
}

// tested says what a run of the commands showed.
func tested(run lab.Run, failing int) string {
	passing := len(run.SteadyPasses())
	switch {
	case passing+failing > 0:
		return fmt.Sprintf("Ran the tests: %s pass, and %s fail.", display.Grouped(passing), display.Grouped(failing))
	case run.Passed():
		return "Ran the verify commands, which pass."
	}
	return ""
}

// outsideTests describes a command that does not pass, although no test is seen to fail.
func outsideTests(trial lab.Trial) string {
	switch trial.State() {
	case lab.NotSetUp:
		return fmt.Sprintf("a command cannot be started. Install its program, or add that to verify.setup: %v", trial)
	case lab.TimedOut:
		return fmt.Sprintf("`%s` ran past %s. If it needs longer, raise verify.timeout", trial.Command, trial.Past)
	case lab.NoTests:
		return trial.String()
	default:
		const remedy = "`%s` fails, and not in a test that dojo has a result for. " +
			"`dojo setup` shows why, and `dojo task add` with it as --accept makes a task of that"
		return strings.Join(slices.Insert(slices.Clone(trial.Refusals), 0, fmt.Sprintf(remedy, trial.Command)), "\n")
	}
}

// innermost returns some tests in the order of their ids, less those that hold another of them.
func innermost(tests []report.Test) []report.Test {
	kept := slices.DeleteFunc(slices.Clone(tests), func(t report.Test) bool { return slices.ContainsFunc(tests, t.Holds) })
	slices.SortFunc(kept, func(a, b report.Test) int { return cmp.Compare(a.ID(), b.ID()) })
	return kept
}

func without(tests, others []report.Test) []report.Test {
	dropped := map[string]bool{}
	for _, t := range others {
		dropped[t.ID()] = true
	}
	return slices.DeleteFunc(slices.Clone(tests), func(t report.Test) bool { return dropped[t.ID()] })
}

// settle runs some failing tests several times more. It returns the sample with those that never passed, and with a way to see them fail.
func (s *study) settle(ctx context.Context, sample lab.Sample) (lab.Sample, error) {
	rounds := 4
	if sample.Only == nil {
		rounds = 2
	}
	for round := 1; round <= rounds && len(sample.Tests) > 0; round++ {
		s.tellf(ctx, "running %s again (%d of %d)", display.Count(len(sample.Tests), "failing test"), round, rounds)
		run, err := s.Lab.Do(ctx, sample.Order(s.commit, round))
		if err != nil {
			return sample, err
		}
		results := run.Results()
		failsAlone := !slices.ContainsFunc(sample.Tests, func(t report.Test) bool { return !results.ByID[t.ID()].Status.Failed() })
		if round == 1 && sample.Only != nil && !failsAlone {
			return s.settle(ctx, sample.Whole()) // it may be another test that makes them fail
		}
		sample.Tests = without(sample.Tests, results.With(report.Pass, sample.Tests))
	}
	tallies, err := s.Lab.Tallies(ctx, s.commit)
	for _, t := range tallies.Flaky() {
		if manner, _ := t.Flaky(); manner != lab.Shuffled {
			sample.Tests = without(sample.Tests, []report.Test{t.Test})
		}
	}
	return sample, err
}

// failure returns the finding for a test. Those that one commit broke or added have one cause, and so have the others of one folder.
func (s *study) failure(ctx context.Context, test report.Test, h history) finding {
	f := finding{Finding: check.Finding{Test: test.ID(), Output: test.Message, Signal: check.Critical}}
	f.Path, f.Line = lab.Locate(ctx, test, s.pass.Tree)
	f.Message, f.Cause = "`"+display.OneLine(test.ID())+"` fails", path.Dir(f.Path)+"/"
	if test.Status == report.Error {
		f.Message = "the tests of `" + display.OneLine(test.ID()) + "` do not build or load"
	}
	switch {
	case h.ending == broke && h.first.id == s.commit && s.commit != s.pass.Tree.Commit:
		f.Message, f.Cause = f.Message+" with the changes that are not committed", s.commit
	case h.ending == broke:
		f.Message, f.Cause, f.Commit = fmt.Sprintf("%s since %s", f.Message, h.first), h.first.id, h.first.id
	case h.ending == added && h.first.id == s.commit && s.commit != s.pass.Tree.Commit:
		f.Message, f.Cause = f.Message+", and is not committed", s.commit
	case h.ending == added:
		f.Message, f.Cause = fmt.Sprintf("%s, as it has since it came with %s", f.Message, h.first), h.first.id
	case h.passed.id != "":
		const unsettled = "%s, as at %s. It passed at %s, and dojo could not narrow that down"
		f.Message, f.Cause = fmt.Sprintf(unsettled, f.Message, git.Short(h.first.id), git.Short(h.passed.id)), h.first.id
	case h.depth > 0:
		f.Message += fmt.Sprintf(", as it did %s ago", display.Count(h.depth, "commit"))
	}
	return f
}
