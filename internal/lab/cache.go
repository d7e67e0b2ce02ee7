package lab

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/dojo/dojo/internal/sys/memo"
)

// key returns a digest of an order, of its tree and of some conditions. The number in it is the version of the stored results.
func (l *Lab) key(ctx context.Context, order Order, conditions string) (string, error) {
	tree, err := l.repo.Tree(ctx, order.Commit)
	order.Commit = tree
	text := fmt.Sprintf("3 %#v %q %#v %s", order, l.reports, l.recipe, conditions)
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text))), err
}

func (l *Lab) resultsDir() string { return l.workspaces.Path("results") }

// Recall returns an earlier process's run of some commands on a commit, if they all passed
// under the same conditions as a run of this one's: the same tools, environment and dependencies.
//
// The conditions cannot cover everything, so this is only for learning which tests a base has.
// A change is always run. A failure is never kept, since the machine may have caused it.
func (l *Lab) Recall(ctx context.Context, like Run, commit string, commands ...string) (run Run, found bool, err error) {
	key, err := l.key(ctx, Order{Commit: commit, Commands: commands}, like.conditions)
	if err != nil || like.conditions == "" {
		return Run{}, false, err
	}
	run, found = memo.Load[Run](filepath.Join(l.resultsDir(), key))
	return run, found && len(run.Trials) == len(commands), nil
}

// keep stores a run for [Lab.Recall] if it passed steadily, and otherwise drops the one that it contradicts.
func (l *Lab) keep(ctx context.Context, order Order, run Run) error {
	if run.conditions == "" || !order.plain() {
		return nil
	}
	key, err := l.key(ctx, Order{Commit: order.Commit, Commands: order.Commands}, run.conditions)
	if err != nil {
		return err
	}
	dir := l.resultsDir()
	if !run.Steady() {
		return os.RemoveAll(filepath.Join(dir, key))
	}
	const most = 50
	memo.KeepNewest(dir, most-1)
	return memo.Store(filepath.Join(dir, key), run)
}
