package proof

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/sys/display"
)

// mainSuite returns the suite of the verify commands or, if they give no results, of the acceptance command.
func (p *prover) mainSuite() referee.Suite { return p.suites[len(p.suites)-1] }

// refactor sees the base's tests pass unedited, and notice when each changed function is broken.
func (p *prover) refactor(ctx context.Context) (referee.Proof, error) {
	suite := p.mainSuite()
	commit, err := p.OldChecks(ctx)
	if err != nil {
		return referee.Proof{}, err
	}
	run, err := p.Do(ctx, p.UnderOtherChecks(commit, suite.Commands))
	if err != nil {
		return referee.Proof{}, err
	}
	old := suite.Base.Sample(suite.Base.SteadyPasses()).Whole()
	old.Patience = max(old.Patience, lab.Patience(run.Trials...))
	if len(old.Tests) == 0 {
		return missing("no test passes on the base, so none can show that behaviour is kept"), nil
	}
	if now := run.Results(); !now.Passes(old.Tests) {
		broken := slices.DeleteFunc(slices.Clone(old.Tests), func(t report.Test) bool { return now.Passes([]report.Test{t}) })
		const advice = "Keep the names and the behaviour that the existing tests rely on, and undo your edits to those tests."
		return advise(missing("the base's tests do not pass unedited: %s", lab.Names(broken)), advice), nil
	}

	if proof, err := p.findNewBehaviour(ctx, suite); err != nil || proof.Sentence != "" {
		return proof, err
	}

	targets, unreadable := p.refactored()
	switch {
	case unreadable != "":
		return missing("dojo cannot break %s, so it cannot see whether the tests would notice", unreadable), nil
	case len(targets) == 0:
		return missing("the base's tests pass unedited, but no function has changed that they could vouch for"), nil
	}
	var noticing []report.Test
	for _, t := range targets {
		found, err := p.seeNoticed(ctx, commit, old, t)
		switch {
		case err != nil:
			return referee.Proof{}, err
		case found.caught == nil && found.survived > 0:
			const advice = "The existing tests do not guard that code, and new ones cannot show that it behaves as it did. " +
				"If the task can do without changing it, leave it as it was."
			return advise(missing("the base's tests also pass with %s", found.survivor), advice), nil
		case found.caught == nil:
			return missing("dojo found no way to break the code at %s:%d%s", t.path, max(t.Line, 1), p.lateness()), nil
		}
		if len(found.by) > 0 && !slices.Contains(noticing, found.by[0]) {
			noticing = append(noticing, found.by[0])
		}
	}
	proof := holds("the base's %s unedited, and a test fails when %s is broken",
		display.Count(len(old.Tests), "test")+subject(old.Tests).do(" passes", " pass"), describeTargets(targets))
	proof.Tests = resultsFor(noticing, passedBefore)
	return proof, p.examineDropped(ctx, old)
}

// findNewBehaviour returns a missing proof if one of the change's own tests tells the new code from the old.
func (p *prover) findNewBehaviour(ctx context.Context, suite referee.Suite) (referee.Proof, error) {
	passing := suite.Head.SteadyPasses()
	touched := p.touched(passing)
	if len(touched) == 0 || p.testsNeedNewCode() {
		return referee.Proof{}, nil
	}
	oldCode, err := p.OldCode(ctx)
	if err != nil {
		return referee.Proof{}, err
	}
	own := slices.DeleteFunc(passing, func(t report.Test) bool { return !touched[t.ID()] })
	before, err := p.try(ctx, oldCode, suite.Head.Sample(own).Whole(), 0)
	tests := subject(before.With(report.Fail, own))
	if err != nil || len(tests) == 0 {
		return referee.Proof{}, err
	}
	const advice = "Keep the behaviour as it was. If you have found a bug, leave it and say so."
	return advise(missing("behaviour changes: %s %s on the old code", tests, tests.do("fails", "fail")), advice), nil
}

// describeTargets names some targets in a sentence.
func describeTargets(targets []target) string {
	if len(targets) == 1 && targets[0].Name != "" {
		return "`" + targets[0].Name + "`"
	}
	return "any of the changed functions"
}

// A target is changed code, and the breaks that a test should notice one of.
type target struct {
	function
	mutants []mutant
}

// refactored returns the code that has changed, or the path of a file of it that dojo cannot read.
func (p *prover) refactored() (targets []target, unreadable string) {
	const most = 6
	known, _ := p.inventories()
	for _, f := range p.files {
		isDeletedSource := !f.New.Exists() && syntax.DialectOf(f.Path) != "" // which examineDropped looks at
		if f.Role == diff.Manifest || isDeletedSource || !f.ChangesProduct() {
			continue
		}
		changed, outside, err := changedFunctions(f)
		if err != nil || f.Unread {
			return nil, f.Path
		}
		inNewLines := onLines(f)
		for _, fn := range append(changed, redecorated(f, changed)...) {
			elsewhere := func(b syntax.Break) bool { return b.Kind > syntax.Emptied && !inNewLines(b) }
			mutants := slices.Concat(fn.breaks(isEmptied), fn.breaks(inNewLines), fn.breaks(elsewhere))
			targets = append(targets, target{fn, mutants[:min(len(mutants), most)]})
		}
		// A constant may move or be given a name. One with another value is a change like any other.
		altered := alteredConstants(f)
		for _, m := range outside.breaks(inNewLines) {
			if m.Kind == syntax.ValueChanged && (!known.has(m) || altered[m.Line]) {
				outside.Line = m.Line
				targets = append(targets, target{outside, []mutant{m}})
			}
		}
	}
	return targets, ""
}

// redecorated returns the functions of a file, but for some, whose own decorators or attributes have changed.
func redecorated(f diff.File, except []function) (found []function) {
	before, after := functionNodes(f.Path, f.Before), functionNodes(f.Path, f.After)
	functions, _ := functionsIn(f.Path, f.After) // the caller has parsed it
	for _, fn := range functions {
		// A node's line may be that of its first decorator, so the function's own is the last that begins before it ends.
		var own *syntax.Node
		for _, n := range after[fn.bare()] {
			if n.Line <= fn.End {
				own = n
			}
		}
		olds := before[fn.bare()]
		if own == nil || len(olds) == 0 {
			continue
		}
		isAlike := func(old *syntax.Node) bool { return slices.EqualFunc(old.Attrs, own.Attrs, (*syntax.Node).Equal) }
		isExcepted := func(other function) bool { return other.Line == fn.Line }
		if !slices.ContainsFunc(olds, isAlike) && !slices.ContainsFunc(except, isExcepted) {
			found = append(found, fn)
		}
	}
	return found
}

// functionNodes returns the trees of a file's named functions, by name and in order.
func functionNodes(name string, src []byte) map[string][]*syntax.Node {
	nodes := map[string][]*syntax.Node{}
	if file, err := syntax.Parse(name, src); err == nil {
		for n := range file.Root.All() {
			if n.Is(syntax.Func) && n.Text != "" {
				nodes[n.Text] = append(nodes[n.Text], n)
			}
		}
	}
	return nodes
}

// seeNoticed looks for a break of a target that some tests notice. A crash will do if no other break builds.
func (p *prover) seeNoticed(ctx context.Context, commit string, s lab.Sample, t target) (search, error) {
	found, err := p.firstCaught(ctx, commit, s, t.mutants)
	if err == nil && found.caught == nil && found.survived == 0 {
		found, err = p.firstCaught(ctx, commit, s, t.breaks(isCrash))
	}
	return found, err
}
