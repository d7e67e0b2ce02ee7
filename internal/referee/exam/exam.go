// Package exam is the gate for tests that a second agent wrote from the request alone.
// An examiner can be wrong, so the gate never fails: a test that the change does not pass is a concern.
package exam

import (
	"context"
	"fmt"
	"slices"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/sys/display"
)

// Gate returns the gate.
func Gate() referee.Gate { return referee.Gate{Name: referee.ExamGate, Costly: true, Judge: judge} }

// An examination is the gate's work on one change.
type examination struct {
	*referee.Case
	exam referee.Exam
	// suite is how the verify commands came out without the exam.
	suite referee.Suite
	// own holds the results of the base's own tests, those behind a command that fails included.
	own lab.Results
	// sample holds the exam's tests that give the same result each time on the base, and unsteady the ids of the others.
	sample   lab.Sample
	unsteady map[string]bool
}

func judge(ctx context.Context, c *referee.Case) (referee.Verdict, error) {
	exam := c.Options.Exam
	switch {
	case c.Options.Replayed:
		return referee.Skipf("any exam was run on its change's own base"), nil
	case exam == nil:
		return referee.Skipf("not examined: no second agent wrote tests for it"), nil
	case len(exam.Files) == 0:
		return referee.Skipf("not examined: %s", exam.Missing), nil
	}
	suite, err := c.Suite(ctx, c.Verify.Commands)
	if err != nil {
		return referee.Verdict{}, err
	}
	e := &examination{Case: c, exam: *exam, suite: suite, unsteady: map[string]bool{}}
	if flaw, err := e.tryOnBase(ctx); err != nil || flaw != "" {
		return referee.Skipf("not examined: of the tests by %s, %s", exam.Examiner, flaw), err
	}
	results, err := e.tryOnChange(ctx)
	return e.verdict(results), err
}

func (e *examination) run(ctx context.Context, commit string, sample lab.Sample, repeat int) (lab.Run, error) {
	order := sample.Order(commit, repeat)
	order.Overlay = e.exam.Overlay()
	return e.Do(ctx, order)
}

// tryOnBase finds the exam's tests. It says why the exam does not count, or returns "" if it does.
func (e *examination) tryOnBase(ctx context.Context) (flaw string, _ error) {
	patience := lab.Patience(slices.Concat(e.suite.Base.Trials, e.suite.Head.Trials)...)
	everything := lab.Sample{Commands: e.suite.Commands, Patience: patience}
	run, err := e.run(ctx, e.Base.Commit, everything, 0)
	if err != nil {
		return "", err
	}
	own := e.suite.Base
	if !own.Passed() {
		if own, err = e.Do(ctx, everything.Order(e.Base.Commit, 0)); err != nil {
			return "", err
		}
	}
	e.own = own.Results()
	first := run.Results()
	tests := newTests(run, e.own, report.Pass, report.Fail)
	unloaded := slices.DeleteFunc(newTests(run, e.own, report.Error), func(broken report.Test) bool {
		return slices.ContainsFunc(tests, func(t report.Test) bool { return t.Unit == broken.Unit })
	})
	switch {
	case run.Setup != nil, len(unloaded) > 0, len(tests) == 0 && first.Unbuilt && !e.own.Unbuilt:
		return "some do not build or load on the old code", nil
	case first.Hung:
		return "one does not end on the old code", nil
	case len(tests) == 0:
		return "the verify commands run none", nil
	case len(first.With(report.Fail, tests)) == 0:
		return "none fails on the old code, so they show nothing of the request", nil
	}

	e.sample = run.Sample(tests)
	// A runner that was cut short, as by a panic, has more of the exam's tests than it has named.
	if first.Unbuilt || slices.ContainsFunc(run.Trials, func(t lab.Trial) bool { return t.Unfinished() != "" }) {
		e.sample = e.sample.Whole()
	}
	if err := e.dropUnsteady(ctx, first); err != nil || len(first.With(report.Fail, e.sample.Tests)) == 0 {
		return "none fails on the old code each time", err
	}
	return "", nil
}

// newTests returns the results with one of some statuses that an earlier run did not have:
// those of new tests, and those of files that no longer build or load.
func newTests(run lab.Run, earlier lab.Results, statuses ...report.Status) (tests []report.Test) {
	seen := map[string]bool{}
	for _, trial := range run.Trials {
		for _, t := range trial.With(statuses...) {
			was := earlier.ByID[t.ID()].Status
			isNew := was == "" && t.Name != "" || t.Status == report.Error && was != report.Error
			if isNew && !seen[t.ID()] {
				seen[t.ID()] = true
				tests = append(tests, t)
			}
		}
	}
	return tests
}

// dropUnsteady runs the sample on the base twice more, and drops the tests that do not come out as they first did.
func (e *examination) dropUnsteady(ctx context.Context, first lab.Results) error {
	const rounds = 2
	for round := 1; round <= rounds; round++ {
		run, err := e.run(ctx, e.Base.Commit, e.sample, round)
		if err != nil {
			return err
		}
		again := run.Results()
		differs := func(t report.Test) bool { return again.ByID[t.ID()].Status != first.ByID[t.ID()].Status }
		if round == 1 && e.sample.Only != nil && slices.ContainsFunc(e.sample.Tests, differs) {
			e.sample = e.sample.Whole() // they may need the tests around them
			return e.dropUnsteady(ctx, first)
		}
		for _, t := range e.sample.Tests {
			e.unsteady[t.ID()] = differs(t)
		}
		e.sample.Tests = slices.DeleteFunc(e.sample.Tests, differs)
	}
	return nil
}

// tryOnChange returns the result of each of the exam's tests, with no status for one that did not run.
//
// They run among the base's own tests and settings, where nothing that the author wrote for its tests can
// clash with them or sway them. If those no longer build with the new code, they run among the author's.
func (e *examination) tryOnChange(ctx context.Context) ([]report.Test, error) {
	oldChecks, err := e.OldChecks(ctx)
	if err != nil {
		return nil, err
	}
	run, err := e.run(ctx, oldChecks, e.sample, 0)
	if err != nil {
		return nil, err
	}
	first := run.Results()
	unbuilt := first.Unbuilt && len(first.With("", e.sample.Tests)) > 0
	if unbuilt && oldChecks != e.Head.Commit {
		if run, err = e.run(ctx, e.Head.Commit, e.sample, 0); err != nil {
			return nil, err
		}
	}

	var tests []report.Test
	now, known := run.Results(), e.own
	for _, t := range e.sample.Tests {
		t.Status, t.Message = now.ByID[t.ID()].Status, now.ByID[t.ID()].Message
		if t.Status == "" {
			t.Message = whyUnrun(run)
		}
		tests = append(tests, t)
		known.ByID[t.ID()] = t
	}
	for _, t := range newTests(run, known, report.Pass, report.Fail) {
		if !e.unsteady[t.ID()] && locate(e.exam, t).line > 0 {
			tests = append(tests, t)
		}
	}
	return tests, nil
}

// whyUnrun says what kept some tests of a run from having a result.
func whyUnrun(run lab.Run) string {
	if run.Setup != nil {
		return run.Setup.String()
	}
	for _, trial := range run.Trials {
		if broken := trial.With(report.Error); len(broken) > 0 {
			return lab.Messages(broken) + "\n" + trial.Output
		} else if gap := trial.Gap(); gap != "" {
			return gap
		}
	}
	return ""
}

func (e *examination) verdict(tests []report.Test) referee.Verdict {
	failures := leafTests(withStatus(tests, report.Fail))
	if len(failures) == 0 {
		// What did not run is told only if no failure explains it.
		failures = leafTests(withStatus(tests, "", report.Skip, report.Error))
	}
	all := display.Count(max(len(leafTests(tests)), len(failures)), "test")
	account := fmt.Sprintf("%s that %s wrote from the request alone", all, e.exam.Examiner)
	if e.Options.Author.SawExam {
		account += "; the agent was shown one"
	}
	if !e.exam.Blind {
		account += "; no sandbox kept the examiner and the change apart"
	}
	if len(failures) == 0 {
		return referee.Passf("it passes %s", account)
	}

	// The detail names no test, since the author may read it.
	verdict := referee.Skipf("it does not pass %d of %s", len(failures), account)
	const most = 10
	for _, t := range failures[:min(len(failures), most)] {
		verdict.Concerns = append(verdict.Concerns, concernAbout(e.exam, t))
	}
	verdict.Shown = showOne(e.exam, failures, leafTests(tests))
	return verdict
}

func withStatus(tests []report.Test, statuses ...report.Status) []report.Test {
	return slices.DeleteFunc(slices.Clone(tests), func(t report.Test) bool { return !slices.Contains(statuses, t.Status) })
}
