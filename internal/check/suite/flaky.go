package suite

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/sys/display"
)

// flaky hunts for the tests that both fail and pass, and reports each with its rate.
func (s *study) flaky(ctx context.Context) (o outcome, err error) {
	run, why, err := s.baseline(ctx)
	if err != nil || why != "" {
		return outcome{fault: why}, err
	}
	var tests []report.Test
	for _, trial := range run.Trials {
		tests = append(tests, trial.With(report.Pass, report.Fail)...)
	}
	if len(tests) == 0 {
		return outcome{fault: withoutResults(run)}, nil
	}
	runs, err := s.hunt(ctx, run, tests)
	if err != nil {
		return o, err
	}
	flaky, err := s.knownFlaky(ctx)
	for _, t := range flaky {
		f := check.Finding{Test: t.Test.ID(), Output: t.Test.Message, Message: rate(t)}
		f.Path, f.Line = lab.Locate(ctx, t.Test, s.pass.Tree)
		found := finding{Finding: f}
		if manner, _ := t.Flaky(); manner == lab.Shuffled {
			found.Cause = "the order in " + t.Test.Unit // one test that leaves something behind can fail many
		}
		o.Findings = append(o.Findings, found)
	}
	o.Account = fmt.Sprintf("Repeated the tests %s, in their order and shuffled: %d flaky.", display.Count(runs, "time"), len(flaky))
	return o, err
}

// hunt repeats the tests, in their order and shuffled by turns, and returns how often. The lab counts the results.
// Those that were flaky on another tree are also run alone, which is quick, and may catch one that seldom fails.
func (s *study) hunt(ctx context.Context, baseline lab.Run, tests []report.Test) (runs int, err error) {
	ids := s.Lab.Suspects()
	suspects := baseline.Sample(slices.DeleteFunc(slices.Clone(tests), func(t report.Test) bool {
		return !slices.Contains(ids, t.ID()) || !s.asksAbout(t.ID())
	}))
	all := baseline.Sample(tests).Whole()
	most, deadline := s.pass.Thresholds[flakyRuns], s.deadline(flakySeconds)
	for ; runs < most && time.Now().Before(deadline); runs++ {
		if s.pass.About != nil {
			if flaky, err := s.knownFlaky(ctx); err != nil || len(flaky) == len(s.pass.About) {
				return runs, err
			}
		}
		s.tellf(ctx, "looking for flaky tests: run %d of at most %d", runs+1, most)
		samples := []lab.Sample{all}
		if runs%2 == 1 {
			samples[0] = all.Shuffle()
		}
		if len(suspects.Only) > 0 {
			samples = append(samples, suspects)
		}
		for _, sample := range samples {
			order := sample.Order(s.commit, runs)
			order.Counted = true
			if _, err := s.Lab.Do(ctx, order); err != nil {
				return runs, err
			}
		}
	}
	return runs, nil
}

// knownFlaky returns the tallies of the innermost tests that have been flaky on the study's tree.
func (s *study) knownFlaky(ctx context.Context) ([]lab.Tally, error) {
	tallies, err := s.Lab.Tallies(ctx, s.commit)
	flaky := tallies.Flaky()
	return slices.DeleteFunc(slices.Clone(flaky), func(t lab.Tally) bool {
		return !s.asksAbout(t.Test.ID()) || slices.ContainsFunc(flaky, func(other lab.Tally) bool { return t.Test.Holds(other.Test) })
	}), err
}

// rate says how often a flaky test fails, and when.
func rate(t lab.Tally) string {
	manner, _ := t.Flaky()
	count := t.Counts[manner]
	text := fmt.Sprintf("`%s` failed %d of %s (%d%%)", display.OneLine(t.Test.ID()),
		count.Failed, display.Count(count.Runs(), "run"), max(1, 100*count.Failed/count.Runs()))
	switch manner {
	case lab.Alone:
		return text + " without the other tests"
	case lab.Shuffled:
		return fmt.Sprintf("%s in a shuffled order, and none of %d in its own", text, t.Counts[lab.InOrder].Runs())
	default:
		return text + " on the same code"
	}
}
