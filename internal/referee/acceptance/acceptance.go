// Package acceptance is the gate that sees a task's own command fail before
// the change and pass because of it.
package acceptance

import (
	"context"
	"strings"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/diff"
)

// Gate returns the gate.
func Gate() referee.Gate {
	return referee.Gate{Name: referee.AcceptanceGate, Costly: true, Judge: judge}
}

func judge(ctx context.Context, c *referee.Case) (referee.Verdict, error) {
	if len(c.Options.Acceptance) == 0 {
		return referee.Skipf("there is no acceptance command"), nil
	}
	var verdicts []referee.Verdict
	for _, command := range c.Options.Acceptance {
		verdict, err := judgeCommand(ctx, c, command)
		if err != nil || verdict.Objects() {
			return verdict, err
		}
		verdicts = append(verdicts, verdict)
	}
	return referee.Combine(verdicts), nil
}

func judgeCommand(ctx context.Context, c *referee.Case, command string) (referee.Verdict, error) {
	run, err := c.Run(ctx, c.Head.Commit, command)
	if err != nil {
		return referee.Verdict{}, err
	} else if run.Setup != nil {
		return referee.Failf(referee.Failure, "the checkout could not be set up: %v", run.Setup), nil
	}
	head := run.Trials[0]
	if !head.Passed() {
		verdict := referee.Failf(referee.Failure, "%v", head)
		if failures := head.Failures(); len(failures) > 0 {
			verdict.Objections[0].Path, verdict.Objections[0].Line = c.Locate(ctx, failures[0])
		}
		return verdict, nil
	}

	verdict := referee.Passf("%v", head)
	// The other kinds have proofs of their own, for which the command need not fail before.
	if !c.Options.Replayed && c.Options.Kind == referee.Change {
		verdict, err = proveByCode(ctx, c, head)
	}
	if head.Flaky {
		verdict.Concerns = referee.Flakes("`" + command + "` both failed and passed on it")
	}
	return verdict, err
}

// proveByCode sees that it is the change's code that makes a command pass.
func proveByCode(ctx context.Context, c *referee.Case, head lab.Trial) (referee.Verdict, error) {
	command := head.Command
	base, err := c.Run(ctx, c.Base.Commit, command)
	if err != nil {
		return referee.Verdict{}, err
	} else if base.Setup != nil {
		return referee.Skipf("`%s` passes on the change, but never ran on the base, which cannot be set up: %v", command, base.Setup), nil
	}
	commit, err := c.OldCode(ctx)
	if err != nil {
		return referee.Verdict{}, err
	}
	oldCode, err := c.Run(ctx, commit, command)
	if err != nil {
		return referee.Verdict{}, err
	}
	files, err := c.Recognised(ctx)
	if err != nil {
		return referee.Verdict{}, err
	}
	// A task may be about a file of settings that it names.
	checks := paths(files, func(f diff.File) bool {
		isSubject := f.Role == diff.Settings && c.Names(f.Path)
		return f.Role.Checks() && !isSubject || f.ChangesInlineTests()
	})
	byChecks := oldCode.Passed() && len(checks) > 0
	switch {
	case base.Passed() && oldCode.Passed():
		return referee.Failf(referee.NotAccepted, "`%s` passes without the change, so it proves nothing", command), nil
	case base.Passed():
		return referee.Passf("`%s` fails on the old code with the change's tests, and passes on the change", command), nil
	case byChecks && !c.Options.AllowTestChanges:
		const byTests = "`%s` passes with only the changes to tests (%s), so it is they that satisfy it and not the code"
		verdict := referee.Failf(referee.TestEdited, byTests, command, strings.Join(checks, ", "))
		verdict.Objections[0].Path = checks[0]
		return verdict, nil
	}

	verdict := referee.Passf("`%s` %s on the base and passes on the change", command, howItFails(base.Trials[0]))
	verdict.Proof = referee.Proof{Holds: true, Sentence: verdict.Detail}
	if byChecks {
		verdict.Proof = referee.Proof{Sentence: "`" + command + "` passes with only the changes to tests, so it shows nothing of the code"}
	} else if oldCode.Setup == nil {
		verdict.Proof.Tests = newlyPassing(oldCode.Trials[0], base.Trials[0], head)
	}
	written := paths(files, func(f diff.File) bool {
		named := !f.Old.Exists() && !f.IsProse() && strings.Contains(command, f.Path)
		return f.New.Exists() && (f.Role == diff.Test || f.Role == diff.Data || named)
	})
	if len(written) > 0 {
		verdict.Detail += "\nthe author of the change wrote or edited tests that it may run: " + strings.Join(written, ", ")
	}
	return verdict, nil
}

func howItFails(t lab.Trial) string {
	switch t.State() {
	case lab.NoTests:
		return "finds no test"
	case lab.NotSetUp:
		return "cannot be started"
	case lab.TimedOut:
		return "runs past verify.timeout"
	default:
		return "fails"
	}
}

// newlyPassing returns the tests that pass on the change, and do not on the old code.
func newlyPassing(oldCode, base, head lab.Trial) (tests []referee.TestResult) {
	before, onBase := oldCode.ByID(), base.ByID()
	unbuilt := len(oldCode.With(report.Error)) > 0
	for _, t := range head.With(report.Pass) {
		status := before[t.ID()].Status
		if status == "" && unbuilt && onBase[t.ID()].Status != report.Pass {
			status = report.Error
		}
		if status.Failed() {
			tests = append(tests, referee.TestResult{ID: t.ID(), Before: string(status), After: string(report.Pass)})
		}
	}
	return tests
}

func paths(files []diff.File, keep func(diff.File) bool) []string {
	var names []string
	for _, f := range files {
		if keep(f) {
			names = append(names, f.Path)
		}
	}
	return names
}
