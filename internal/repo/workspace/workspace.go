// Package workspace makes dojo's own checkouts of a repository, runs commands
// in them and clears them away, also after a crash.
//
// Every checkout has a record in the git directory, written before anything
// else and locked for as long as the checkout is in use. A record that nobody
// has locked marks a checkout that may be deleted, and dojo deletes no other.
// A checkout that is closed stays warm: git forgets it, and its files wait for the next use.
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
	"sync"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/proc"
)

// A Manager owns the checkouts of one repository, together with the managers
// of other processes. It is safe for concurrent use.
type Manager struct {
	repo *git.Repo
	// places returns where checkouts lie. It looks at the machine only when one is first needed.
	places func() (Places, error)
	state  string
	tools  Tools
	key    string // tells this clone from others on the machine
	// remote is nil unless other clones share the tasks.
	remote *git.Remote
}

// Tools is what a manager needs to know of the programs that run in its checkouts.
type Tools interface {
	// Caches returns what they need to write outside a checkout.
	Caches(env []string) []string
	// Isolate returns the user's environment without what would lead them from a checkout back to the user's own tree.
	Isolate(env []string, own, checkout string) []string
}

// NewManager returns a manager. state is dojo's own folder for checkouts: see [Places].
func NewManager(repo *git.Repo, state string, tools Tools) *Manager {
	sum := sha256.Sum256([]byte(repo.Common))
	return &Manager{
		repo: repo, state: state, tools: tools, key: fmt.Sprintf("%x", sum[:4]),
		places: sync.OnceValues(func() (Places, error) { return findPlaces(state, sharedRoot()) }),
	}
}

// Path joins names to the folder that dojo keeps in the git directory.
func (m *Manager) Path(names ...string) string {
	return filepath.Join(m.repo.Common, "dojo", filepath.Join(names...))
}

// Mark returns the tag of the processes that work on the named thing in this clone.
func (m *Manager) Mark(name string) string { return "dojo-" + m.key + "-" + name }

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
			errs = append(errs, m.withWorktreeLock(ctx, func() error {
				record := m.Path(folder, entry.Name())
				held, err := tryLock(record)
				if held == nil {
					return err
				}
				defer held.Close()
				if isWarm(record) {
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
			return RemoveAll(m.adminDir(name))
		}
	}
	if err := proc.KillMarked(ctx, name); err != nil {
		return err
	}
	// Remove the salvage record first, so that recovery cannot take a half-deleted checkout for work.
	return errors.Join(RemoveAll(salvageFile(path)), RemoveAll(m.adminDir(name)), m.eraseFiles(path, m.repo.Common))
}

// eraseFiles removes all that belongs to a checkout of the clone whose git directory is owner, once git has forgotten it.
func (m *Manager) eraseFiles(path, owner string) error {
	places, err := m.places()
	if err != nil {
		return err
	}
	parts := []string{warmFile(path), parkedDir(owner, path), places.tempDir(path), path, path + privateSuffix, path + ownerSuffix}
	for _, part := range parts {
		err = errors.Join(err, RemoveAll(part))
	}
	return err
}

func (m *Manager) adminDir(name string) string {
	return filepath.Join(m.repo.Common, "worktrees", name)
}

// RemoveAll is like [os.RemoveAll], and also removes read-only directories, which some build tools leave.
func RemoveAll(path string) error {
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
