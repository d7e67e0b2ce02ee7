package lab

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

	"github.com/google/renameio/v2"
)

// key covers everything of dojo's making that a result depends on.
func (l *Lab) key(ctx context.Context, commit string, commands []string) (string, error) {
	tree, err := l.repo.Tree(ctx, commit)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	fmt.Fprintf(sum, "1 %s %q %#v", tree, commands, l.recipe)
	for _, name := range l.recipe.Copy {
		// A path that is absent adds nothing, as it adds nothing to a checkout.
		_ = filepath.Walk(filepath.Join(l.repo.Root, name), func(path string, info fs.FileInfo, err error) error {
			if err == nil {
				fmt.Fprintln(sum, path, info.Size(), info.ModTime().UnixNano())
			}
			return err
		})
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), nil
}

func (l *Lab) recall(key string) (Run, bool) {
	if known, ok := l.runs.Load(key); ok {
		return known.(Run), true
	}
	var run Run
	content, err := os.ReadFile(l.workspaces.Path("results", key))
	return run, err == nil && json.Unmarshal(content, &run) == nil && len(run.Trials) > 0
}

func (l *Lab) keep(key string, run Run) error {
	const most = 200
	l.runs.Store(key, run)
	if !run.Passed() || run.borrows || slices.ContainsFunc(run.Trials, func(t Trial) bool { return t.Flaky }) {
		return nil
	}
	dir := l.workspaces.Path("results")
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
