// Package commands is the gate that runs the repository's verify commands.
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
	verdict, err := run(ctx, c, commands)
	if verdict.Result == referee.Pass && code && len(verify.Commands) == 0 {
		none.Detail += "\n" + verdict.Detail
		return none, err
	}
	c.Tested = verdict.Result == referee.Pass
	return verdict, err
}

func run(ctx context.Context, c *referee.Case, commands []string) (referee.Verdict, error) {
	head, err := c.Run(ctx, c.Head.Commit, commands...)
	if err != nil {
		return referee.Verdict{}, err
	}
	var base lab.Run
	if !head.Passed() {
		if base, err = c.Run(ctx, c.Base.Commit, commands...); err != nil {
			return referee.Verdict{}, err
		}
	}
	if head.Setup != nil && base.Setup == nil {
		return referee.Failf("the checkout can no longer be set up: %v", head.Setup), nil
	} else if head.Setup != nil {
		return referee.Skipf("not tested: the base cannot be set up either: %v", head.Setup), nil
	}

	evidence := map[referee.Result][]string{}
	if len(head.Missing) > 0 {
		evidence[referee.Skip] = []string{"not tested in full: this clone lacks " + strings.Join(head.Missing, ", ")}
	}
	for i, trial := range head.Trials {
		verdict := referee.Passf("%v", trial)
		if !trial.Passed() {
			verdict = referee.Failf("%v", trial)
			if base.Setup == nil && !base.Trials[i].Passed() {
				verdict = compare(base.Trials[i], trial)
			}
		}
		evidence[verdict.Result] = append(evidence[verdict.Result], verdict.Detail)
	}
	if failed := evidence[referee.Fail]; len(failed) > 0 {
		return referee.Failf("%s", strings.Join(failed, "\n")), nil
	}
	if skipped := evidence[referee.Skip]; len(skipped) > 0 {
		return referee.Skipf("%s", strings.Join(slices.Concat(skipped, evidence[referee.Pass]), "\n")), nil
	}
	return referee.Passf("%s", strings.Join(evidence[referee.Pass], "\n")), nil
}

// compare judges a command that fails both before and after the change.
func compare(base, head lab.Trial) referee.Verdict {
	before, after := base.Failures(), head.Failures()
	if len(before) == 0 || base.TimedOut {
		return referee.Skipf("not tested: the base already fails, and its output names no tests to compare. %v", head)
	}
	fresh := slices.DeleteFunc(slices.Clone(after), func(name string) bool { return slices.Contains(before, name) })
	switch {
	case len(fresh) > 0:
		return referee.Failf("newly failing: %s\n%v", strings.Join(fresh, ", "), head)
	case len(after) == 0 || head.TimedOut:
		return referee.Failf("the base fails some tests, but the change fails before it gets that far: %v", head)
	case head.StoppedEarly():
		return referee.Skipf("not tested: the run stops at a failure that the base has too. %v", head)
	case slices.ContainsFunc(after, func(name string) bool { return strings.HasPrefix(name, lab.Unbuilt) }):
		return referee.Skipf("not tested: some tests cannot run, on the base either. %v", head)
	}
	return referee.Passf("`%s` has no new failure; these fail on the base too: %s", head.Command, strings.Join(after, ", "))
}
