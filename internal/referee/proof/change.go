package proof

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/diff"
)

const adviseTest = "Add a test that fails on the code as it was and passes with your change, where the verify commands run it. " +
	"It has to check what the code does, and give the same result each time."

const changesNoCode = "it changes no code, only comments, documents or tests, so nothing shows that it does what was asked"

// A failToPass is some tests that pass on the change, and do not on the old code.
type failToPass struct {
	lab.Sample
	// before is how they came out on the old code.
	before lab.Results
}

// change looks for a test that fails on the old code and passes on the new, steadily.
func (p *prover) change(ctx context.Context) (referee.Proof, error) {
	unproven := missing("no test fails on the old code and passes on the new")
	if !p.changesProduct() {
		unproven = missing(changesNoCode)
	}
	oldCode, err := p.oldBehaviour(ctx)
	if err != nil {
		return unproven, err
	}
	for _, suite := range p.suites {
		for _, candidates := range p.candidates(suite, oldCode != p.Base.Commit) {
			t, err := p.findFailToPass(ctx, oldCode, suite, candidates)
			if err != nil {
				return unproven, err
			} else if len(t.Tests) == 0 {
				continue
			}
			proof, err := p.confirmFailToPass(ctx, oldCode, t)
			if err != nil || proof.Holds {
				return proof, err
			}
			unproven = proof
			break
		}
	}
	return advise(unproven, adviseTest), nil
}

// candidates returns the tests that may carry the proof: first the likely ones, and then, if checks have changed, all.
func (p *prover) candidates(suite referee.Suite, checksChanged bool) (tiers [][]report.Test) {
	passing, before := suite.Head.SteadyPasses(), suite.Base.Results().ByID
	touched := p.touched(passing)
	product := p.changesProduct()
	likely := slices.DeleteFunc(slices.Clone(passing), func(t report.Test) bool {
		if !product {
			// A test that is written to look for a comment proves nothing.
			return before[t.ID()].Status != report.Fail || touched[t.ID()]
		}
		return before[t.ID()].Status == report.Pass && !touched[t.ID()]
	})
	if len(likely) > 0 {
		tiers = append(tiers, likely)
	}
	if checksChanged && product && len(passing) > len(likely) {
		tiers = append(tiers, passing)
	}
	return tiers
}

// findFailToPass runs some candidates on the old code, and returns those that fail there. If none does, those that cannot run will do.
func (p *prover) findFailToPass(ctx context.Context, oldCode string, suite referee.Suite, candidates []report.Test) (failToPass, error) {
	s := suite.Head.Sample(candidates)
	if oldCode == p.Base.Commit {
		// A runner that is asked for a test which is not there fails as if that did not build.
		s = s.Whole()
	}
	before, err := p.try(ctx, oldCode, s, 0)
	if err == nil && failsUnexplained(before) {
		// A download may have failed by chance, which must not pass for tests that do not build.
		before, err = p.try(ctx, oldCode, s, rounds+1)
	}
	if before.NotSetUp && !p.testsNameNewCode() {
		return failToPass{}, err // nothing in the tests explains that
	}
	tests := before.With(report.Fail, candidates)
	if len(tests) == 0 && (before.Unbuilt || before.Hung || p.addsFileWithTests()) {
		tests = before.With("", candidates)
	}
	return failToPass{suite.Head.Sample(tests), before}, err
}

// failsUnexplained reports whether a run failed in its setup or outside its tests, and no runner has named a file that does not build.
func failsUnexplained(results lab.Results) bool {
	for _, test := range results.ByID {
		if test.Status == report.Error {
			return false
		}
	}
	return results.Unbuilt
}

// addsFileWithTests reports whether the change adds a file of the product that has its tests inside it.
func (p *prover) addsFileWithTests() bool {
	return slices.ContainsFunc(p.files, func(f diff.File) bool { return !f.Old.Exists() && f.ChangesInlineTests() })
}

// confirmFailToPass sees that the tests come out alike each time, and do more than name the new code.
func (p *prover) confirmFailToPass(ctx context.Context, oldCode string, t failToPass) (proof referee.Proof, err error) {
	first := subject(t.Tests)
	if t.Sample, err = p.settle(ctx, t.Sample); err != nil {
		return proof, err
	}
	failed := len(t.before.With(report.Fail, t.Tests)) > 0
	if t.Tests, err = p.failAgain(ctx, oldCode, t, failed); err != nil {
		return proof, err
	}
	if len(t.Tests) == 0 {
		return missing("%s %s the same result each time, or %s the code's text and not what it does",
			first, first.do("does not give", "do not give"), first.do("checks", "check")), nil
	}

	tests := subject(t.Tests)
	proof = holds("%s %s on the old code and %s on the new", tests, tests.do("fails", "fail"), tests.do("passes", "pass"))
	if !failed || p.testsNameNewCode() {
		if proof, err = p.seeBreakCaught(ctx, &t, failed); err != nil || !proof.Holds {
			return proof, err
		}
	}
	proof.Tests = resultsFor(t.Tests, t.statusBefore)
	return proof, p.takeBackHunks(ctx, t.Sample)
}

// failAgain repeats the run on the old code, and returns the tests that fail or hang there each time.
// failed means that some failed in the first run. The last round also shows which of them only read the source.
func (p *prover) failAgain(ctx context.Context, oldCode string, t failToPass, failed bool) ([]report.Test, error) {
	repeats := 0 // what does not build will not build the next time either
	switch {
	case failed:
		repeats = rounds
	case t.before.Hung:
		repeats = 1 // each run takes its whole time limit
	}
	for round := 1; round <= repeats && len(t.Tests) > 0; round++ {
		commit := oldCode
		if round == rounds {
			var err error
			if commit, err = p.withNewLinesAsComments(ctx, oldCode); err != nil {
				return nil, err
			}
		}
		again, err := p.try(ctx, commit, t.Sample, round)
		if err != nil {
			return nil, err
		}
		t.Tests = slices.DeleteFunc(t.Tests, func(test report.Test) bool {
			status := again.ByID[test.ID()].Status
			hangs := status == "" && again.Hung
			return status != report.Fail && !hangs
		})
	}
	return t.Tests, nil
}

func (t failToPass) statusBefore(test report.Test) string {
	switch {
	case t.before.ByID[test.ID()].Status == report.Fail, t.before.Hung:
		return string(report.Fail)
	case t.before.Unbuilt:
		return string(report.Error)
	}
	return "absent"
}

// seeBreakCaught is for tests that may fail on the old code only because it lacks a name.
// failed means that they ran there, and failed. If not, t is narrowed to those that catch the break.
func (p *prover) seeBreakCaught(ctx context.Context, t *failToPass, failed bool) (referee.Proof, error) {
	search, err := p.firstCaught(ctx, p.Head.Commit, t.Sample, p.breaksInNewCode())
	if !failed && len(search.by) > 0 {
		t.Tests = search.by
	}
	tests := subject(t.Tests)
	how := tests.do("does not build or load", "do not build or load")
	switch {
	case failed:
		how = tests.do("fails", "fail")
	case t.before.Hung:
		how = tests.do("does not end", "do not end")
	}
	switch {
	case err != nil:
		return referee.Proof{}, err
	case search.caught != nil:
		return holds("%s %s on the old code, %s on the new, and %s with %s", tests, how,
			tests.do("passes", "pass"), tests.do("fails again", "fail again"), search.caught), nil
	case search.survived == 0:
		const unbroken = "%s %s on the old code, and dojo found no way to break the new code and see more%s"
		return missing(unbroken, tests, how, p.lateness()), nil
	}
	return missing("%s %s on the old code, but also %s when the new code is broken, as with %s",
		tests, how, tests.do("passes", "pass"), search.survivor), nil
}
