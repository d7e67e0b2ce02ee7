package commands

import (
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
)

// lost returns the tests that pass on the base, and that the change skips or gives no result for.
func (p pair) lost() []report.Test {
	lost, _ := p.turnover()
	return lost
}

// turnover returns the tests that are lost, and the passing tests that are new. One that has only moved is in neither.
func (p pair) turnover() (lost, added []report.Test) {
	before, after := p.base.ByID(), p.head.ByID()
	units := map[string]bool{}
	arrivals := map[string][]report.Test{}
	for _, t := range p.head.Tests() {
		units[t.Unit] = true
		if _, old := before[t.ID()]; !old && t.Status == report.Pass {
			arrivals[title(t)] = append(arrivals[title(t)], t)
		}
	}
	for _, t := range p.base.With(report.Pass) {
		now, present := after[t.ID()]
		switch {
		case present && now.Status != report.Skip:
		case t.Name == "" && units[t.Unit]: // the file counted as one test, and now has tests of its own
		case !present && len(arrivals[title(t)]) > 0:
			arrivals[title(t)] = arrivals[title(t)][1:]
		default:
			lost = append(lost, t)
		}
	}
	for _, tests := range arrivals {
		added = append(added, tests...)
	}
	return lost, added
}

// title returns a test's own name, without those of the groups and modules that it lies in.
func title(t report.Test) string {
	name := t.Name
	for _, separator := range []string{" > ", "::"} {
		if i := strings.LastIndex(name, separator); i >= 0 {
			name = name[i+len(separator):]
		}
	}
	return name
}

// losses judges a change that has no new failure by the tests that it no longer runs.
func (j *judgement) losses(ctx context.Context, p pair) (referee.Verdict, error) {
	lost, added := p.turnover()
	if len(lost) == 0 {
		return p.passed(), nil
	}
	// A test's name may hold a time or a random number, and a result may be old. Only what passes twice counts.
	again, err := j.baseAgain(ctx, p)
	if err != nil {
		return referee.Verdict{}, err
	}
	if again.Setup == nil && again.Trials[p.index].Gap() == "" {
		steady := again.Trials[p.index].ByID()
		lost = slices.DeleteFunc(lost, func(t report.Test) bool { return steady[t.ID()].Status != report.Pass })
		asMany := len(p.head.With(report.Pass)) >= len(again.Trials[p.index].With(report.Pass))
		if len(lost) == 0 && asMany {
			return p.passed(), nil
		}
		if len(lost) == 0 {
			return referee.Skipf("not tested in full: `%s` runs fewer tests than on the base, whose names change from run to run", p.head.Command), nil
		}
	}

	after := p.head.ByID()
	skipped := slices.ContainsFunc(lost, func(t report.Test) bool { return after[t.ID()].Status == report.Skip })
	const gone = "these pass on the base, and `%s` no longer runs them: %s"
	if (skipped || len(added) == 0) && !j.Options.AllowTestChanges {
		return referee.Failf(gone, p.head.Command, lab.Names(lost)), nil
	}
	if !skipped && len(added) > 0 {
		if hold, err := j.holdAsTheyWere(ctx, p, lost); hold || err != nil {
			verdict := p.passed()
			verdict.Detail += "\nthese are replaced by other tests, and pass on the new code as they were: " + lab.Names(lost)
			return verdict, err
		}
	}
	return referee.Skipf("not tested in full: "+gone+"\n%v", p.head.Command, lab.Names(lost), p.passed().Detail), nil
}

// baseAgain runs the commands on the base a second time, once for all of them.
func (j *judgement) baseAgain(ctx context.Context, p pair) (lab.Run, error) {
	if run, ok := j.repeats[p.keptGoing]; ok {
		return run, nil
	}
	run, err := j.Do(ctx, lab.Order{Commit: j.Base.Commit, Commands: j.commands, KeepGoing: p.keptGoing, Afresh: true})
	j.repeats[p.keptGoing] = run
	return run, err
}

// holdAsTheyWere reports whether some tests pass when the base's test files are run on the change's code.
func (j *judgement) holdAsTheyWere(ctx context.Context, p pair, tests []report.Test) (bool, error) {
	isCode := func(change git.Change) bool { return !tree.IsTest(change.New.Path) }
	if !slices.ContainsFunc(j.Changes, isCode) {
		return true, nil // that is the base
	}
	mixed, err := j.Mix(ctx, isCode)
	if err != nil {
		return false, err
	}
	run, err := j.Do(ctx, lab.Order{Commit: mixed, Commands: j.commands, KeepGoing: p.keptGoing})
	if err != nil || run.Setup != nil {
		return false, err
	}
	results := run.Trials[p.index].ByID()
	return !slices.ContainsFunc(tests, func(t report.Test) bool { return results[t.ID()].Status != report.Pass }), nil
}
