package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"
)

// quietWait is how long a wait for a lock goes unmentioned.
const quietWait = time.Second

// Lock waits for the named lock, which all processes in this clone share.
// holder describes whatever else would have it, to follow "waiting for".
func (m *Manager) Lock(ctx context.Context, name, holder string) (*flock.Flock, error) {
	l, _, err := m.LockAny(ctx, []string{name}, holder)
	return l, err
}

// LockAny waits for whichever of some locks is free first, and returns its place among them.
func (m *Manager) LockAny(ctx context.Context, names []string, holder string) (*flock.Flock, int, error) {
	start := time.Now()
	tell, _ := ctx.Value(waitKey{}).(func(string))
	for {
		for i, name := range names {
			if l, err := m.TryLock(name); l != nil || err != nil {
				return l, i, err
			}
		}
		if tell != nil && time.Since(start) > quietWait {
			tell("waiting for " + holder + describeHolder(m.Path("locks", names[0])))
			tell = nil
		}
		select {
		case <-ctx.Done():
			return nil, 0, fmt.Errorf("waiting for %s: %w", holder, context.Cause(ctx))
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// TryLock is like Lock, but returns nil if someone holds it.
func (m *Manager) TryLock(name string) (*flock.Flock, error) {
	l, err := tryLock(m.Path("locks", name))
	if l != nil {
		writePID(l.Path())
	}
	return l, err
}

// writePID puts this process's id in a lock that it holds. That is only for a message, so a failure does not matter.
func writePID(path string) {
	if file, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil {
		defer file.Close()
		fmt.Fprintf(file, "%-10d", os.Getpid())
	}
}

// describeHolder names the process that holds a lock, if it is another.
func describeHolder(path string) string {
	signed, _ := os.ReadFile(path) // it may not be signed yet
	var pid int
	if _, err := fmt.Sscan(string(signed), &pid); err != nil || pid == os.Getpid() {
		return ""
	}
	return ", in process " + strconv.Itoa(pid)
}

func lock(ctx context.Context, path string) (*flock.Flock, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	l := flock.New(path)
	if _, err := l.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, fmt.Errorf("waiting for %s: %w", path, err)
	}
	return l, nil
}

func tryLock(path string) (*flock.Flock, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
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
	l, err := m.Lock(ctx, "worktrees", "a checkout to be made or removed")
	if err != nil {
		return err
	}
	defer l.Close()
	return do()
}
