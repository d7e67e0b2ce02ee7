package proof

import (
	"context"
	"fmt"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/testdiff"
	"github.com/dojo/dojo/internal/sys/display"
)

// try runs a sample once. See [lab.Order.Repeat].
func (p *prover) try(ctx context.Context, commit string, s lab.Sample, repeat int) (lab.Results, error) {
	run, err := p.Do(ctx, s.Order(commit, repeat))
	return run.Results(), err
}

// touched returns the ids of those of some tests that the change writes, extends or alters.
func (p *prover) touched(tests []report.Test) map[string]bool {
	ids := map[string]bool{}
	index := testdiff.IndexOf(tests)
	for _, title := range p.tests.Touched {
		for _, t := range index.Of(title) {
			ids[t.ID()] = true
		}
	}
	return ids
}

// rounds is how many more times a test has to come out alike, on each side, to count as steady.
const rounds = 2

// settle runs a sample on the change several times more. It returns the sample with the
// tests that passed each time, and with a way to run them. The others are a concern.
func (p *prover) settle(ctx context.Context, s lab.Sample) (lab.Sample, error) {
	var unsteady []report.Test
	for round := 1; round <= rounds; round++ {
		o, err := p.try(ctx, p.Head.Commit, s, round)
		if err != nil {
			return s, err
		}
		if round == 1 && s.Only != nil && !o.Passes(s.Tests) {
			// They may need the tests around them, or be flaky. More runs tell which.
			again, err := p.try(ctx, p.Head.Commit, s, rounds+1)
			if err != nil {
				return s, err
			}
			if !again.Passes(s.Tests) {
				return p.settle(ctx, s.Whole())
			}
		}
		unsteady = append(unsteady, o.With(report.Fail, s.Tests)...)
		s.Tests = o.With(report.Pass, s.Tests)
	}
	if len(unsteady) > 0 {
		p.concerns = append(p.concerns, referee.Flakes("these tests both failed and passed on it: "+lab.Names(unsteady))...)
	}
	return s, nil
}

// resultsFor returns what a receipt says of the first so many of some tests that pass on the change.
func resultsFor(tests []report.Test, before func(report.Test) string) (results []referee.TestResult) {
	const most = 100
	for _, t := range tests[:min(len(tests), most)] {
		results = append(results, referee.TestResult{ID: t.ID(), Before: before(t), After: string(report.Pass)})
	}
	return results
}

func passedBefore(report.Test) string { return string(report.Pass) }

// A subject is some tests as the subject of a sentence.
type subject []report.Test

func (s subject) String() string {
	if len(s) == 1 {
		return "`" + display.OneLine(s[0].ID()) + "`"
	}
	return fmt.Sprintf("`%s` and %s", display.OneLine(s[0].ID()), display.Count(len(s)-1, "other test"))
}

// do returns the form of a verb that goes with the subject.
func (s subject) do(one, several string) string {
	if len(s) == 1 {
		return one
	}
	return several
}
