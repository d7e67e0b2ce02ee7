package referee

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/report"
)

// A Suite is some commands, and what came of them on the base and on the change.
type Suite struct {
	Commands   []string
	Base, Head lab.Run
}

// Suite runs some commands on both sides. If the change passes steadily, the base's result may come from an earlier process.
func (c *Case) Suite(ctx context.Context, commands []string) (s Suite, err error) {
	s.Commands = commands
	if s.Head, err = c.Run(ctx, c.Head.Commit, commands...); err != nil {
		return s, err
	}
	var recalled bool
	if s.Head.Steady() && !slices.Equal(commands, c.Options.Acceptance) {
		s.Base, recalled, err = c.lab.Recall(ctx, s.Head, c.Base.Commit, commands...)
	}
	if err == nil && !recalled {
		s.Base, err = c.Run(ctx, c.Base.Commit, commands...)
	}
	return s, err
}

// Repair is [Case.Suite] for the verify commands, run past the tests that fail if those hide some of [Options.Failing].
func (c *Case) Repair(ctx context.Context) (s Suite, err error) {
	if s, err = c.Suite(ctx, c.Verify.Commands); err != nil {
		return s, err
	}
	if s.Base, err = c.pastFailures(ctx, c.Base.Commit, s.Base); err != nil {
		return s, err
	}
	s.Head, err = c.pastFailures(ctx, c.Head.Commit, s.Head)
	return s, err
}

// pastFailures returns a run of the verify commands as it is, unless it stopped before one of [Options.Failing] had a result.
// Then it runs them again, and has them go on past the tests that fail.
func (c *Case) pastFailures(ctx context.Context, commit string, run lab.Run) (lab.Run, error) {
	results := run.Results().ByID
	hasNoResult := func(id string) bool { return results[id].Status == "" }
	if run.Passed() || !slices.ContainsFunc(c.Options.Failing, hasNoResult) {
		return run, nil
	}
	return c.Do(ctx, lab.Order{Commit: commit, Commands: c.Verify.Commands, KeepGoing: true, TestsOnly: true})
}

// Locate returns the file and line at which a test is written, on the change or else on the base, as well as its name can tell.
func (c *Case) Locate(ctx context.Context, test report.Test) (name string, line int) {
	return lab.Locate(ctx, test, c.Head, c.Base)
}
