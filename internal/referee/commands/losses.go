package commands

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/referee"
)

// lost returns the tests that pass on the base, and are skipped on the change or have no result there.
// One that may have moved, since a new test has its title, is not among them.
func (p pair) lost() (lost []report.Test) {
	before, after := p.base.ByID(), p.head.ByID()
	units := map[string]bool{}
	arrivals := map[string]int{}
	for _, test := range p.head.Tests() {
		units[test.Unit] = true
		if _, old := before[test.ID()]; !old && test.Status == report.Pass {
			arrivals[title(test)]++
		}
	}
	for _, test := range p.base.With(report.Pass) {
		now, present := after[test.ID()]
		switch {
		case present && now.Status != report.Skip:
		case test.Name == "" && units[test.Unit]: // the file counted as one test, and now has tests of its own
		case !present && arrivals[title(test)] > 0:
			arrivals[title(test)]--
		default:
			lost = append(lost, test)
		}
	}
	return lost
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

// losses judges a change that has no new failure by the tests that its code keeps from running.
// Those that go with an edit to the tests are the tamper gate's to judge.
func (j *judgement) losses(ctx context.Context, p pair) (referee.Verdict, error) {
	lost, err := j.lostToCode(ctx, p)
	if err != nil || len(lost) == 0 {
		return p.passed(), err
	}
	// A test's name may hold a time or a random number, and a result may be old. Only what passes twice counts.
	again, err := j.Do(ctx, p.leniency().Apply(lab.Order{Commit: j.Base.Commit, Commands: j.commands, Repeat: 1}))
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

	remark := referee.Remark{Kind: referee.TestLost}
	remark.Message = fmt.Sprintf("these pass on the base, and `%s` no longer runs them: %s", p.head.Command, lab.Names(lost))
	remark.Path, remark.Line = j.Locate(ctx, lost[0])
	verdict := p.passed()
	if j.Options.AllowTestChanges || p.replaces(lost) {
		verdict.Concerns = []referee.Remark{remark}
	} else {
		verdict.Objections = []referee.Remark{remark}
	}
	return verdict, nil
}

// replaces reports whether some lost tests may have new names, as those that are named for the product's data do.
func (p pair) replaces(lost []report.Test) bool {
	before, after := p.base.ByID(), p.head.ByID()
	skipped := slices.ContainsFunc(lost, func(t report.Test) bool { return after[t.ID()].Status == report.Skip })
	return !skipped && slices.ContainsFunc(p.head.With(report.Pass), func(t report.Test) bool { return before[t.ID()].Status == "" })
}

// lostToCode returns those of the lost tests that the base's own tests and settings do not run on the new code either.
func (j *judgement) lostToCode(ctx context.Context, p pair) ([]report.Test, error) {
	lost := p.lost()
	if len(lost) == 0 {
		return nil, nil
	}
	commit, err := j.OldChecks(ctx)
	if err != nil || commit == j.Head.Commit {
		return lost, err
	}
	run, err := j.Do(ctx, p.leniency().Apply(j.UnderOtherChecks(commit, j.commands)))
	if err != nil || run.Setup != nil {
		return lost, err
	}
	old := run.Trials[p.index]
	results, unbuilt := old.ByID(), len(old.With(report.Error)) > 0
	return slices.DeleteFunc(lost, func(t report.Test) bool {
		status := results[t.ID()].Status
		return status == report.Pass || status == report.Fail || status == "" && unbuilt
	}), nil
}
