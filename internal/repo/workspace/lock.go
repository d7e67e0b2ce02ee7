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

// patience is how long a wait for a lock goes unmentioned.
const patience = time.Second

type waitKey struct{}

// TellWaits returns a context under which a long wait for a lock is described to tell.
func TellWaits(ctx context.Context, tell func(text string)) context.Context {
	return context.WithValue(ctx, waitKey{}, tell)
}

// Lock waits for the named lock, which all processes in this clone share.
// holder describes whatever else would have it, to follow "waiting for".
func (m *Manager) Lock(ctx context.Context, name, holder string) (*flock.Flock, error) {
	path := m.Path("locks", name)
	if tell, ok := ctx.Value(waitKey{}).(func(string)); ok {
		told := make(chan struct{})
		timer := time.AfterFunc(patience, func() {
			defer close(told)
			tell("waiting for " + holder + whose(path))
		})
		defer func() {
			if !timer.Stop() {
				<-told
			}
		}()
	}
	l, err := lock(ctx, path)
	if err == nil {
		sign(path)
	}
	return l, err
}

// TryLock is like Lock, but returns nil if someone holds it.
func (m *Manager) TryLock(name string) (*flock.Flock, error) {
	l, err := tryLock(m.Path("locks", name))
	if l != nil {
		sign(l.Path())
	}
	return l, err
}

// sign puts this process's id in a lock that it holds. That is only for a message, so a failure does not matter.
func sign(path string) {
	if file, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil {
		defer file.Close()
		fmt.Fprintf(file, "%-10d", os.Getpid())
	}
}

// whose names the process that holds a lock, if it is another.
func whose(path string) string {
	signed, _ := os.ReadFile(path) // it may not be signed yet
	var pid int
	if _, err := fmt.Sscan(string(signed), &pid); err != nil || pid == os.Getpid() {
		return ""
	}
	return ", in process " + strconv.Itoa(pid)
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
	l, err := m.Lock(ctx, "worktrees", "a checkout to be made or removed")
	if err != nil {
		return err
	}
	defer l.Close()
	return do()
}
