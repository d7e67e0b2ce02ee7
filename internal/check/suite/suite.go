// Package suite holds the rules that find work by running the repository's tests:
// those that fail, those that are flaky, and the past fixes that none of them guards.
package suite

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"sync"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/repo/workspace"
)

// The types of the rules.
const (
	FailingTest = "FAILING_TEST"
	FlakyTest   = "FLAKY_TEST"
	TestGap     = "TEST_GAP"
)

var (
	//go:embed failing.md
	failingDoc string
	//go:embed flaky.md
	flakyDoc string
	//go:embed gap.md
	gapDoc string
	//go:embed failing_instructions.md
	failingInstructions string
	//go:embed gap_instructions.md
	gapInstructions string
)

// The names of the thresholds.
const (
	bisectSeconds = "bisect_seconds"
	flakySeconds  = "flaky_seconds"
	flakyRuns     = "flaky_runs"
	gapSeconds    = "gap_seconds"
)

// Deps are what the rules use. With none, they can be described and not run.
type Deps struct {
	Repo       *git.Repo
	Trees      *tree.Source
	Workspaces *workspace.Manager
	Lab        *lab.Lab
	// Commands are the verify commands, and Trusted says whether the user has let them run.
	Commands []string
	Trusted  bool
}

func (d Deps) unavailable() string {
	switch {
	case len(d.Commands) == 0:
		return "there are no verify commands: `dojo setup` proposes some"
	case !d.Trusted:
		return "the verify commands are not trusted: read them, then run `dojo trust`"
	}
	return ""
}

// Rules returns the rules.
func Rules(deps Deps) []check.Rule {
	onCommit, daily := check.Trigger{Name: check.PostCommit}, check.Trigger{Name: "cron.daily"}
	r := &runner{Deps: deps}
	return []check.Rule{
		r.rule((*study).failing, check.Rule{
			Type: FailingTest, Doc: failingDoc, Instructions: failingInstructions, Subject: "Make {tests} pass",
			Suite:    &check.Suite{Routine: true, Finds: "tests that fail"},
			Triggers: []check.Trigger{onCommit, daily}, Thresholds: map[string]int{bisectSeconds: 300},
		}),
		r.rule((*study).flaky, check.Rule{
			Type: FlakyTest, Doc: flakyDoc, Subject: "Make {tests} pass every time",
			Suite:    &check.Suite{Kind: "flaky", Finds: "tests that fail only now and then"},
			Triggers: []check.Trigger{daily}, Thresholds: map[string]int{flakySeconds: 120, flakyRuns: 30},
		}),
		r.rule((*study).gaps, check.Rule{
			Type: TestGap, Doc: gapDoc, Instructions: gapInstructions, Subject: "Test the fix that {commit} made in {path}",
			Suite:    &check.Suite{Kind: "test", Finds: "past fixes that no test guards"},
			Triggers: []check.Trigger{daily}, Thresholds: map[string]int{gapSeconds: 300},
		}),
	}
}

// A runner has the rules take turns, so that each has its time to itself and none disturbs another's tests.
type runner struct {
	Deps
	turn sync.Mutex
}

// rule completes one that makes a study.
func (r *runner) rule(look func(*study, context.Context) (outcome, error), rule check.Rule) check.Rule {
	rule.Costly, rule.Slow, rule.WholeTree, rule.Depth = true, true, true, check.DepthFull
	rule.Suite.Unavailable = r.unavailable()
	rule.Run = func(ctx context.Context, p *check.Pass) error {
		switch {
		case rule.Suite.Unavailable != "":
			p.Fail(rule.Suite.Unavailable)
			return nil
		case p.Tree.Commit == "":
			p.Fail("there is no commit to run the tests on")
			return nil
		}
		r.turn.Lock()
		defer r.turn.Unlock()
		commit, err := r.Lab.CommitOf(ctx, p.Tree)
		if err != nil {
			return err
		}
		s := &study{Deps: r.Deps, pass: p, commit: commit}
		o, err := s.recallOr(ctx, rule.Type, look)
		o.report(p)
		return err
	}
	return rule
}

// A study is the work of one rule on one tree.
type study struct {
	Deps
	pass *check.Pass
	// commit has the tree's files. For a working tree with changes it is not the user's own.
	commit string
}

// tellf says what the study is doing, unless it is a step of a task, which speaks for itself.
func (s *study) tellf(ctx context.Context, format string, args ...any) {
	if s.pass.About == nil {
		workspace.Tell(ctx, fmt.Sprintf(format, args...))
	}
}

// asksAbout reports whether a test is among those that the study is for.
func (s *study) asksAbout(id string) bool {
	return s.pass.About == nil || slices.ContainsFunc(s.pass.About, func(f check.Finding) bool { return f.Test == id })
}

// baseline runs the commands, and runs them again past their failures if those may hide some tests.
// why is not empty if the run shows nothing.
func (s *study) baseline(ctx context.Context) (run lab.Run, why string, err error) {
	s.tellf(ctx, "running the tests")
	if run, err = s.Lab.Run(ctx, s.commit, s.Commands...); err != nil {
		return run, "", err
	}
	if run.Setup != nil {
		return run, fmt.Sprintf("a checkout cannot be set up. Mend verify.setup in .dojo/config.toml: %v", run.Setup), nil
	}
	mayHide := func(t lab.Trial) bool { return t.Gap() != "" && t.Past == "" && t.State() != lab.NotSetUp }
	if !slices.ContainsFunc(run.Trials, mayHide) {
		return run, "", nil
	}
	further, err := s.Lab.Do(ctx, lab.Order{Commit: s.commit, Commands: s.Commands, KeepGoing: true, TestsOnly: true})
	if err != nil || further.Setup != nil {
		return run, "", err
	}
	run.Trials = slices.Clone(run.Trials)
	for i, trial := range further.Trials {
		if len(trial.Tests()) > len(run.Trials[i].Tests()) {
			trial.Refusals = slices.Concat(run.Trials[i].Refusals, trial.Refusals)
			run.Trials[i] = trial
		}
	}
	return run, "", nil
}

// withoutResults says why no test passed in a run.
func withoutResults(run lab.Run) string {
	if trial, failed := run.FirstFailure(); failed {
		return fmt.Sprintf("no test is seen to pass, and `%s` does not. `dojo setup` shows why", trial.Command)
	}
	return "the commands give no result for each test. For a runner that dojo does not know, name its report in verify.reports"
}
