// Package lab runs a repository's own commands on clean checkouts of a commit, or of
// a variant of one, and returns a result for each test. Everything that executes a
// repository's code for dojo belongs here, with the setup that finds those commands.
// What a result means for a change does not: that is the referee's business, and a check's.
package lab

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/proc"
)

// A Lab runs commands on clean checkouts, a few at a time across all processes. It is safe for concurrent use.
type Lab struct {
	repo       *git.Repo
	trees      *tree.Source
	workspaces *workspace.Manager
	toolchains toolchain.Set
	recipe     workspace.Recipe
	// commands are the verify commands.
	commands  []string
	reports   []string
	warmBytes int64
	// runs holds this process's results.
	runs sync.Map
	// installed holds the user's own commits that this process has set up, with the name of each checkout.
	installed sync.Map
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
		recipe: RecipeOf(deps.Config), commands: deps.Config.Verify.Commands,
		reports: deps.Config.Verify.Reports, warmBytes: Bytes(deps.Config.Work.WarmGB),
	}
}

// Bytes converts a setting in gigabytes.
func Bytes(gigabytes float64) int64 { return int64(min(gigabytes, 1e6) * 1e9) }

// RecipeOf returns how the settings have a checkout prepared.
func RecipeOf(cfg config.Config) workspace.Recipe {
	memory := Bytes(cfg.Verify.MemoryGB)
	if memory == 0 {
		memory = min(Bytes(8), proc.PhysicalMemory()*3/4)
	}
	return workspace.Recipe{
		Copy: cfg.Verify.Copy, Setup: cfg.Verify.Setup, Timeout: cfg.Verify.Timeout.Duration, Memory: memory,
		Confine: cfg.Work.Confine, Readable: cfg.Work.Readable, Writable: cfg.Work.Writable,
		Env: cfg.Verify.Env, Hosts: cfg.Verify.Endpoints(),
	}
}

// Toolchains returns those that the lab knows.
func (l *Lab) Toolchains() toolchain.Set { return l.toolchains }

// An Order asks for commands to be run on a commit.
type Order struct {
	Commit   string
	Commands []string
	// Overlay holds files to lay over the commit's. They never enter git, whose objects every agent can read.
	Overlay map[string]workspace.File
	// KeepGoing has each runner act as if its failing tests had passed, so that the rest
	// of its command runs too. Their results still say that they failed.
	KeepGoing bool
	// Once means that what fails is not run again.
	Once bool
	// Repeat numbers the runs of one order. A lab runs an order once for each number, and remembers the result.
	Repeat int
	// Shuffle, unless it is 0, is the seed of a random order for the tests, where the runner has a way.
	Shuffle int
	// Counted has every result go into the [Lab.Tallies], as those on the user's own commits always do.
	Counted bool

	// Only, if set, asks for these tests of an earlier run, and no others. A runner may run more.
	Only Selection
	// TestsOnly has the linters and type checkers that dojo knows pass at once, wherever a command calls them.
	TestsOnly bool
	// Bypass has only these do so, by their [toolchain.Linter.Bypass] names.
	Bypass []string
	// Timeout, if set, is a shorter limit than the settings have on each command.
	Timeout time.Duration
	// Cold asks for a new checkout, in which nothing has been installed.
	Cold bool
	// Inventory names dependencies whose installed releases the run is to report.
	Inventory []string
}

// plain reports whether an order asks for nothing but its commands as they are.
func (o Order) plain() bool {
	runsAll := o.Only == nil && !o.TestsOnly && o.Bypass == nil
	runsAsUsual := !o.KeepGoing && !o.Once && o.Timeout == 0 && o.Shuffle == 0
	return runsAll && runsAsUsual && o.Inventory == nil && o.Overlay == nil
}

// Run is [Lab.Do] for a plain order.
func (l *Lab) Run(ctx context.Context, commit string, commands ...string) (Run, error) {
	return l.Do(ctx, Order{Commit: commit, Commands: commands})
}

// Do prepares a clean checkout and runs the commands in order, all of them even
// if one fails. What fails is run again, to tell a failure from a flake.
func (l *Lab) Do(ctx context.Context, order Order) (Run, error) {
	o, err := l.originOf(ctx, order.Commit)
	if err != nil {
		return Run{}, err
	}
	if len(order.Overlay) > 0 {
		// Whatever the commit, this is not the user's own code, and what it leaves is for no other run to see.
		o.change += fmt.Sprintf("+%x", sha256.Sum256(fmt.Appendf(nil, "%#v", order.Overlay)))
	}
	machine := l.fingerprint()
	key, err := l.key(ctx, order, machine+o.change)
	if err != nil {
		return Run{}, err
	}
	run, isNew, err := l.runUnlessKnown(ctx, key, order, o, machine)
	if err != nil || !isNew {
		return run, err
	}
	// The change may have been refused a host only because the commands had never run on the user's own commit.
	if again, err := l.usedOnOwn(ctx, o, order, run.refused); err != nil {
		return Run{}, err
	} else if again {
		l.runs.Delete(key)
		if run, _, err = l.runUnlessKnown(ctx, key, order, o, machine); err != nil {
			return Run{}, err
		}
	}
	return run, l.keep(ctx, order, run)
}

func (l *Lab) runUnlessKnown(ctx context.Context, key string, order Order, o origin, machine string) (run Run, isNew bool, err error) {
	if known, ok := l.runs.Load(key); ok {
		return known.(Run), false, nil
	}
	name, release, err := l.takeSlot(ctx)
	if err != nil {
		return Run{}, false, err
	}
	defer release()
	// The wait may have been for this very order.
	if known, ok := l.runs.Load(key); ok {
		return known.(Run), false, nil
	}

	at := site{name: name, origin: o, recipe: l.recipe, machine: machine}
	at.recipe.Overlay = order.Overlay
	run, err = l.run(ctx, order, at)
	if err == nil && run.Setup != nil && !order.Once {
		run, err = l.run(ctx, order, at) // an install may fail by chance, as a test may
	}
	if err != nil {
		return Run{}, false, err
	}
	l.runs.Store(key, run)
	return run, true, nil
}

func (l *Lab) run(ctx context.Context, order Order, at site) (run Run, err error) {
	checkout, files, err := l.open(ctx, order.Commit, at)
	if err != nil {
		return Run{}, err
	}
	defer func() {
		run.refused = checkout.Standing.Refused
		err = errors.Join(err, l.close(ctx, checkout))
	}()
	if order.Cold {
		checkout.Forget()
	}
	run.Setup, err = checkout.Prepare(ctx, at.machine)
	run.Missing = checkout.Missing
	if err != nil || run.Setup != nil {
		return run, err
	}
	for _, dependency := range order.Inventory {
		run.Releases = append(run.Releases, checkout.Releases(dependency))
	}
	if !checkout.Borrows && !checkout.CanWrite(l.resultsDir()) {
		run.conditions = at.machine + checkout.Dependencies()
	}

	e := &execution{lab: l, checkout: checkout, files: script.NewFiles(ctx, files), order: order, seen: Tallies{}}
	for _, command := range order.Commands {
		trial, err := e.try(ctx, command)
		if err != nil {
			return Run{}, err
		}
		run.Trials = append(run.Trials, trial)
	}
	return run, errors.Join(e.files.Err(), l.count(ctx, order, at, e.seen))
}

// Masker masks the secrets that the commands can come by.
func (l *Lab) Masker() proc.Masker { return l.workspaces.Masker(l.recipe) }

// Withheld returns the names of the user's variables that the sandbox keeps from the commands.
func (l *Lab) Withheld() (names []string) {
	if !l.recipe.Confine {
		return nil
	}
	env := proc.Without(l.toolchains.Isolate(l.repo.Env(), l.repo.Root, "/checkout"), slices.Concat(l.recipe.Env, incidental)...)
	needed := l.toolchains.Needed(env, true)
	for _, entry := range proc.Without(env, "*_PROXY", "*_proxy") {
		if name, _, _ := strings.Cut(entry, "="); !slices.Contains(needed, entry) {
			names = append(names, name)
		}
	}
	return names
}

// Confinement says how the commands are confined, or why they are not.
func (l *Lab) Confinement() string { return l.recipe.Support().String() }
