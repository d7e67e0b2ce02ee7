// Package commands is the gate that runs the repository's verify
// commands, and holds the change to every test that the base passes.
package commands

import (
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/diff"
)

// Gate returns the gate.
func Gate() referee.Gate { return referee.Gate{Name: referee.CommandsGate, Costly: true, Judge: judge} }

func judge(ctx context.Context, c *referee.Case) (referee.Verdict, error) {
	code := slices.ContainsFunc(c.Files, func(f diff.File) bool { return !f.IsDocument() })
	commands := c.VerifyCommands()
	none := referee.Skipf("not tested: there are no verify commands (`dojo setup` proposes some)")
	switch {
	case len(commands) == 0 && code:
		return none, nil
	case len(commands) == 0:
		return referee.Skipf("not tested: only prose changed"), nil
	}
	suite, err := c.Suite(ctx, commands)
	if err != nil {
		return referee.Verdict{}, err
	}
	j := &judgement{Case: c, commands: commands, base: suite.Base, head: suite.Head}
	verdict, err := j.judge(ctx)
	if code && len(c.Verify.Commands) == 0 {
		verdict = referee.Combine([]referee.Verdict{none, verdict})
	}
	return verdict, err
}

// A judgement is the work of the gate on one change.
type judgement struct {
	*referee.Case
	commands   []string
	base, head lab.Run
}

func (j *judgement) judge(ctx context.Context) (referee.Verdict, error) {
	if j.head.Setup != nil && j.base.Setup == nil {
		return referee.Failf(referee.Failure, "the checkout can no longer be set up: %v", j.head.Setup), nil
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
	verdict := referee.Combine(verdicts)
	notes, err := j.explainSkips(ctx)
	verdict.Notes = append(verdict.Notes, notes...)
	return verdict, err
}
