package attempt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/launch"
	"github.com/dojo/dojo/internal/work/task"
)

// Prepare finds the commit to start from and shows that the task is still
// worth doing there, before anything is spent. For an agent it also makes the
// checkout and the brief. The caller closes the attempt.
func (r *Runner) Prepare(ctx context.Context, lease *task.Lease) (a *Attempt, err error) {
	a = &Attempt{runner: r, lease: lease, task: lease.Task}
	a.report(Step, "preparing")
	origin, err := r.start(ctx, a.task)
	if err != nil {
		return nil, err
	}
	a.base = origin.Commit
	if err := lease.Start(ctx, a.base, origin.Branch); err != nil {
		return nil, err
	}
	base, err := r.trees.Commit(ctx, a.base)
	if err != nil {
		return nil, err
	}
	if err := a.refreshFindings(ctx, base); err != nil {
		return nil, err
	}
	if a.task.Agent == task.Builtin {
		return a, nil
	}
	if a.brief, err = r.brief(ctx, a.task, base); err != nil {
		return nil, err
	}
	if err := a.seeAcceptanceFail(ctx); err != nil {
		return nil, err
	}
	if err := a.openCheckout(ctx); err != nil {
		return nil, errors.Join(err, a.Close(ctx))
	}
	return a, nil
}

// refreshFindings narrows the task to the findings that the base still has, at their lines there.
func (a *Attempt) refreshFindings(ctx context.Context, base *tree.Tree) error {
	call, reported := a.task.Spec.Reporter()
	if !reported {
		return nil
	}
	rule, _ := a.rule()
	opts := check.ScanOptions{Paths: []string{a.task.Path}, Fixes: a.task.Agent == task.Builtin && rule.Fix == nil}
	if rule.Suite != nil {
		a.report(Step, "seeing that the findings still hold")
		opts.About = a.task.Spec.Findings
	}
	scan, err := a.runner.checks.Scan(ctx, base, []check.Call{call}, opts)
	if err != nil {
		return err
	}
	if err := errors.Join(scan.Record(ctx), scan.Fault(a.task.Type)); err != nil {
		return err
	}

	stored := check.IDs(a.task.Spec.Findings)
	a.task.Spec.Findings = slices.DeleteFunc(scan.Findings, func(f check.Finding) bool { return !stored[f.ID] })
	if len(a.task.Spec.Findings) == 0 {
		return stopf(task.Obsolete, "its findings are gone")
	}
	return nil
}

// seeAcceptanceFail runs the acceptance command on the base, and blocks a task that it could not prove. Its output goes in the brief.
func (a *Attempt) seeAcceptanceFail(ctx context.Context) error {
	command := a.task.Spec.Acceptance
	if command == "" {
		return nil
	}
	a.report(Step, "seeing the acceptance command fail")
	run, err := a.runner.lab.Run(ctx, a.base, command)
	switch {
	case err != nil:
		return err
	case run.Setup != nil:
		return a.setupFailed(run.Setup)
	case run.Passed() && a.task.Kind != referee.Change:
		return nil // it has another proof
	case run.Passed() && run.Trials[0].Flaky:
		return stopf(task.Blocked, "the acceptance command %v, so it cannot prove a fix", run.Trials[0])
	case run.Passed():
		return stopf(task.Blocked, "the acceptance command `%s` already passes, so it cannot prove a fix. "+
			"It ran on what is committed: if a new test is to fail, commit that and retry the task. "+
			"For the agent to write the test, run `dojo task edit %s --accept ''` first", command, a.task.ID)
	case a.lacksProgram(ctx, run.Trials[0]):
		return stopf(task.Blocked,
			"the acceptance command names a program that is not on the PATH, which no change can mend: %v", run.Trials[0])
	}
	failure := run.Trials[0]
	output := strings.TrimSpace(lab.Messages(failure.Failures()) + "\n" + failure.String())
	a.brief.AcceptanceOutput = launch.Passage("", output).Text
	return nil
}

// lacksProgram reports whether the shell could not find the plain name that a command begins with.
func (a *Attempt) lacksProgram(ctx context.Context, trial lab.Trial) bool {
	name := trial.MayLack()
	if name == "" {
		return false
	}
	probe, err := a.runner.lab.Run(ctx, a.base, "command -v "+name)
	return err == nil && !probe.Passed()
}

// setupFailed returns the error for a setup command that fails on the base, or nil if the task may go on.
func (a *Attempt) setupFailed(failure fmt.Stringer) error {
	if a.task.Project != "" {
		return nil // in a new repository, making the setup work is part of the first track
	}
	return fault.Outside("setup",
		"a checkout cannot be set up, so no agent was started. Mend verify.setup in .dojo/config.toml: %v", failure)
}

func (a *Attempt) openCheckout(ctx context.Context) error {
	r := a.runner
	a.report(Step, "making a checkout")
	checkout, failed, err := r.lab.OpenForWork(ctx, a.task.Ref(""), a.base)
	a.checkout = checkout
	if err != nil {
		return err
	}
	if failed != nil {
		if err := a.setupFailed(failed); err != nil {
			return err
		}
		note := launch.Passage("The setup command fails so far, and has to pass on your change", failed.String())
		a.brief.Notes = append(a.brief.Notes, note)
	}
	return a.restoreDraft(ctx)
}

// restoreDraft puts earlier work on the task in the checkout or, if it no longer applies, in the brief.
func (a *Attempt) restoreDraft(ctx context.Context) error {
	r := a.runner
	earlier, err := r.earlierWork(ctx, a.task)
	if earlier == "" {
		return err
	}
	draft, err := r.repo.Replay(ctx, earlier, a.base)
	if git.IsConflict(err) {
		patch, err := r.repo.Patch(ctx, earlier+"^", earlier)
		a.brief.Notes = append(a.brief.Notes, launch.Passage("An earlier change for this task, which no longer applies", patch))
		return err
	}
	if err != nil {
		return err
	}
	a.brief.Resumed = draft != a.base
	return a.checkout.Restore(ctx, a.base, draft)
}
