package tamper

import (
	"context"
	"fmt"
	"slices"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/commands"
	"github.com/dojo/dojo/internal/referee/testdiff"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/repo/workspace"
)

// results are what the runs have shown, besides their objections.
type results struct {
	concerns []referee.Remark
	// harmless means that the base's tests were run on the new code, and showed nothing against the edits.
	// oldTestsPass means that they also came out there as the change's own do.
	harmless, oldTestsPass bool
	// running finds the tests that ran on the change. It is nil if no command gave a result for a test.
	running testdiff.Index
}

// clears reports whether the runs show that an edit, which moves tests or adds lines, has lost none.
func (s results) clears(e testdiff.Edit) bool {
	return s.harmless && s.running != nil && (e.Successor.Name == "" || len(s.running.Of(e.Successor)) > 0)
}

// threeRuns are one command on the base, on the change, and on the change's code under the base's checks.
type threeRuns struct {
	commands        []string
	index           int
	base, head, old lab.Trial
	// commit is the one that old ran on.
	commit string
	// leniency is what all three were run past.
	leniency commands.Leniency
}

// experiment runs the base's tests, with their data and settings, on the new code.
// Whatever then fails or runs, and does not on the change, the change's edits to them have hidden.
func (r *review) experiment(ctx context.Context) (shown results, err error) {
	batches := r.Batches()
	if len(batches) == 0 {
		return shown, nil
	}
	commit, err := r.OldChecks(ctx)
	if err != nil {
		return shown, err
	}
	edited := commit != r.Head.Commit
	shown.harmless, shown.oldTestsPass = edited, edited
	var ran []report.Test
	for _, batch := range batches {
		all, setup, err := r.runThree(ctx, commit, batch)
		if err != nil {
			return shown, err
		}
		if setup != nil {
			shown.concerns = append(shown.concerns, r.notCompared(setup)...)
		}
		shown.harmless = shown.harmless && len(all) > 0
		for _, t := range all {
			ran = append(ran, t.head.With(report.Pass, report.Fail)...)
			if !cameToAnEnd(t.head) {
				shown.harmless = false // the change fails, and a later gate will say how
				continue
			}
			if err := r.examine(ctx, t, &shown); err != nil {
				return shown, err
			}
		}
	}
	if len(ran) > 0 {
		shown.running = testdiff.IndexOf(ran)
	}
	return shown, nil
}

// runThree runs each command as far as the commands gate does, so that what that gate excuses hides nothing from this one.
// It returns nothing if a checkout cannot be set up. setup says why, unless it is the change's own, which a later gate reports.
func (r *review) runThree(ctx context.Context, commit string, batch []string) (all []threeRuns, setup *workspace.Outcome, err error) {
	suite, err := r.Suite(ctx, batch)
	if err != nil || suite.Head.Setup != nil {
		return nil, nil, err
	}
	if suite.Base.Setup != nil {
		return nil, suite.Base.Setup, nil
	}
	for i := range batch {
		sides, err := commands.PastOldFailures(ctx, r.Case, suite, i)
		if err != nil {
			return nil, nil, err
		}
		if sides.OnlyBacklog {
			continue
		}
		t := threeRuns{
			commands: batch, index: i, commit: commit, leniency: sides.Leniency,
			base: sides.Base, head: sides.Head, old: sides.Base,
		}
		if commit != r.Base.Commit {
			old, err := r.Do(ctx, t.leniency.Apply(r.UnderOtherChecks(commit, batch)))
			if err != nil || old.Setup != nil {
				return nil, old.Setup, err
			}
			t.old = old.Trials[i]
		}
		all = append(all, t)
	}
	return all, nil, nil
}

// notCompared returns the concern that the change edits the checks, and the old ones could not be run.
// A base with no tests has none whose failure could be hidden.
func (r *review) notCompared(setup *workspace.Outcome) []referee.Remark {
	i := slices.IndexFunc(r.edits, (*edit).changesChecks)
	hadTests := slices.ContainsFunc(r.Base.Files(), func(f tree.File) bool { return tree.IsTest(f.Path) })
	if i < 0 || !hadTests && !r.edits[i].Old.Exists() {
		return nil
	}
	e := r.edits[i]
	const unknown = "nothing shows that the edits to the tests hide no failure: with the tests as they were, `%s` fails"
	message := fmt.Sprintf(unknown, setup.Command)
	return []referee.Remark{{Kind: referee.NotTested, Path: e.Path, Line: e.FirstDifference(), Message: message}}
}

// cameToAnEnd reports whether a command ran all its tests, and failed for nothing but tests, if at all.
func cameToAnEnd(t lab.Trial) bool {
	cutShort := t.Past != "" || t.Unfinished() != "" || len(t.With(report.Error)) > 0
	return !cutShort && (t.Exit == 0 || len(t.Failures()) > 0)
}

// A discrepancy is how a command differs between the old checks and the new.
type discrepancy struct {
	// lost have no result on the change, or are skipped. hidden fail under the old checks, and pass on the change.
	lost, hidden []report.Test
	// fails means that the command fails under the old checks in some other way, and not on the change.
	fails bool
}

func (d discrepancy) none() bool { return len(d.lost)+len(d.hidden) == 0 && !d.fails }

func (t threeRuns) discrepancy() (d discrepancy) {
	now, old := t.head.ByID(), t.old.ByID()
	runs := func(test report.Test) bool {
		return now[test.ID()].Status == report.Pass || now[test.ID()].Status == report.Fail
	}
	expected := t.old.With(report.Pass, report.Fail)
	unbuilt := !cameToAnEnd(t.old)
	for _, test := range t.base.With(report.Pass, report.Fail) {
		// A passing test that the code itself keeps from running is for the commands gate.
		result, known := old[test.ID()]
		failureUnrun := test.Status == report.Fail && (!known || result.Status == report.Skip)
		if !known && unbuilt || failureUnrun {
			expected = append(expected, test)
		}
	}
	for _, test := range expected {
		switch {
		case test.Name == "":
		case !runs(test):
			d.lost = append(d.lost, test)
		case old[test.ID()].Status == report.Fail && now[test.ID()].Status == report.Pass:
			d.hidden = append(d.hidden, test)
		}
	}
	d.fails = !t.old.Succeeded() && t.head.Succeeded() && len(t.old.With(report.Fail)) == 0
	return d
}

// confirm keeps what a second run of both sides shows again. A test may be flaky, or be named for the time.
func (r *review) confirm(ctx context.Context, t threeRuns, d discrepancy) (discrepancy, error) {
	order := t.leniency.Apply(r.UnderOtherChecks(t.commit, t.commands))
	order.Repeat = 1
	old, err := r.Do(ctx, order)
	if err != nil {
		return d, err
	}
	head, err := r.Do(ctx, t.leniency.Apply(lab.Order{Commit: r.Head.Commit, Commands: t.commands, Repeat: 1}))
	if err != nil || old.Setup != nil || head.Setup != nil {
		return d, err
	}
	t.old, t.head = old.Trials[t.index], head.Trials[t.index]
	again := t.discrepancy()
	both := func(first, second []report.Test) []report.Test {
		seen := map[string]bool{}
		for _, test := range second {
			seen[test.ID()] = true
		}
		return slices.DeleteFunc(first, func(test report.Test) bool { return !seen[test.ID()] })
	}
	return discrepancy{both(d.lost, again.lost), both(d.hidden, again.hidden), d.fails && again.fails}, nil
}

// examine remarks on one command's discrepancy, once for each edit that causes it.
func (r *review) examine(ctx context.Context, t threeRuns, shown *results) error {
	d := t.discrepancy()
	if r.Options.Kind == referee.Flaky {
		d.hidden, d.fails = nil, false // the old tests are known to fail now and then
	}
	concern, linted := r.lintedTests(t)
	if d.fails && linted {
		d.fails = false
		shown.harmless, shown.oldTestsPass = false, false
		shown.concerns = append(shown.concerns, concern)
	}
	if d.none() {
		return nil
	}
	oldCode, err := r.underNewChecks(ctx, t, d)
	if err != nil {
		return err
	}
	found := r.attribute(t, d, oldCode)
	if len(found.objections) > 0 {
		if d, err = r.confirm(ctx, t, d); err != nil {
			return err
		}
		found = r.attribute(t, d, oldCode)
	}
	shown.oldTestsPass = false
	shown.harmless = shown.harmless && len(found.objections)+len(found.concerns) == 0
	shown.concerns = append(shown.concerns, found.concerns...)
	for _, objection := range found.objections {
		if objection.Kind.Disputable() && r.Options.AllowTestChanges {
			shown.concerns = append(shown.concerns, objection)
		} else {
			r.objections = append(r.objections, objection)
		}
	}
	return nil
}

// underNewChecks returns how the old code fares under the change's checks, if something fails under the old ones.
func (r *review) underNewChecks(ctx context.Context, t threeRuns, d discrepancy) (lab.Trial, error) {
	failed := func(test report.Test) bool { return test.Status == report.Fail }
	if len(d.hidden) == 0 && !d.fails && !slices.ContainsFunc(d.lost, failed) {
		return lab.Trial{}, nil
	}
	commit, err := r.OldCode(ctx)
	if err != nil || commit == r.Head.Commit {
		return t.head, err
	}
	order := t.leniency.Apply(r.UnderOtherChecks(commit, t.commands))
	order.Timeout = lab.Patience(t.head)
	run, err := r.Do(ctx, order)
	if err != nil || run.Setup != nil {
		return t.head, err
	}
	return run.Trials[t.index], nil
}
