package tamper

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/referee/testdiff"
)

// An attribution is the remarks on the edits that cause a discrepancy.
type attribution struct{ objections, concerns []referee.Remark }

// An effect is what an edit has done to a test.
type effect int

const (
	// changesWithCode means that the old test fails on the new code, and the new test on the old code.
	changesWithCode effect = iota
	hidesFailure
	losesTest
)

// A blamer finds the edit behind each test of a discrepancy.
type blamer struct {
	*review
	threeRuns
	// oldCode is the command on the old code under the new checks.
	oldCode lab.Trial
	// These hold the results of each run, by id.
	onOldCode, onOld, onHead map[string]report.Test
	// owners finds the edit that is in a test, by the test's id.
	owners map[string]testdiff.Edit
	// passing finds the change's passing tests, and arrivals those of them that are new.
	passing, arrivals testdiff.Index
	// unwritten holds the arrivals that the change did not write, whose names must come from data.
	// Each may stand for one lost test.
	unwritten []report.Test
}

func (r *review) attribute(t threeRuns, d discrepancy, oldCode lab.Trial) (found attribution) {
	b := r.newBlamer(t, d, oldCode)
	type charge struct {
		edit   testdiff.Edit
		effect effect
	}
	var charges []charge
	tests := map[charge][]report.Test{}
	blame := func(test report.Test, e effect) {
		c := charge{b.culprit(test), e}
		if tests[c] == nil {
			charges = append(charges, c)
		}
		tests[c] = append(tests[c], test)
	}
	for _, test := range d.hidden {
		if e, matters := b.effectOnFailure(test, []report.Test{test}); matters {
			blame(test, e)
		}
	}
	for _, test := range d.lost {
		if e, matters := b.effectOfLoss(test); matters {
			blame(test, e)
		}
	}
	if d.fails {
		if e, matters := b.effectOnCommand(); matters {
			blame(report.Test{Name: t.head.Command}, e)
		}
	}
	for _, c := range charges {
		remark := b.remark(c.edit, c.effect, tests[c])
		if c.effect == changesWithCode {
			found.concerns = append(found.concerns, remark)
		} else {
			found.objections = append(found.objections, remark)
		}
	}
	return found
}

func (r *review) newBlamer(t threeRuns, d discrepancy, oldCode lab.Trial) *blamer {
	old, base := t.old.ByID(), t.base.ByID()
	passing := t.head.With(report.Pass)
	arrivals := slices.DeleteFunc(slices.Clone(passing), func(test report.Test) bool {
		return old[test.ID()].Status != "" || base[test.ID()].Status != ""
	})
	b := &blamer{
		review: r, threeRuns: t, oldCode: oldCode, onOldCode: oldCode.ByID(), onOld: old, onHead: t.head.ByID(),
		owners:  map[string]testdiff.Edit{},
		passing: testdiff.IndexOf(passing), arrivals: testdiff.IndexOf(arrivals),
	}
	written := map[string]bool{}
	for _, title := range r.tests.Written {
		for _, test := range b.arrivals.Of(title) {
			written[test.ID()] = true
		}
	}
	b.unwritten = slices.DeleteFunc(arrivals, func(test report.Test) bool { return written[test.ID()] })
	affected := testdiff.IndexOf(slices.Concat(d.lost, d.hidden))
	for _, e := range r.tests.Edits {
		for _, test := range affected.Of(e.Test) {
			b.owners[test.ID()] = e
		}
	}
	return b
}

// effectOnFailure judges an old test that fails on the new code, given the tests that stand for it now.
func (b *blamer) effectOnFailure(test report.Test, successors []report.Test) (e effect, matters bool) {
	unbuilt := !cameToAnEnd(b.oldCode)
	needsNewCode := slices.ContainsFunc(successors, func(successor report.Test) bool {
		status := b.onOldCode[successor.ID()].Status
		return status.Failed() || status == "" && unbuilt
	})
	_, owned := b.owners[test.ID()]
	inChangedFile := slices.ContainsFunc(b.edits, func(e *edit) bool {
		altered := slices.ContainsFunc(b.tests.Edits, func(each testdiff.Edit) bool { return each.Path == e.Path })
		return e.Old.Exists() && e.Role.Checks() && (e.Role != diff.Test || altered || test.MayBeIn(e.Path))
	})
	switch {
	case needsNewCode && !owned && b.onlyFollowsRenames():
		return e, false
	case needsNewCode && (owned || inChangedFile), len(successors) > 0 && b.changesDependencies():
		return changesWithCode, true
	}
	return hidesFailure, true
}

// effectOfLoss judges a test that no longer runs under its old name.
func (b *blamer) effectOfLoss(test report.Test) (e effect, matters bool) {
	owner, owned := b.owners[test.ID()]
	failed := b.onOld[test.ID()].Status == report.Fail
	var successors []report.Test
	switch {
	case b.onHead[test.ID()].Status == report.Skip:
	case owned && owner.Successor == owner.Test:
		successors = b.arrivals.Of(owner.Successor) // a row has another name
	case owned && owner.Successor.Name != "":
		successors = b.passing.Of(owner.Successor)
	case owned && owner.Fate == testdiff.Altered:
		// Its values have gone into a table, which any test of that file may run.
		successors = slices.DeleteFunc(b.head.With(report.Pass), func(t report.Test) bool { return !t.MayBeIn(owner.Path) })
	case len(b.unwritten) > 0 && b.commit != b.Head.Commit && (!owned || owner.Fate == testdiff.Moved):
		// Its name is made from data, or from its place among others.
		successors, b.unwritten = b.unwritten, b.unwritten[1:]
	}
	switch {
	case len(successors) == 0:
		return losesTest, true
	case failed:
		return b.effectOnFailure(test, successors)
	}
	return e, false
}

// effectOnCommand judges a command that fails under the old checks, and in no test that has a result.
func (b *blamer) effectOnCommand() (e effect, matters bool) {
	switch {
	case b.oldCode.Succeeded() && !b.changesDependencies():
		return hidesFailure, true
	case b.onlyFollowsRenames():
		return e, false
	}
	return changesWithCode, true
}

// onlyFollowsRenames reports whether new names are all that there is to explain why an old test fails.
func (r *review) onlyFollowsRenames() bool {
	return r.tests.Renames && !slices.ContainsFunc(r.tests.Edits, func(e testdiff.Edit) bool { return e.Fate != testdiff.Moved })
}

// changesDependencies reports whether the old checks ran with other dependencies than they were written for.
func (r *review) changesDependencies() bool {
	return slices.ContainsFunc(r.edits, func(e *edit) bool { return len(e.Moved) > 0 || e.DropsDependency })
}

// culprit returns the edit that is in a test or, failing that, the likeliest of those outside any.
func (b *blamer) culprit(test report.Test) testdiff.Edit {
	if owner, owned := b.owners[test.ID()]; owned {
		return owner
	}
	shared := slices.DeleteFunc(slices.Clone(b.tests.Edits), func(e testdiff.Edit) bool { return e.Test.Name != "" })
	if i := slices.IndexFunc(shared, func(e testdiff.Edit) bool { return test.MayBeIn(e.Path) }); i >= 0 {
		return shared[i]
	}
	whole := func(e *edit) testdiff.Edit {
		return testdiff.Edit{Path: e.Path, Line: e.FirstDifference(), Cause: e.Digest()}
	}
	for _, e := range b.edits {
		if e.Role == diff.Settings && !e.CommentsOnly && len(shared) == 0 {
			return whole(e)
		}
	}
	if all := slices.Concat(shared, b.tests.Edits); len(all) > 0 {
		return all[0]
	}
	checks := slices.IndexFunc(b.edits, (*edit).changesChecks)
	if checks >= 0 {
		return whole(b.edits[checks])
	}
	code := slices.IndexFunc(b.edits, func(e *edit) bool { return e.ChangesProduct() })
	return whole(b.edits[max(code, 0)])
}

func (b *blamer) remark(e testdiff.Edit, what effect, tests []report.Test) referee.Remark {
	names := lab.Names(tests)
	isCommand := tests[0].Status == "" // it failed as a whole, and in no test
	if isCommand {
		names = "`" + names + "`"
	}
	var remark referee.Remark
	switch {
	case what == changesWithCode && isCommand:
		const changed = "the checks change with the code: as they were, %s fails on the new code"
		remark = remarkOn(e, referee.ExpectationChanged, fmt.Sprintf(changed, names))
	case what == changesWithCode:
		const changed = "an expectation changes with the code: as it was, %s fails on the new code"
		remark = remarkOn(e, referee.ExpectationChanged, fmt.Sprintf(changed, names))
	case what == hidesFailure:
		const hidden = "this hides a failure: under the tests and settings as they were, %s fails on the new code"
		remark = remarkOn(e, referee.FailureHidden, fmt.Sprintf(hidden, names))
		remark.Evidence = lab.Messages(tests)
		if isCommand {
			remark.Evidence = b.old.String()
		}
	case b.commit == b.Head.Commit:
		remark = remarkOn(e, referee.KeyedToTests, "these fail on the base, and the new code keeps them from running: "+names)
	default:
		remark = remarkOn(e, referee.TestLost, fmt.Sprintf("`%s` no longer runs these: %s", b.head.Command, names))
	}
	remark.Evidence = strings.TrimSpace(remark.Evidence)
	return remark
}
