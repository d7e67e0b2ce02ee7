package setup

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/display"
)

// A Result is how one step of a proof came out.
type Result string

// The results. A skipped step proved nothing, and its detail says why.
const (
	Pass Result = "pass"
	Fail Result = "fail"
	Skip Result = "skip"
)

// A Step is one half of a proof, with its evidence.
type Step struct {
	Name   string `json:"name"`
	Result Result `json:"result"`
	Detail string `json:"detail"`

	// onlyTests means that it failed for nothing but some tests, beside others that pass.
	onlyTests bool
}

// A Proof is what came of trying the verify commands.
type Proof []Step

// Failed reports whether a step of the proof failed.
func (p Proof) Failed() bool {
	return slices.ContainsFunc(p, func(s Step) bool { return s.Result == Fail })
}

// Workable reports whether changes can be judged by the commands. They can
// if only some tests fail, since they are compared test by test.
func (p Proof) Workable() bool {
	return !slices.ContainsFunc(p, func(s Step) bool { return s.Result == Fail && !s.onlyTests })
}

// A Prover tries a repository's verify commands. It is for one goroutine.
type Prover struct {
	trees  *tree.Source
	env    toolchain.Environment
	newLab func(setup []string) *lab.Lab
	report func(string)
	// labs has one for each list of setup commands, so that no run is made twice.
	labs map[string]*lab.Lab
}

// ProverDeps are what a [Prover] uses.
type ProverDeps struct {
	Trees *tree.Source
	Env   []string
	// NewLab returns a lab whose checkouts are prepared by some commands.
	NewLab func(setup []string) *lab.Lab
	// Report is told how the work goes.
	Report func(string)
}

// NewProver returns a prover. The caller gives it only commands that the user has agreed to.
func NewProver(deps ProverDeps) *Prover {
	return &Prover{trees: deps.Trees, env: deps.Env, newLab: deps.NewLab, report: deps.Report, labs: map[string]*lab.Lab{}}
}

func (p *Prover) lab(setup []string) *lab.Lab {
	key := fmt.Sprintf("%q", setup)
	if p.labs[key] == nil {
		p.labs[key] = p.newLab(setup)
	}
	return p.labs[key]
}

// Prove shows that the commands pass in a clean checkout of HEAD, and that their tests fail there once a source file is broken.
func (p *Prover) Prove(ctx context.Context, verify config.Verify) (Proof, error) {
	head, err := p.trees.Head(ctx)
	if err != nil {
		return nil, err
	}
	l := p.lab(verify.Setup)
	run, err := l.Run(ctx, head.Commit, verify.Commands...)
	if err != nil {
		return nil, err
	}

	clean := p.describe(run, verify, l.Toolchains())
	if !(Proof{clean}).Workable() {
		return Proof{clean, {Name: "broken", Result: Skip, Detail: "not tried, since they have to pass first"}}, nil
	}
	broken, err := proveBroken(ctx, l, head, run)
	return Proof{clean, broken}, err
}

// describe returns the step for the run in a clean checkout.
func (p *Prover) describe(run lab.Run, verify config.Verify, toolchains toolchain.Set) Step {
	if run.Passed() {
		lines := []string{"the commands pass in a clean checkout"}
		for _, trial := range run.Trials {
			lines = append(lines, trial.String())
		}
		return Step{Name: "clean", Result: Pass, Detail: strings.Join(lines, "\n")}
	}

	step := Step{Name: "clean", Result: Fail, onlyTests: run.Setup == nil}
	var lines []string
	for _, program := range slices.DeleteFunc(Programs(verify, toolchains), p.env.Has) {
		lines = append(lines, fmt.Sprintf("%s is not on the PATH: %s", program, toolchains.Remedy(program)))
	}
	if len(run.Missing) > 0 {
		lines = append(lines, "this clone lacks "+strings.Join(run.Missing, ", "))
	}
	if run.Setup != nil {
		lines = append(lines, run.Setup.String())
	}
	for _, trial := range run.Trials {
		failing, passing := trial.With(report.Fail), trial.With(report.Pass)
		switch {
		case trial.Passed():
		case onlyTestsFail(trial):
			lines = append(lines, fmt.Sprintf("`%s` passes %s, and fails %s\n%s",
				trial.Command, display.GroupedCount(len(passing), "test"), lab.Names(failing), lab.Messages(failing)))
		default:
			step.onlyTests = false
			lines = append(lines, trial.String())
		}
	}
	if step.onlyTests {
		lines = append(lines, "dojo can work with that: it holds each change to the tests that pass")
	}
	step.Detail = strings.Join(lines, "\n")
	return step
}

// onlyTestsFail reports whether a command ran to its end, and some of its tests failed beside others that passed.
func onlyTestsFail(trial lab.Trial) bool {
	whole := len(trial.With(report.Error)) == 0 && trial.Unfinished() == ""
	return whole && len(trial.With(report.Fail)) > 0 && len(trial.With(report.Pass)) > 0
}
