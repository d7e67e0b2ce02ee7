package setup

import (
	"context"
	"fmt"
	"slices"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/sys/display"
)

// A fitting is a step of a plan, and how far it has got through its alternatives.
type fitting struct {
	toolchain.Step
	// chosen is 0 for its first command, and counts on through the alternatives.
	chosen int
	// failed has the trial of each that has failed.
	failed []lab.Trial
	// settled means that the choice is final.
	settled bool
}

func (f fitting) current() toolchain.Step {
	step := f.Step
	if f.chosen > 0 {
		step.Command = f.Otherwise[f.chosen-1]
	}
	return step
}

// Fit runs a plan on a clean checkout of HEAD. A command that fails there gives way to its
// alternatives, and is left out if none passes and it is optional. Of one that is not,
// the command that passed the most tests stays. A command that fails only for some of its
// tests gives way to none that leaves tests out. Fit returns the plan that remains.
func (p *Prover) Fit(ctx context.Context, plan Plan) (Plan, error) {
	head, err := p.trees.Head(ctx)
	if err != nil {
		return Plan{}, err
	}
	var steps []*fitting
	for _, step := range plan.Steps {
		steps = append(steps, &fitting{Step: step})
	}
	var leftOut []string
	for {
		plan = planOf(steps, leftOut)
		verify := plan.Verify()
		run, err := p.lab(verify.Setup).Run(ctx, head.Commit, verify.Commands...)
		if err != nil {
			return Plan{}, err
		}
		changed := false
		for _, f := range slices.Clone(steps) {
			trial, passed := trialOf(run, f.current().Command)
			if f.settled || trial.Command == "" || passed && !f.narrowedBy(trial) {
				continue
			}
			command := display.OneLine(f.current().Command)
			if !passed {
				f.failed = append(f.failed, trial)
			}
			switch {
			case passed:
				f.chosen, f.settled = slices.IndexFunc(f.failed, onlyTestsFail), true
				p.report(fmt.Sprintf("`%s` leaves tests out. Keeping `%s`...", command, f.current().Command))
			case f.chosen < len(f.Otherwise):
				f.chosen++
				p.report(fmt.Sprintf("`%s` does not pass there. Trying `%s`...", command, f.current().Command))
			case f.Optional:
				note := fmt.Sprintf("Left out, since it does not pass in a clean checkout: %s", display.OneLine(f.Command))
				p.report(note)
				leftOut = append(leftOut, note)
				steps = without(steps, f)
			default:
				f.chosen, f.settled = mostPassing(f.failed), true
			}
			changed = true
		}
		if !changed {
			return plan, nil
		}
	}
}

func planOf(steps []*fitting, leftOut []string) (plan Plan) {
	for _, f := range steps {
		plan.Steps = append(plan.Steps, f.current())
		if f.current().Command != f.Command {
			plan.Notes = append(plan.Notes, "Replaced, since it does not pass in a clean checkout: "+display.OneLine(f.Command))
		}
	}
	plan.Notes = append(plan.Notes, leftOut...)
	return plan
}

// trialOf returns how a command came out in a run. It is empty for one that did not run, and for a setup command that passed.
func trialOf(run lab.Run, command string) (trial lab.Trial, passed bool) {
	if run.Setup != nil && run.Setup.Command == command {
		trial.Command = command
		return trial, false
	}
	for _, trial := range run.Trials {
		if trial.Command == command {
			return trial, trial.Passed()
		}
	}
	return lab.Trial{}, false
}

// narrowedBy reports whether an alternative passes by leaving out tests of an earlier command that dojo can work with.
func (f fitting) narrowedBy(alternative lab.Trial) bool {
	first := slices.IndexFunc(f.failed, onlyTestsFail)
	if first < 0 {
		return false
	}
	results := alternative.ByID()
	leftOut := func(t report.Test) bool { return results[t.ID()].Status != report.Pass }
	return slices.ContainsFunc(f.failed[first].With(report.Pass, report.Fail), leftOut)
}

// mostPassing returns the index of the first trial that passed the most tests.
func mostPassing(trials []lab.Trial) (best int) {
	for i, trial := range trials {
		if len(trial.With(report.Pass)) > len(trials[best].With(report.Pass)) {
			best = i
		}
	}
	return best
}

// without takes a step out, and with a project's last test command all else that was for that project.
func without(steps []*fitting, gone *fitting) []*fitting {
	steps = slices.DeleteFunc(steps, func(f *fitting) bool { return f == gone })
	if slices.ContainsFunc(steps, func(f *fitting) bool { return f.Kind == toolchain.Test && f.Dir == gone.Dir }) {
		return steps
	}
	return slices.DeleteFunc(steps, func(f *fitting) bool { return f.Dir == gone.Dir })
}
