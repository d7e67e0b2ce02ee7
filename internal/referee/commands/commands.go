// Package commands is the gate that runs the repository's verify
// commands, and holds the change to every test that the base passes.
package commands

import (
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/git"
)

// Gate returns the gate.
func Gate() referee.Gate { return referee.Gate{Name: referee.CommandsGate, Costly: true, Judge: judge} }

func judge(ctx context.Context, c *referee.Case) (referee.Verdict, error) {
	verify := c.Verify
	code := slices.ContainsFunc(c.Changes, func(change git.Change) bool { return !referee.IsProse(change) })
	var commands []string
	if code {
		commands = verify.Commands
	}
	if slices.ContainsFunc(c.Changes, referee.IsProse) {
		commands = slices.Concat(commands, verify.DocsCommands)
	}
	none := referee.Skipf("not tested: there are no verify commands (`dojo setup` proposes some)")
	switch {
	case len(commands) == 0 && code:
		return none, nil
	case len(commands) == 0:
		return referee.Skipf("not tested: only prose changed"), nil
	}
	j := &judgement{Case: c, commands: commands, repeats: map[bool]lab.Run{}}
	verdict, err := j.judge(ctx)
	if verdict.Result == referee.Pass && code && len(verify.Commands) == 0 {
		none.Detail += "\n" + verdict.Detail
		return none, err
	}
	c.Tested = verdict.Result == referee.Pass
	return verdict, err
}

// A judgement is the work of the gate on one change.
type judgement struct {
	*referee.Case
	commands []string
	// base and head are the plain runs. repeats holds the base's second run, by whether it kept going.
	base, head lab.Run
	repeats    map[bool]lab.Run
}

func (j *judgement) judge(ctx context.Context) (verdict referee.Verdict, err error) {
	if j.head, err = j.Run(ctx, j.Head.Commit, j.commands...); err != nil {
		return verdict, err
	}
	if err := j.runBase(ctx); err != nil {
		return verdict, err
	}
	if j.head.Setup != nil && j.base.Setup == nil {
		return referee.Failf("the checkout can no longer be set up: %v", j.head.Setup), nil
	} else if j.head.Setup != nil {
		return referee.Skipf("not tested: the base cannot be set up either: %v", j.head.Setup), nil
	}

	var verdicts []referee.Verdict
	if len(j.head.Missing) > 0 {
		verdicts = append(verdicts, referee.Skipf("not tested in full: this clone lacks %s", strings.Join(j.head.Missing, ", ")))
	}
	for i := range j.commands {
		verdict, err := j.judgeCommand(ctx, i)
		if err != nil {
			return verdict, err
		}
		verdicts = append(verdicts, verdict)
	}
	return referee.Combine(verdicts), nil
}

// runBase finds out what the base passes. A result from an earlier process serves only while nothing is held against the change.
func (j *judgement) runBase(ctx context.Context) (err error) {
	var recalled bool
	if j.head.Steady() {
		j.base, recalled, err = j.Recall(ctx, j.head, j.Base.Commit, j.commands...)
	}
	if err != nil || recalled {
		return err
	}
	j.base, err = j.Run(ctx, j.Base.Commit, j.commands...)
	return err
}
