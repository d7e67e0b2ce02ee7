// Package acceptance is the gate that sees a task's own command fail before
// the change and pass because of it.
package acceptance

import (
	"cmp"
	"context"
	"strings"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
)

// Gate returns the gate.
func Gate() referee.Gate { return referee.Gate{Name: "acceptance", Costly: true, Judge: judge} }

func judge(ctx context.Context, c *referee.Case) (referee.Verdict, error) {
	if len(c.Options.Acceptance) == 0 {
		return referee.Skipf("there is no acceptance command"), nil
	}
	var verdicts []referee.Verdict
	for _, command := range c.Options.Acceptance {
		verdict, err := prove(ctx, c, command)
		if err != nil || verdict.Result == referee.Fail {
			return verdict, err
		}
		verdicts = append(verdicts, verdict)
	}
	return referee.Combine(verdicts), nil
}

func prove(ctx context.Context, c *referee.Case, command string) (referee.Verdict, error) {
	var base lab.Run
	if !c.Options.Replayed {
		var err error
		if base, err = c.Run(ctx, c.Base.Commit, command); err != nil {
			return referee.Verdict{}, err
		}
		if base.Passed() {
			return referee.Failf("`%s` passes without the change, so it proves nothing", command), nil
		}
	}
	head, err := c.Run(ctx, c.Head.Commit, command)
	switch {
	case err != nil:
		return referee.Verdict{}, err
	case head.Setup != nil:
		return referee.Failf("the checkout could not be set up: %v", head.Setup), nil
	case !head.Passed():
		return referee.Failf("%v", head.Trials[0]), nil
	}

	verdict := referee.Passf("%v", head.Trials[0])
	switch {
	case base.Setup != nil:
		verdict = referee.Skipf("`%s` passes on the change, but never ran on the base, which cannot be set up: %v", command, base.Setup)
	case !c.Options.Replayed:
		verdict, err = credit(ctx, c, base.Trials[0])
	}
	if head.Trials[0].Flaky && verdict.Result != referee.Fail {
		verdict.Doubt = "`" + command + "` both failed and passed on it"
	}
	return verdict, err
}

// credit sees that it is the change's code that makes a command pass. base is how it came out without.
func credit(ctx context.Context, c *referee.Case, base lab.Trial) (referee.Verdict, error) {
	command := base.Command
	before := map[lab.State]string{
		lab.NoTests: "finds no test", lab.NotSetUp: "cannot be started", lab.TimedOut: "runs past verify.timeout",
	}
	evidence := []string{"`" + command + "` " + cmp.Or(before[base.State()], "fails") + " on the base and passes on the change"}
	if !c.Options.AllowTestChanges {
		passes, err := passesOnTestsAlone(ctx, c, command)
		if err != nil {
			return referee.Verdict{}, err
		}
		if passes {
			return referee.Failf("`%s` passes with only the changes to tests (%s), so it is they that satisfy it and not the code",
				command, strings.Join(paths(c, isTest), ", ")), nil
		}
	}
	written := paths(c, func(change git.Change) bool {
		return change.New.Exists() && (isTest(change) || !change.Old.Exists() && !referee.IsProse(change) && strings.Contains(command, change.New.Path))
	})
	if len(written) > 0 {
		evidence = append(evidence, "the author of the change wrote or edited tests that it may run: "+strings.Join(written, ", "))
	}
	return referee.Passf("%s", strings.Join(evidence, "\n")), nil
}

func passesOnTestsAlone(ctx context.Context, c *referee.Case, command string) (bool, error) {
	mixed, err := c.Mix(ctx, isTest)
	if err != nil || mixed == "" {
		return false, err
	}
	run, err := c.Run(ctx, mixed, command)
	return run.Passed(), err
}

func isTest(change git.Change) bool { return tree.IsTest(change.New.Path) }

func paths(c *referee.Case, keep func(git.Change) bool) []string {
	var names []string
	for _, change := range c.Changes {
		if keep(change) {
			names = append(names, change.New.Path)
		}
	}
	return names
}
