package proof

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/referee"
)

// A tally counts how often each test of a sample has failed and passed on the base.
type tally struct {
	lab.Sample
	runs           int
	failed, passed map[string]int
}

// flakes returns the tests that have done both.
func (t tally) flakes() []report.Test {
	return slices.DeleteFunc(slices.Clone(t.Tests), func(test report.Test) bool {
		return t.failed[test.ID()] == 0 || t.passed[test.ID()] == 0
	})
}

// alike returns a sample that is run as the tally's was, since it may be another test that makes one fail.
func (t tally) alike(s lab.Sample) lab.Sample {
	if t.Only == nil {
		s = s.Whole()
	}
	s.Shuffled = t.Shuffled
	return s
}

// rarest returns the fewest failures of any flaky test.
func (t tally) rarest() int {
	fewest := t.runs
	for _, test := range t.flakes() {
		fewest = min(fewest, t.failed[test.ID()])
	}
	return fewest
}

// runsForConfidence returns how many passes in a row a test that still failed at its old rate would give by a chance of only 1%.
// The rate is taken one standard error lower than it was seen, by Wilson's bound, since a few runs easily overstate it.
func runsForConfidence(failed, runs int) int {
	n, seen := float64(runs), float64(failed)/float64(runs)
	rate := (seen + 1/(2*n) - math.Sqrt(seen*(1-seen)/n+1/(4*n*n))) / (1 + 1/n)
	return int(math.Ceil(math.Log(0.01) / math.Log(1-rate)))
}

// flaky sees a test both fail and pass on the base, pass many times on the change, and still fail when the code is broken.
func (p *prover) flaky(ctx context.Context) (referee.Proof, error) {
	suite := p.suites[0]
	t, err := p.findFlakes(ctx, suite)
	if err != nil {
		return referee.Proof{}, err
	}
	flakes := subject(t.flakes())
	if len(flakes) == 0 {
		return missing("dojo saw no test both fail and pass in %d runs of the base, so it cannot see one mended", t.runs), nil
	}
	named := p.namedAsFlaky(t.Tests)
	if unseen := max(len(p.Options.Flaky), len(named)) - len(flakes); unseen > 0 {
		const steady = "%d of the task's tests did not fail on the base this time, and are not shown to be mended"
		p.notes = append(p.notes, referee.Flakes(fmt.Sprintf(steady, unseen))...)
	}
	const advice = "Find what makes the test depend on time, order or chance, and remove that. Keep its name and all that it checks."
	s := t.alike(suite.Head.Sample(flakes))
	// A test that the task names may fail too seldom to have been seen on the base, and may yet fail here.
	watched := s
	if len(named) > 0 {
		named = slices.DeleteFunc(named, func(test report.Test) bool { return t.passed[test.ID()] == 0 })
		watched = t.alike(suite.Head.Sample(named))
	}
	needed := runsForConfidence(t.rarest(), t.runs)
	for run, passed := 1, 0; passed < needed; run++ {
		if p.outOfTime() {
			return missing("%s passed %d runs within verify.budget, and it takes %d for 99%% confidence", flakes, passed, needed), nil
		}
		o, err := p.try(ctx, p.Head.Commit, watched, run)
		if err != nil {
			return referee.Proof{}, err
		} else if failing := o.With(report.Fail, watched.Tests); len(failing) > 0 {
			return advise(missing("%s did not pass in run %d of the change", subject(failing), run), advice), nil
		}
		// In a shuffled order, another test that depends on the order may end the process before these have run.
		unreached := len(o.With("", flakes)) > 0 && !o.Hung
		cutOff := s.Shuffled && unreached && run < 5*needed
		switch {
		case len(s.Commands) > 0 && o.Passes(flakes):
			passed++
		case len(s.Commands) == 0 || !cutOff:
			return advise(missing("%s did not pass in run %d of the change", flakes, run), advice), nil
		}
	}

	caught, weakness, err := p.keepsItsStrength(ctx, s, t)
	switch {
	case err != nil:
		return referee.Proof{}, err
	case weakness != "":
		return advise(missing("%s now %s with %s, which the old test caught", flakes, flakes.do("passes", "pass"), weakness), advice), nil
	case caught == "":
		const idle = "%s %s steadily, but dojo found no break of the code that makes it fail%s"
		return advise(missing(idle, flakes, flakes.do("passes", "pass"), p.lateness()), advice), nil
	}
	proof := holds("%s failed %d of %d runs on the base, passed all %d on the change, and still %s with %s",
		flakes, t.rarest(), t.runs, needed, flakes.do("fails", "fail"), caught)
	proof.Tests = resultsFor(flakes, func(report.Test) string { return string(report.Fail) })
	for _, test := range flakes {
		proof.Vouched = append(proof.Vouched, test.Titles()...)
	}
	return proof, nil
}

// namedAsFlaky returns those of some tests that the task names.
func (p *prover) namedAsFlaky(tests []report.Test) []report.Test {
	return slices.DeleteFunc(slices.Clone(tests), func(test report.Test) bool {
		if len(p.Options.Flaky) > 0 {
			return !slices.Contains(p.Options.Flaky, test.ID())
		}
		return !test.NamedIn(p.Options.Request)
	})
}

// findFlakes runs the base until it has seen a test fail and pass. It looks at the tests that the request names,
// or else at those that the change edits, or else at all. It runs them alone, then among the others, and then shuffled.
func (p *prover) findFlakes(ctx context.Context, suite referee.Suite) (t tally, err error) {
	var all []report.Test
	for _, trial := range suite.Base.Trials {
		all = append(all, trial.With(report.Pass, report.Fail)...)
	}
	all = slices.DeleteFunc(all, func(test report.Test) bool { return test.Name == "" })
	suspects := p.namedAsFlaky(all)
	if len(suspects) == 0 && len(p.Options.Flaky) == 0 {
		touched := p.touched(all)
		suspects = slices.DeleteFunc(slices.Clone(all), func(test report.Test) bool { return len(touched) > 0 && !touched[test.ID()] })
	}
	s := suite.Base.Sample(suspects)
	samples := []lab.Sample{s, s.Whole(), s.Shuffle()}
	if s.Only == nil || len(suspects) == len(all) {
		samples = samples[1:]
	}
	for _, s := range samples {
		if t, err = p.count(ctx, s); err != nil || len(t.flakes()) > 0 {
			break
		}
	}
	return t, err
}

// count runs a sample on the base, for a quarter of the budget at most, until the rate of a flaky test is roughly known.
func (p *prover) count(ctx context.Context, s lab.Sample) (tally, error) {
	const fewestRuns, enoughFailures, mostRuns = 10, 3, 60
	t := tally{Sample: s, failed: map[string]int{}, passed: map[string]int{}}
	deadline := time.Now().Add(p.Verify.Budget.Duration / 4)
	for len(s.Tests) > 0 && t.runs < mostRuns && time.Now().Before(deadline) {
		t.runs++
		o, err := p.try(ctx, p.Base.Commit, s, t.runs)
		if err != nil {
			return t, err
		}
		for _, test := range o.With(report.Fail, s.Tests) {
			t.failed[test.ID()]++
		}
		for _, test := range o.With(report.Pass, s.Tests) {
			t.passed[test.ID()]++
		}
		if t.runs >= fewestRuns && len(t.flakes()) > 0 && t.rarest() >= enoughFailures {
			break
		}
	}
	return t, nil
}

// keepsItsStrength returns a break that the mended tests catch. If they were edited,
// it also looks for a weakness: a break that they miss, and that the old tests never did.
func (p *prover) keepsItsStrength(ctx context.Context, s lab.Sample, t tally) (caught, weakness string, err error) {
	const most = 12
	oldChecks, err := p.OldChecks(ctx)
	if err != nil {
		return "", "", err
	}
	tried := 0
	err = p.eachReached(ctx, s, func(fn function) (bool, error) {
		for _, m := range fn.breaks(isSubtle) {
			r, _, err := p.react(ctx, p.Head.Commit, s, m)
			if r == noticed && caught == "" {
				caught = m.String()
			}
			if err == nil && r == missed && oldChecks != p.Head.Commit {
				var always bool
				if always, err = p.alwaysCaught(ctx, oldChecks, s, m, t); always {
					weakness = m.String()
				}
			}
			tried++
			enough := caught != "" && (oldChecks == p.Head.Commit || tried >= most)
			if err != nil || weakness != "" || enough || p.outOfTime() {
				return false, err
			}
		}
		return true, nil
	})
	return caught, weakness, err
}

// alwaysCaught reports whether the old tests fail with a break more times in a row than their flakiness explains.
func (p *prover) alwaysCaught(ctx context.Context, oldChecks string, s lab.Sample, m mutant, t tally) (bool, error) {
	broken, err := p.apply(ctx, oldChecks, m)
	if err != nil {
		return false, err
	}
	passes := t.runs
	for _, test := range s.Tests {
		passes = min(passes, t.passed[test.ID()])
	}
	for run := range runsForConfidence(passes, t.runs) {
		if r, _, err := p.reactTo(ctx, broken, s, run); err != nil || r != noticed {
			return false, err
		}
	}
	return true, nil
}
