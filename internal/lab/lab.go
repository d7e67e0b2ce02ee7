// Package lab runs a repository's own commands on clean checkouts of a commit, or of
// a variant of one. Everything that executes a repository's code for dojo belongs
// here, with the setup that finds those commands. What a result means for a change
// does not: that is the referee's business, and a check's.
package lab

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/proc"
)

// A Lab runs commands on clean checkouts, one at a time across all processes
// because test suites bind ports. It is safe for concurrent use.
type Lab struct {
	repo       *git.Repo
	workspaces *workspace.Manager
	recipe     workspace.Recipe
	// runs holds this process's results. Only clean passes also go to disk: a
	// failure may be this machine's, and gone by the next run.
	runs sync.Map
}

// New returns a lab that prepares its checkouts by a recipe.
func New(repo *git.Repo, workspaces *workspace.Manager, recipe workspace.Recipe) *Lab {
	return &Lab{repo: repo, workspaces: workspaces, recipe: recipe}
}

// Recipe returns how the settings have a checkout prepared.
func Recipe(cfg config.Config) workspace.Recipe {
	return workspace.Recipe{
		Copy: cfg.Verify.Copy, Setup: cfg.Verify.Setup, Timeout: cfg.Verify.Timeout.Duration,
		Confine: cfg.Work.Confine, Writable: cfg.Work.Writable,
	}
}

// A Run is what came of some commands on one tree.
type Run struct {
	// Setup is the setup command that failed, if one did. Nothing else ran then.
	Setup *workspace.Outcome `json:"setup"`
	// Missing names what the checkout lacked.
	Missing []string `json:"missing"`
	// Trials has an entry for each command.
	Trials []Trial `json:"trials"`

	borrows bool
}

// A Trial is the outcome of one command.
type Trial struct {
	workspace.Outcome
	// Flaky means that it both failed and passed. The outcome is the pass.
	Flaky bool `json:"flaky"`
}

func (t Trial) String() string {
	if t.Flaky {
		return fmt.Sprintf("`%s` is flaky: it failed once and passed once on the same commit", t.Command)
	}
	return t.Outcome.String()
}

// Passed reports whether every command ran and passed.
func (r Run) Passed() bool {
	_, failed := r.FirstFailure()
	return r.Setup == nil && !failed
}

// FirstFailure returns the first command that ran and did not pass.
func (r Run) FirstFailure() (trial Trial, failed bool) {
	for _, t := range r.Trials {
		if !t.Passed() {
			return t, true
		}
	}
	return Trial{}, false
}

// Run prepares a clean checkout of commit and runs the commands in order, all
// of them even if one fails. After a failure it does so once more from the
// start. Results are cached by tree.
func (l *Lab) Run(ctx context.Context, commit string, commands ...string) (run Run, err error) {
	key, err := l.key(ctx, commit, commands)
	if err != nil {
		return Run{}, err
	}
	lock, err := l.workspaces.Lock(ctx, "commands")
	if err != nil {
		return Run{}, err
	}
	defer lock.Close()
	if known, ok := l.recall(key); ok {
		return known, nil
	}
	if run, err = l.once(ctx, commit, commands); err == nil && !run.Passed() {
		run, err = l.again(ctx, commit, commands, run)
	}
	if err != nil {
		return Run{}, err
	}
	return run, l.keep(key, run)
}

func (l *Lab) again(ctx context.Context, commit string, commands []string, first Run) (Run, error) {
	second, err := l.once(ctx, commit, commands)
	if err != nil || first.Setup != nil {
		return second, err
	}
	for i, trial := range second.Trials {
		flaky := trial.Passed() != first.Trials[i].Passed()
		if trial.Passed() {
			first.Trials[i] = trial
		}
		first.Trials[i].Flaky = flaky
	}
	return first, nil
}

func (l *Lab) once(ctx context.Context, commit string, commands []string) (run Run, err error) {
	checkout, err := l.workspaces.Open(ctx, "verify", commit, l.recipe)
	if err != nil {
		return Run{}, err
	}
	defer func() { err = errors.Join(err, checkout.Close()) }()
	run.Missing, run.borrows = checkout.Missing, checkout.Borrows
	if run.Setup, err = checkout.Prepare(ctx); err != nil || run.Setup != nil {
		return run, err
	}
	for _, command := range commands {
		outcome, err := checkout.Shell(ctx, command)
		if err != nil {
			return Run{}, err
		}
		run.Trials = append(run.Trials, Trial{Outcome: outcome})
	}
	return run, nil
}

// Confinement says whether the commands' writes are limited, or why not.
func (l *Lab) Confinement() string {
	if !l.recipe.Confine {
		return "not confined (work.confine is off)"
	}
	if err := proc.CanConfine(); err != nil {
		return fmt.Sprintf("not confined (%v)", err)
	}
	return "confined by Landlock"
}
