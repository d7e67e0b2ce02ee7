package proof

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/sys/display"
)

// repair is the proof for a task that names failing tests. All of those very tests have to pass now.
func (p *prover) repair(ctx context.Context) (referee.Proof, error) {
	suite, err := p.Repair(ctx)
	if err != nil {
		return referee.Proof{}, err
	}
	before, after := suite.Base.Results().ByID, suite.Head.Results().ByID
	unbuilt := false
	for _, id := range p.Options.Failing {
		if before[id].Status == report.Error {
			unbuilt = true
		} else if after[id].Status != report.Pass || after[id].Flaky {
			return missing("`%s` failed, and is not seen to pass steadily now", display.OneLine(id)), nil
		}
	}
	// Behind a file or package that did not build lie the tests that had no result.
	repaired := slices.DeleteFunc(suite.Head.SteadyPasses(), func(t report.Test) bool {
		wasHidden := unbuilt && before[t.ID()].Status == ""
		return !wasHidden && !slices.Contains(p.Options.Failing, t.ID())
	})
	oldCode, err := p.OldCode(ctx)
	switch {
	case err != nil:
		return referee.Proof{}, err
	case len(repaired) == 0:
		return missing("none of the tests that did not build or load is seen to pass now"), nil
	case oldCode != p.Base.Commit && !p.changesProduct():
		return missing("it changes the tests and no code, so only you can tell whether they were out of date"), nil
	}
	t, err := p.findFailToPass(ctx, oldCode, suite, repaired)
	switch {
	case err != nil:
		return referee.Proof{}, err
	case len(t.Tests) == 0 && oldCode != p.Base.Commit:
		return missing("as the change has them, the tests pass on the old code too, so only you can tell whether they were out of date"), nil
	case len(t.Tests) == 0:
		return missing("the tests that failed are not seen to fail on the old code again"), nil
	case unbuilt && oldCode == p.Base.Commit:
		return p.buildsAgain(ctx, t)
	}
	return p.confirmFailToPass(ctx, oldCode, t)
}

// buildsAgain is the proof for tests that did not build, and that the change leaves as they were.
// No break has to be caught, since the fault was that they did not build.
func (p *prover) buildsAgain(ctx context.Context, t failToPass) (proof referee.Proof, err error) {
	steady, err := p.settle(ctx, t.Sample)
	if err != nil || len(steady.Tests) < len(t.Tests) {
		return missing("the tests build again, but do not all pass steadily"), err
	}
	tests := subject(t.Tests)
	proof = holds("%s %s on the old code and %s on the new, unedited", tests,
		tests.do("does not build or load", "do not build or load"), tests.do("passes", "pass"))
	proof.Tests = resultsFor(t.Tests, t.statusBefore)
	return proof, nil
}
