package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

// Sweep removes the checkouts that no living process uses, and ends whatever
// still runs in them. A warm one stays, and the work in any other goes to the salvager first.
func (m *Manager) Sweep(ctx context.Context, salvager Salvager) error {
	var errs []error
	for _, folder := range []string{"holders", "checkouts"} {
		records, err := os.ReadDir(m.Path(folder))
		if !errors.Is(err, fs.ErrNotExist) {
			errs = append(errs, err)
		}
		for _, entry := range records {
			record := m.Path(folder, entry.Name())
			errs = append(errs, m.withWorktreeLock(ctx, func() error { return m.sweepRecord(ctx, record, salvager) }))
		}
	}
	return errors.Join(errs...)
}

// sweepRecord removes a record and its checkout, unless that is in use or warm, or its work cannot be saved.
func (m *Manager) sweepRecord(ctx context.Context, record string, salvager Salvager) error {
	held, err := tryLock(record)
	if held == nil {
		return err
	}
	defer held.Close()
	if isWarm(record) {
		return nil
	}
	mayGo, err := m.salvage(ctx, record, salvager)
	if !mayGo {
		return err
	}
	return errors.Join(err, m.discard(ctx, record))
}

// discard removes a record, and the checkout that it names if it names one.
// The caller holds the record, and the lock of [Manager.withWorktreeLock].
func (m *Manager) discard(ctx context.Context, record string) error {
	content, err := os.ReadFile(record)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // a holder that has just left
	}
	if err != nil {
		return err
	}
	if err := m.eraseRecorded(ctx, string(content)); err != nil {
		return err
	}
	return os.Remove(record)
}

// eraseRecorded removes the checkout that a record names, if it names one.
func (m *Manager) eraseRecorded(ctx context.Context, path string) error {
	if !strings.HasPrefix(filepath.Base(path), "dojo-") || !filepath.IsAbs(path) {
		return nil
	}
	if err := m.erase(ctx, path); err != nil {
		return fmt.Errorf("removing the checkout %s: %w", path, err)
	}
	return nil
}

// erase removes one worktree by name. `git worktree prune` would also remove
// those of the user's that happen to be out of reach.
func (m *Manager) erase(ctx context.Context, path string) error {
	name := filepath.Base(path)
	// A copy of a clone inherits its records, but the checkouts stay the original's.
	if owner, err := os.ReadFile(path + ownerSuffix); err == nil && string(owner) != m.repo.Common {
		if _, err := os.Stat(string(owner)); err == nil {
			return sandbox.RemoveAll(m.adminDir(name))
		}
	}
	if err := proc.KillMarked(ctx, name); err != nil {
		return err
	}
	// Remove the salvage record first, so that recovery cannot take a half-deleted checkout for work.
	return errors.Join(sandbox.RemoveAll(salvageFile(path)), sandbox.RemoveAll(m.adminDir(name)), m.eraseFiles(path, m.repo.Common))
}

// eraseFiles removes all that belongs to a checkout of the clone whose git directory is owner, once git has forgotten it.
func (m *Manager) eraseFiles(path, owner string) error {
	places, err := m.places()
	if err != nil {
		return err
	}
	parts := []string{warmFile(path), parkedDir(owner, path), places.tempDir(path), path, path + privateSuffix, path + ownerSuffix}
	for _, part := range parts {
		err = errors.Join(err, sandbox.RemoveAll(part))
	}
	return err
}
