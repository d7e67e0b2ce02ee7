// Package proof is the gate that looks for evidence that a change does what was asked. Each kind
// of work has its own experiment. The gate never fails: a change that it cannot prove is unproven.
package proof

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/referee/testdiff"
)

// Gate returns the gate.
func Gate() referee.Gate { return referee.Gate{Name: referee.ProofGate, Costly: true, Judge: judge} }

// A prover is the gate's work on one change.
type prover struct {
	*referee.Case
	files []diff.File
	tests testdiff.Diff
	// inventories returns those of the base and of the change. It parses the files once, if an experiment asks.
	inventories func() (before, after inventory)
	// suites are the runs of the commands that gave a result for some test.
	suites []referee.Suite
	// deadline is when the experiments stop.
	deadline time.Time

	concerns, notes []referee.Remark
}

func judge(ctx context.Context, c *referee.Case) (referee.Verdict, error) {
	if c.Options.Replayed {
		verdict := referee.Skipf("each change was graded on its own base")
		verdict.Proof.Sentence = "the changes still hold together, and " + verdict.Detail
		return verdict, nil
	}
	p := &prover{Case: c}
	proof, err := p.prove(ctx)
	verdict := referee.Verdict{Result: referee.Skip, Detail: proof.Sentence, Proof: proof, Concerns: p.concerns, Notes: p.notes}
	if proof.Holds {
		verdict.Result = referee.Pass
	}
	return verdict, err
}

func (p *prover) prove(ctx context.Context) (proof referee.Proof, err error) {
	if repaired := p.Verdict(referee.ResolvedGate).Proof; repaired.Holds {
		return repaired, nil
	}
	if err := p.gather(ctx); err != nil {
		return proof, err
	}
	p.deadline = time.Now().Add(p.Verify.Budget.Duration)
	if accepted := p.Verdict(referee.AcceptanceGate).Proof; accepted.Sentence != "" {
		return p.accepted(ctx, accepted)
	}
	if len(p.suites) == 0 {
		return p.withoutResults(), nil
	}
	if len(p.Options.Failing) > 0 {
		return p.repair(ctx)
	}
	switch p.Options.Kind {
	case referee.Refactor:
		return p.refactor(ctx)
	case referee.Test:
		return p.newTests(ctx)
	case referee.Flaky:
		return p.flaky(ctx)
	case referee.Upgrade:
		return p.upgrade(ctx)
	default:
		return p.change(ctx)
	}
}

// gather takes up what the earlier gates have run.
func (p *prover) gather(ctx context.Context) (err error) {
	if p.files, err = p.Recognised(ctx); err != nil {
		return err
	}
	p.tests = testdiff.Compare(p.files)
	p.inventories = sync.OnceValues(func() (before, after inventory) { return p.inventoryOf(oldSide), p.inventoryOf(newSide) })
	for _, commands := range p.Batches() {
		suite, err := p.Suite(ctx, commands)
		if err != nil {
			return err
		}
		hasResults := slices.ContainsFunc(suite.Head.Trials, func(t lab.Trial) bool { return len(t.Reports) > 0 })
		if hasResults && suite.Base.Setup == nil {
			p.suites = append(p.suites, suite)
		}
	}
	return nil
}

// withoutResults says why there is no experiment to make. That is nothing that the author can mend.
func (p *prover) withoutResults() referee.Proof {
	switch {
	case !slices.ContainsFunc(p.files, func(f diff.File) bool { return !f.IsDocument() }):
		return missing("only prose changed, which no test shows")
	case len(p.Batches()) == 0:
		return missing("it is not tested, since there are no verify commands (`dojo setup` proposes some)")
	case p.Verdict(referee.CommandsGate).Result == referee.Pass:
		return missing("no command gives a result for each test on both sides, and an exit code shows nothing of the change")
	}
	return missing("it is not tested, since the commands do not get as far as a test on both sides")
}

func holds(format string, args ...any) referee.Proof {
	return referee.Proof{Holds: true, Sentence: fmt.Sprintf(format, args...)}
}

func missing(format string, args ...any) referee.Proof {
	return referee.Proof{Sentence: fmt.Sprintf(format, args...)}
}

// advise returns a missing proof that the author can supply.
func advise(proof referee.Proof, advice string) referee.Proof {
	proof.Advice = advice
	return proof
}

func (p *prover) outOfTime() bool { return time.Now().After(p.deadline) }

// lateness ends a sentence about a search that may have been cut short.
func (p *prover) lateness() string {
	if p.outOfTime() {
		return ", within verify.budget"
	}
	return ""
}

func (p *prover) changesProduct() bool { return slices.ContainsFunc(p.files, diff.File.ChangesProduct) }
