// Package lab runs a repository's own commands on clean checkouts of a commit, or of
// a variant of one, and returns a result for each test. Everything that executes a
// repository's code for dojo belongs here, with the setup that finds those commands.
// What a result means for a change does not: that is the referee's business, and a check's.
package lab

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/dojo/dojo/internal/lab/warm"
	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/proc"
)

// A Lab runs commands on clean checkouts, one at a time across all processes
// because test suites bind ports. It is safe for concurrent use.
type Lab struct {
	repo       *git.Repo
	trees      *tree.Source
	workspaces *workspace.Manager
	toolchains toolchain.Set
	recipe     workspace.Recipe
	reports    []string
	warmBytes  int64
	// runs holds this process's results.
	runs sync.Map
}

// Deps are what a [Lab] uses.
type Deps struct {
	Repo       *git.Repo
	Trees      *tree.Source
	Workspaces *workspace.Manager
	Toolchains toolchain.Set
	Config     config.Config
}

// New returns a lab.
func New(deps Deps) *Lab {
	return &Lab{
		repo: deps.Repo, trees: deps.Trees, workspaces: deps.Workspaces, toolchains: deps.Toolchains,
		recipe: recipeOf(deps.Config), reports: deps.Config.Verify.Reports, warmBytes: Bytes(deps.Config.Work.WarmGB),
	}
}

// Bytes converts a setting in gigabytes.
func Bytes(gigabytes float64) int64 { return int64(min(gigabytes, 1e6) * 1e9) }

// recipeOf returns how the settings have a checkout prepared.
func recipeOf(cfg config.Config) workspace.Recipe {
	memory := Bytes(cfg.Verify.MemoryGB)
	if memory == 0 {
		memory = min(Bytes(8), proc.PhysicalMemory()*3/4)
	}
	return workspace.Recipe{
		Copy: cfg.Verify.Copy, Setup: cfg.Verify.Setup, Timeout: cfg.Verify.Timeout.Duration, Memory: memory,
		Confine: cfg.Work.Confine, Writable: cfg.Work.Writable,
	}
}

// Toolchains returns those that the lab knows.
func (l *Lab) Toolchains() toolchain.Set { return l.toolchains }

// An Order asks for commands to be run on a commit.
type Order struct {
	Commit   string
	Commands []string
	// KeepGoing has each runner act as if its failing tests had passed, so that the rest
	// of its command runs too. Their results still say that they failed.
	KeepGoing bool
	// Once means that what fails is not run again.
	Once bool
	// Afresh means that the result of the same order earlier in this process will not do.
	Afresh bool
}

// Run is [Lab.Do] for a plain order.
func (l *Lab) Run(ctx context.Context, commit string, commands ...string) (Run, error) {
	return l.Do(ctx, Order{Commit: commit, Commands: commands})
}

// Do prepares a clean checkout and runs the commands in order, all of them even
// if one fails. What fails is run again, to tell a failure from a flake.
func (l *Lab) Do(ctx context.Context, order Order) (Run, error) {
	machine := l.fingerprint()
	key, err := l.key(ctx, order, machine)
	if err != nil {
		return Run{}, err
	}
	if known, ok := l.runs.Load(key); ok && !order.Afresh {
		return known.(Run), nil
	}
	lock, err := l.workspaces.Lock(ctx, "commands", "another run of the repository's commands")
	if err != nil {
		return Run{}, err
	}
	defer lock.Close()
	// The wait may have been for this very order.
	if known, ok := l.runs.Load(key); ok && !order.Afresh {
		return known.(Run), nil
	}

	run, err := l.run(ctx, order, machine)
	if err == nil && run.Setup != nil && !order.Once {
		run, err = l.run(ctx, order, machine)
	}
	if err != nil {
		return Run{}, err
	}
	l.runs.Store(key, run)
	return run, l.keep(ctx, order, run)
}

func (l *Lab) run(ctx context.Context, order Order, machine string) (run Run, err error) {
	files, err := l.trees.Commit(ctx, order.Commit)
	if err != nil {
		return Run{}, err
	}
	checkout, err := warm.Open(ctx, l.workspaces, l.toolchains, "verify", files, l.recipe)
	if err != nil {
		return Run{}, err
	}
	defer func() { err = errors.Join(err, l.close(ctx, checkout)) }()
	run.Setup, err = checkout.Prepare(ctx, machine)
	run.Missing = checkout.Missing
	if err != nil || run.Setup != nil {
		return run, err
	}
	if !checkout.Borrows && !checkout.CanWrite(l.resultsDir()) {
		run.conditions = machine + checkout.Dependencies()
	}

	e := &execution{lab: l, checkout: checkout, files: script.NewFiles(ctx, files), order: order}
	for _, command := range order.Commands {
		trial, err := e.try(ctx, command)
		if err != nil {
			return Run{}, err
		}
		run.Trials = append(run.Trials, trial)
	}
	return run, e.files.Err()
}

// close leaves a checkout warm, as far as there is room.
func (l *Lab) close(ctx context.Context, checkout *warm.Checkout) error {
	return errors.Join(checkout.Close(ctx), l.workspaces.Bound(l.warmBytes, time.Now()))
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
