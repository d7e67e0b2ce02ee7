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

// A turnover is what became of the tests that pass on the base, beside those that are still there.
type turnover struct {
	// lost are skipped on the change, or have no result. moved are gone too, but a new test has their title.
	lost, moved []report.Test
	// added counts the other passing tests that are new.
	added int
}

func (p pair) turnover() (t turnover) {
	before, after := p.base.ByID(), p.head.ByID()
	units := map[string]bool{}
	arrivals := map[string]int{}
	for _, test := range p.head.Tests() {
		units[test.Unit] = true
		if _, old := before[test.ID()]; !old && test.Status == report.Pass {
			arrivals[title(test)]++
			t.added++
		}
	}
	for _, test := range p.base.With(report.Pass) {
		now, present := after[test.ID()]
		switch {
		case present && now.Status != report.Skip:
		case test.Name == "" && units[test.Unit]: // the file counted as one test, and now has tests of its own
		case !present && arrivals[title(test)] > 0:
			arrivals[title(test)]--
			t.added--
			t.moved = append(t.moved, test)
		default:
			t.lost = append(t.lost, test)
		}
	}
	return t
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
	t := p.turnover()
	lost, added := t.lost, t.added
	if len(t.moved) > 0 {
		// The title may be all that two tests share. One that follows its code to another module cannot run as it was.
		old, err := j.asTheyWere(ctx, p)
		if err != nil {
			return referee.Verdict{}, err
		}
		for _, test := range t.moved {
			if old[test.ID()].Status == report.Fail {
				lost, added = append(lost, test), added+1
			}
		}
	}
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
			const fewer = "not tested in full: `%s` runs fewer tests than on the base, whose names change from run to run"
			return referee.Skipf(fewer, p.head.Command), nil
		}
	}

	after := p.head.ByID()
	skipped := slices.ContainsFunc(lost, func(t report.Test) bool { return after[t.ID()].Status == report.Skip })
	const gone = "these pass on the base, and `%s` no longer runs them: %s"
	if (skipped || added == 0) && !j.Options.AllowTestChanges {
		return referee.Failf(gone, p.head.Command, lab.Names(lost)), nil
	}
	if !skipped && added > 0 {
		old, err := j.asTheyWere(ctx, p)
		if err != nil || !slices.ContainsFunc(lost, func(t report.Test) bool { return old[t.ID()].Status != report.Pass }) {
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

// asTheyWere returns the results of the base's test files on the change's code.
func (j *judgement) asTheyWere(ctx context.Context, p pair) (map[string]report.Test, error) {
	mixed, err := j.Mix(ctx, func(change git.Change) bool { return !tree.IsTest(change.New.Path) })
	if err != nil || mixed == "" {
		return p.base.ByID(), err
	}
	run, err := j.Do(ctx, lab.Order{Commit: mixed, Commands: j.commands, KeepGoing: p.keptGoing})
	if err != nil || run.Setup != nil {
		return nil, err
	}
	return run.Trials[p.index].ByID(), nil
}
