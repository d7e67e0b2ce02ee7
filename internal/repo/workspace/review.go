package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/dojo/dojo/internal/sys/sandbox"
)

// reviewRecords is the folder, in the git directory, of the records of review checkouts.
const reviewRecords = "loans"

// OpenReview makes a checkout for a person, has it prepared, and returns its path. It outlives
// this process, and no sweep touches it. Opening a name again returns the same path.
func (m *Manager) OpenReview(
	ctx context.Context, name, commit string, recipe Recipe, prepare func(*Checkout) error,
) (string, error) {
	opening, err := m.Lock(ctx, "review-"+name, "the same checkout to be made")
	if err != nil {
		return "", err
	}
	defer opening.Close()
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
	// One that was kept has no owner: it is the person's, and dojo may not erase it.
	if path := filepath.Join(dir, m.Mark("review-"+name)); exists(path) && !exists(path+ownerSuffix) {
		return path, nil
	}
	c, err := m.openIn(ctx, dir, "review-"+name, commit, recipe)
	if err != nil {
		return "", err
	}
	err = prepare(c)
	if err == nil {
		err = m.recordReview(ctx, c.Path)
	}
	if err == nil {
		err = errors.Join(os.MkdirAll(filepath.Dir(record), 0o700), sandbox.RemoveAll(c.temp))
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
		if _, err := os.Stat(path); err != nil || m.isUntouched(ctx, path) {
			return m.discard(ctx, record)
		}
		kept := fmt.Errorf("%s has changes of yours, so it stays: remove it with `git worktree remove` when you are done", path)
		return errors.Join(kept, sandbox.RemoveAll(path+privateSuffix), sandbox.RemoveAll(path+ownerSuffix), os.Remove(record))
	})
}
