package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/dojo/dojo/internal/sys/fault"
)

// Lend prepares a checkout for a person and returns its path. It outlives this
// process, and no sweep touches it. Lending a name again returns the same path.
func (m *Manager) Lend(ctx context.Context, name, commit string, recipe Recipe) (string, error) {
	record := m.Path("loans", name)
	if path, err := os.ReadFile(record); err == nil {
		if _, err := os.Stat(string(path)); err == nil {
			return string(path), nil
		}
	}
	c, err := m.Open(ctx, "review-"+name, commit, recipe)
	if err != nil {
		return "", err
	}
	failed, err := c.Prepare(ctx)
	if failed != nil {
		err = fault.Outside("setup", "the checkout cannot be set up: %v", failed)
	}
	var state []byte
	if err == nil {
		state, err = m.loanState(ctx, c.Path)
	}
	if err == nil {
		err = errors.Join(os.WriteFile(stateFile(c.Path), state, 0o600), os.MkdirAll(filepath.Dir(record), 0o755))
	}
	if err != nil {
		return "", errors.Join(err, c.Remove(ctx))
	}
	defer c.record.Close()
	return c.Path, m.inTurn(ctx, func() error { return os.Rename(c.record.Path(), record) })
}

// Lent lists the names of the checkouts on loan.
func (m *Manager) Lent() (names []string) {
	records, _ := os.ReadDir(m.Path("loans")) // with no folder there are none
	for _, record := range records {
		names = append(names, record.Name())
	}
	return names
}

// Recall removes a lent checkout. If the person has worked in it, it becomes
// theirs instead, and the error says so.
func (m *Manager) Recall(ctx context.Context, name string) error {
	return m.inTurn(ctx, func() error {
		record := m.Path("loans", name)
		content, _ := os.ReadFile(record) // another process may have been first
		path := string(content)
		if _, err := os.Stat(path); err != nil {
			return m.discard(ctx, record)
		}
		lent, lentErr := os.ReadFile(stateFile(path))
		now, nowErr := m.loanState(ctx, path)
		if errors.Join(lentErr, nowErr) == nil && string(lent) == string(now) {
			return m.discard(ctx, record)
		}
		return errors.Join(fmt.Errorf("%s has changes of yours, so it stays: remove it with `git worktree remove` when you are done", path),
			removeAll(path+privateSuffix), removeAll(path+ownerSuffix), os.Remove(record))
	})
}

func (m *Manager) loanState(ctx context.Context, path string) ([]byte, error) {
	return m.repo.At(path, m.adminDir(filepath.Base(path))).Run(ctx, "status", "--porcelain=v2", "--branch", "--untracked-files=all")
}

func stateFile(checkout string) string { return filepath.Join(checkout+privateSuffix, "lent") }
