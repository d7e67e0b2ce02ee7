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
	// passes has, for each that has failed, how many tests it passed.
	passes []int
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
// the command that passed the most tests stays. Fit returns the plan that remains.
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
		for _, f := range failing(steps, run) {
			command := display.OneLine(f.current().Command)
			if len(f.passes) > len(f.Otherwise) {
				continue // it has been through them all
			}
			f.passes = append(f.passes, passes(run, f.current().Command))
			switch {
			case f.chosen < len(f.Otherwise):
				f.chosen++
				p.report(fmt.Sprintf("`%s` does not pass there. Trying `%s`...", command, f.current().Command))
			case f.Optional:
				note := fmt.Sprintf("Left out, since it does not pass in a clean checkout: %s", display.OneLine(f.Command))
				p.report(note)
				leftOut = append(leftOut, note)
				steps = without(steps, f)
			default:
				f.chosen = slices.Index(f.passes, slices.Max(f.passes))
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

func passes(run lab.Run, command string) int {
	for _, trial := range run.Trials {
		if trial.Command == command {
			return len(trial.With(report.Pass))
		}
	}
	return 0
}

// failing returns the steps that did not pass in a run.
func failing(steps []*fitting, run lab.Run) []*fitting {
	failed := map[string]bool{}
	if run.Setup != nil {
		failed[run.Setup.Command] = true
	}
	for _, trial := range run.Trials {
		failed[trial.Command] = !trial.Passed()
	}
	return slices.DeleteFunc(slices.Clone(steps), func(f *fitting) bool { return !failed[f.current().Command] })
}

// without takes a step out, and with a project's last test command all else that was for that project.
func without(steps []*fitting, gone *fitting) []*fitting {
	steps = slices.DeleteFunc(steps, func(f *fitting) bool { return f == gone })
	if slices.ContainsFunc(steps, func(f *fitting) bool { return f.Kind == toolchain.Test && f.Dir == gone.Dir }) {
		return steps
	}
	return slices.DeleteFunc(steps, func(f *fitting) bool { return f.Dir == gone.Dir })
}
