package lab

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"
)

// key stands for an order on a tree, under some conditions.
func (l *Lab) key(ctx context.Context, order Order, conditions string) (string, error) {
	tree, err := l.repo.Tree(ctx, order.Commit)
	text := fmt.Sprintf("2 %s %q %t %t %q %#v %s", tree, order.Commands, order.KeepGoing, order.Once, l.reports, l.recipe, conditions)
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text))), err
}

func (l *Lab) resultsDir() string { return l.workspaces.Path("results") }

// Recall returns an earlier process's run of some commands on a commit, if they all passed
// under the same conditions as a run of this one's: the same tools, environment and dependencies.
//
// No list of conditions is whole, so this is only for learning which tests a base has. That something
// passes now is never taken from another process, and nor is a failure, which may have been the machine's.
func (l *Lab) Recall(ctx context.Context, like Run, commit string, commands ...string) (run Run, found bool, err error) {
	key, err := l.key(ctx, Order{Commit: commit, Commands: commands}, like.conditions)
	if err != nil || like.conditions == "" {
		return Run{}, false, err
	}
	content, _ := os.ReadFile(filepath.Join(l.resultsDir(), key)) // there may be none
	return run, json.Unmarshal(content, &run) == nil && len(run.Trials) == len(commands), nil
}

// keep stores a run for [Lab.Recall] if it passed steadily, and otherwise drops the one that it contradicts.
func (l *Lab) keep(ctx context.Context, order Order, run Run) error {
	if run.conditions == "" || order.Once || order.KeepGoing {
		return nil
	}
	key, err := l.key(ctx, order, run.conditions)
	if err != nil {
		return err
	}
	dir := l.resultsDir()
	if !run.Steady() {
		return os.RemoveAll(filepath.Join(dir, key))
	}
	const most = 50
	if kept, _ := os.ReadDir(dir); len(kept) >= most {
		if err := dropOldest(dir, kept, most/2); err != nil {
			return err
		}
	}
	content, err := json.Marshal(run)
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(dir, 0o755), renameio.WriteFile(filepath.Join(dir, key), content, 0o600))
}

func dropOldest(dir string, entries []os.DirEntry, keep int) (err error) {
	var files []os.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files[min(keep, len(files)):] {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, file.Name())))
	}
	return err
}
