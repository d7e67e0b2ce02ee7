package referee

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/google/renameio/v2"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/proc"
)

// A Bench runs commands on clean checkouts, one at a time across all processes
// because test suites bind ports. It is safe for concurrent use.
type Bench struct {
	Repo       *git.Repo
	Workspaces *workspace.Manager
	Recipe     workspace.Recipe

	// runs holds this process's results. Only clean passes also go to disk: a
	// failure may be this machine's, and gone by the next run.
	runs sync.Map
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
	return r.Setup == nil && !slices.ContainsFunc(r.Trials, func(t Trial) bool { return !t.Passed() })
}

// Run prepares a clean checkout of commit and runs the commands in order, all
// of them even if one fails. After a failure it does so once more from the
// start. Results are cached by tree.
func (b *Bench) Run(ctx context.Context, commit string, commands ...string) (run Run, err error) {
	key, err := b.key(ctx, commit, commands)
	if err != nil {
		return Run{}, err
	}
	lock, err := b.Workspaces.Lock(ctx, "commands")
	if err != nil {
		return Run{}, err
	}
	defer lock.Close()
	if known, ok := b.recall(key); ok {
		return known, nil
	}
	if run, err = b.once(ctx, commit, commands); err == nil && !run.Passed() {
		run, err = b.again(ctx, commit, commands, run)
	}
	if err != nil {
		return Run{}, err
	}
	return run, b.keep(key, run)
}

func (b *Bench) again(ctx context.Context, commit string, commands []string, first Run) (Run, error) {
	second, err := b.once(ctx, commit, commands)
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

func (b *Bench) once(ctx context.Context, commit string, commands []string) (run Run, err error) {
	checkout, err := b.Workspaces.Open(ctx, "verify", commit, b.Recipe)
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
func (b *Bench) Confinement() string {
	if !b.Recipe.Confine {
		return "not confined (work.confine is off)"
	}
	if err := proc.CanConfine(); err != nil {
		return fmt.Sprintf("not confined (%v)", err)
	}
	return "confined by Landlock"
}

// key covers everything of dojo's making that a result depends on.
func (b *Bench) key(ctx context.Context, commit string, commands []string) (string, error) {
	tree, err := b.Repo.Tree(ctx, commit)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	fmt.Fprintf(sum, "1 %s %q %#v", tree, commands, b.Recipe)
	for _, name := range b.Recipe.Copy {
		// A path that is absent adds nothing, as it adds nothing to a checkout.
		_ = filepath.Walk(filepath.Join(b.Repo.Root, name), func(path string, info fs.FileInfo, err error) error {
			if err == nil {
				fmt.Fprintln(sum, path, info.Size(), info.ModTime().UnixNano())
			}
			return err
		})
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), nil
}

func (b *Bench) recall(key string) (Run, bool) {
	if known, ok := b.runs.Load(key); ok {
		return known.(Run), true
	}
	var run Run
	content, err := os.ReadFile(b.Workspaces.Path("results", key))
	return run, err == nil && json.Unmarshal(content, &run) == nil && len(run.Trials) > 0
}

func (b *Bench) keep(key string, run Run) error {
	const most = 200
	b.runs.Store(key, run)
	if !run.Passed() || run.borrows || slices.ContainsFunc(run.Trials, func(t Trial) bool { return t.Flaky }) {
		return nil
	}
	dir := b.Workspaces.Path("results")
	if kept, _ := os.ReadDir(dir); len(kept) >= most {
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
	}
	content, err := json.Marshal(run)
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(dir, 0o755), renameio.WriteFile(filepath.Join(dir, key), content, 0o600))
}
