package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// reviewRecords is the folder, in the git directory, of the records of review checkouts.
const reviewRecords = "loans"

// OpenReview makes a checkout for a person, has it prepared, and returns its path. It outlives
// this process, and no sweep touches it. Opening a name again returns the same path.
func (m *Manager) OpenReview(
	ctx context.Context, name, commit string, recipe Recipe, prepare func(*Checkout) error,
) (string, error) {
	record := m.Path(reviewRecords, name)
	if path, err := os.ReadFile(record); err == nil {
		if _, err := os.Stat(string(path)); err == nil {
			return string(path), nil
		}
	}
	// A person's work belongs in dojo's own folder, which no system clears.
	dir, err := realFolder(m.state)
	if err != nil {
		return "", err
	}
	c, err := m.openIn(ctx, dir, "review-"+name, commit, recipe)
	if err != nil {
		return "", err
	}
	err = prepare(c)
	var state []byte
	if err == nil {
		state, err = m.reviewState(ctx, c.Path)
	}
	if err == nil {
		err = errors.Join(os.WriteFile(stateFile(c.Path), state, 0o600), os.MkdirAll(filepath.Dir(record), 0o755), RemoveAll(c.temp))
	}
	if err != nil {
		return "", errors.Join(err, c.Remove(ctx))
	}
	defer c.record.Close()
	return c.Path, m.withWorktreeLock(ctx, func() error { return os.Rename(c.record.Path(), record) })
}

// Reviews lists the names of the review checkouts.
func (m *Manager) Reviews() (names []string) {
	records, _ := os.ReadDir(m.Path(reviewRecords)) // with no folder there are none
	for _, record := range records {
		names = append(names, record.Name())
	}
	return names
}

// RemoveReview removes a review checkout. If the person has worked in it, it becomes
// theirs instead, and the error says so.
func (m *Manager) RemoveReview(ctx context.Context, name string) error {
	return m.withWorktreeLock(ctx, func() error {
		record := m.Path(reviewRecords, name)
		content, _ := os.ReadFile(record) // another process may have been first
		path := string(content)
		if _, err := os.Stat(path); err != nil {
			return m.discard(ctx, record)
		}
		opened, openedErr := os.ReadFile(stateFile(path))
		now, nowErr := m.reviewState(ctx, path)
		if errors.Join(openedErr, nowErr) == nil && string(opened) == string(now) {
			return m.discard(ctx, record)
		}
		kept := fmt.Errorf("%s has changes of yours, so it stays: remove it with `git worktree remove` when you are done", path)
		return errors.Join(kept, RemoveAll(path+privateSuffix), RemoveAll(path+ownerSuffix), os.Remove(record))
	})
}

func (m *Manager) reviewState(ctx context.Context, path string) ([]byte, error) {
	checkout := m.repo.At(path, m.adminDir(filepath.Base(path)))
	return checkout.Run(ctx, "status", "--porcelain=v2", "--branch", "--untracked-files=all")
}

func stateFile(checkout string) string { return filepath.Join(checkout+privateSuffix, "lent") }
