// Package workspace makes dojo's own checkouts of a repository, runs commands
// in them and clears them away, also after a crash.
//
// Every checkout has a record in the git directory, written before anything
// else and locked for as long as the checkout is in use. A record that nobody
// has locked marks a checkout that may be deleted, and dojo deletes no other.
package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/proc"
)

// A Manager owns the checkouts of one repository, together with the managers
// of other processes. It is safe for concurrent use.
type Manager struct {
	repo *git.Repo
	dir  string // holds the checkouts
	key  string // tells this clone from others on the machine
	// remote is nil unless other clones share the tasks.
	remote *git.Remote
}

// NewManager returns a manager whose checkouts lie in dir.
func NewManager(repo *git.Repo, dir string) *Manager {
	sum := sha256.Sum256([]byte(repo.Common))
	return &Manager{repo: repo, dir: dir, key: fmt.Sprintf("%x", sum[:4])}
}

// Path joins names to the folder that dojo keeps in the git directory.
func (m *Manager) Path(names ...string) string {
	return filepath.Join(m.repo.Common, "dojo", filepath.Join(names...))
}

// Mark returns the tag of the processes that work on the named thing in this clone.
func (m *Manager) Mark(name string) string { return "dojo-" + m.key + "-" + name }

// Lock waits for the named lock, which all processes in this clone share.
func (m *Manager) Lock(ctx context.Context, name string) (*flock.Flock, error) {
	return lock(ctx, m.Path("locks", name))
}

// TryLock is like Lock, but returns nil if someone holds it.
func (m *Manager) TryLock(name string) (*flock.Flock, error) {
	return tryLock(m.Path("locks", name))
}

func lock(ctx context.Context, path string) (*flock.Flock, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	l := flock.New(path)
	if _, err := l.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, fmt.Errorf("waiting for %s: %w", path, err)
	}
	return l, nil
}

func tryLock(path string) (*flock.Flock, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	l := flock.New(path)
	if ok, err := l.TryLock(); !ok {
		return nil, err
	}
	return l, nil
}

// withWorktreeLock runs do while no other process adds or removes a worktree or a
// record. Git's own bookkeeping of worktrees is not safe in parallel.
func (m *Manager) withWorktreeLock(ctx context.Context, do func() error) error {
	l, err := m.Lock(ctx, "worktrees")
	if err != nil {
		return err
	}
	defer l.Close()
	return do()
}

// Sweep removes the checkouts that no living process uses, and ends whatever
// still runs in them. One that was closed for reuse stays while any holder
// lives, and one with work in it stays unless there is a salvager.
func (m *Manager) Sweep(ctx context.Context, salvager Salvager) error {
	var errs []error
	var working bool
	for _, folder := range []string{"holders", "checkouts"} {
		records, err := os.ReadDir(m.Path(folder))
		if !errors.Is(err, fs.ErrNotExist) {
			errs = append(errs, err)
		}
		for _, entry := range records {
			errs = append(errs, m.withWorktreeLock(ctx, func() error {
				record := m.Path(folder, entry.Name())
				held, err := tryLock(record)
				if held == nil {
					working = working || folder == "holders"
					return err
				}
				defer held.Close()
				if working && m.isIdle(record) {
					return nil
				}
				done, err := m.salvage(ctx, record, salvager)
				if !done {
					return err
				}
				return errors.Join(err, m.discard(ctx, record))
			}))
		}
	}
	return errors.Join(errs...)
}

func (m *Manager) isIdle(record string) bool {
	path, err := os.ReadFile(record)
	if err == nil {
		_, err = os.Stat(idleFile(string(path)))
	}
	return err == nil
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
	if path := string(content); strings.HasPrefix(filepath.Base(path), "dojo-") && filepath.IsAbs(path) {
		if err := m.erase(ctx, path); err != nil {
			return fmt.Errorf("removing the checkout %s: %w", path, err)
		}
	}
	return os.Remove(record)
}

// erase removes one worktree by name. `git worktree prune` would also remove
// those of the user's that happen to be out of reach.
func (m *Manager) erase(ctx context.Context, path string) error {
	name := filepath.Base(path)
	// A copy of a clone inherits its records, but the checkouts stay the original's.
	if owner, err := os.ReadFile(path + ownerSuffix); err == nil && string(owner) != m.repo.Common {
		if _, err := os.Stat(string(owner)); err == nil {
			return removeAll(m.adminDir(name))
		}
	}
	if err := proc.KillMarked(ctx, name); err != nil {
		return err
	}
	// Remove the salvage record first, so that recovery cannot take a half-deleted checkout for work.
	var errs []error
	for _, part := range []string{salvageFile(path), m.adminDir(name), path, path + privateSuffix, path + ownerSuffix} {
		errs = append(errs, removeAll(part))
	}
	return errors.Join(errs...)
}

func (m *Manager) adminDir(name string) string {
	return filepath.Join(m.repo.Common, "worktrees", name)
}

// removeAll also removes read-only directories, which some build tools leave.
func removeAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	walked := filepath.WalkDir(path, func(name string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() {
			return os.Chmod(name, 0o700)
		}
		return err
	})
	return errors.Join(walked, os.RemoveAll(path))
}
