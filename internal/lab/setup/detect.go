// Package setup proposes a repository's verify commands, and proves that they
// test a checkout's own code.
package setup

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/config"
)

// A Plan is the commands that are proposed for a repository, each as it is run from the root.
type Plan struct {
	Steps []toolchain.Step
	// Notes say what was tried and given up.
	Notes []string
}

// PlanOf returns a plan of commands that are known already.
func PlanOf(setup, commands []string) (plan Plan) {
	for _, command := range setup {
		plan.Steps = append(plan.Steps, toolchain.Step{Kind: toolchain.Install, Command: command})
	}
	for _, command := range commands {
		plan.Steps = append(plan.Steps, toolchain.Step{Kind: toolchain.Test, Command: command})
	}
	return plan
}

// NewSurvey returns what toolchains go by in a tree. env is the user's environment.
func NewSurvey(ctx context.Context, t *tree.Tree, env []string) *toolchain.Survey {
	files := script.NewFiles(ctx, t)
	return &toolchain.Survey{Files: files, Jobs: declaredJobs(files), Env: env}
}

// HasTests reports whether the plan runs any. One that does not only installs linters.
func (p Plan) HasTests() bool {
	return slices.ContainsFunc(p.Steps, func(s toolchain.Step) bool { return s.Kind == toolchain.Test })
}

// Detect returns the plan for the projects that the toolchains recognise in a tree. env is the user's environment.
func Detect(ctx context.Context, t *tree.Tree, toolchains toolchain.Set, env []string) (Plan, error) {
	survey := NewSurvey(ctx, t, env)
	files := survey.Files
	var steps []toolchain.Step
	for _, chain := range toolchains {
		steps = append(steps, chain.Propose(survey)...)
	}
	steps = withMake(steps, script.ReadMakefile(files, "."))

	hasTop := slices.ContainsFunc(steps, func(s toolchain.Step) bool { return s.Kind == toolchain.Test && s.Dir == "." })
	for i, step := range steps {
		// A project that lies inside another, and that CI never enters, may have been left to rot.
		aside := hasTop && step.Dir != "." && len(survey.Declared(step.Dir)) == 0
		steps[i].Optional = step.Optional || aside
		steps[i].Command = inDir(step.Dir, step.Command)
		for j, command := range step.Otherwise {
			steps[i].Otherwise[j] = inDir(step.Dir, command)
		}
	}
	slices.SortStableFunc(steps, func(a, b toolchain.Step) int { return int(a.Kind - b.Kind) })
	return Plan{Steps: steps}, files.Err()
}

// withMake adds the makefile's own target for tests: as the test command if no toolchain has one, and else as its last resort.
func withMake(steps []toolchain.Step, makefile script.Makefile) []toolchain.Step {
	for _, target := range []string{"test", "tests", "check"} {
		if !makefile.Has(target) {
			continue
		}
		top := slices.IndexFunc(steps, func(s toolchain.Step) bool { return s.Kind == toolchain.Test && s.Dir == "." })
		if top >= 0 {
			steps[top].Otherwise = append(slices.Clone(steps[top].Otherwise), "make "+target)
		} else if !(Plan{Steps: steps}).HasTests() {
			steps = append(steps, toolchain.Step{Kind: toolchain.Test, Dir: ".", Command: "make " + target})
		}
		break
	}
	return steps
}

func inDir(dir, command string) string {
	if dir == "." {
		return command
	}
	if dir[0] == '-' {
		dir = "./" + dir
	}
	return "cd " + script.Quote(dir) + " && " + command
}

func prepares(step toolchain.Step) bool { return step.Kind < toolchain.Test }

// Verify returns the plan as settings.
func (p Plan) Verify() (verify config.Verify) {
	for _, step := range p.Steps {
		if prepares(step) {
			verify.Setup = append(verify.Setup, step.Command)
		} else {
			verify.Commands = append(verify.Commands, step.Command)
		}
	}
	return verify
}

// Alternatives lists the commands that the proof may try in place of those that fail.
func (p Plan) Alternatives() (commands []string) {
	for _, step := range p.Steps {
		commands = append(commands, step.Otherwise...)
	}
	return commands
}
