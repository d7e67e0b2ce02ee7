package proof

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/referee"
)

// accepted takes an acceptance command as the proof. If only the change's own tests make it pass, they are held to what any new test is.
func (p *prover) accepted(ctx context.Context, proof referee.Proof) (referee.Proof, error) {
	if !proof.Holds {
		return proof, nil
	}
	carrying := p.carrying(proof)
	if len(carrying.Tests) == 0 || len(p.touched(carrying.Tests)) < len(carrying.Tests) {
		return proof, p.takeBackHunks(ctx, carrying)
	}
	own, err := p.confirmOwnTests(ctx, carrying)
	if err != nil || own.Holds {
		return proof, err
	}
	return advise(missing("the acceptance command runs only tests that came with the change, and %s", own.Sentence), adviseTest), nil
}

// carrying returns the tests that an acceptance command's proof rests on. It has none if the command gives no result for each test.
func (p *prover) carrying(proof referee.Proof) lab.Sample {
	if len(p.suites) == 0 || !slices.Equal(p.suites[0].Commands, p.Options.Acceptance) {
		return lab.Sample{}
	}
	suite := p.suites[0]
	// The old code lacks the tests inside a new file, so the proof names none of them.
	areInNewFile := len(proof.Tests) == 0 && p.addsFileWithTests()
	before := suite.Base.Results().ByID
	return suite.Head.Sample(slices.DeleteFunc(suite.Head.SteadyPasses(), func(test report.Test) bool {
		if areInNewFile {
			return before[test.ID()].Status != ""
		}
		return !slices.ContainsFunc(proof.Tests, func(r referee.TestResult) bool { return r.ID == test.ID() })
	}))
}

// confirmOwnTests sees that some new tests, which do not pass on the base, show something of the code.
func (p *prover) confirmOwnTests(ctx context.Context, s lab.Sample) (referee.Proof, error) {
	if !p.changesProduct() {
		return missing(changesNoCode), nil
	}
	oldCode, err := p.oldBehaviour(ctx)
	if err != nil {
		return referee.Proof{}, err
	}
	before, err := p.try(ctx, oldCode, s.Whole(), 0)
	if err != nil || before.Passes(s.Tests) {
		return missing("they pass on the old code once that has the new names and the new dependencies"), err
	}
	if failing := before.With(report.Fail, s.Tests); len(failing) > 0 {
		s.Tests = failing
	} else {
		s.Tests = slices.DeleteFunc(s.Tests, func(test report.Test) bool { return before.ByID[test.ID()].Status == report.Pass })
	}
	return p.confirmFailToPass(ctx, oldCode, failToPass{s, before})
}
