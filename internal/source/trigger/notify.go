package trigger

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// debounce is how long there must be no notification before a save counts as finished.
	debounce = 25 * time.Millisecond
	// maxDebounce is the longest wait while notifications keep coming.
	maxDebounce = time.Second
	// missingGrace is how long a file may be missing in the middle of being saved.
	missingGrace = 200 * time.Millisecond
)

// A notifier reports changes to a working tree's files.
type notifier struct {
	snapshot
	// add is [fsnotify.Watcher.Add], and warn is told when the system refuses it.
	add  func(*fsnotify.Watcher, string) error
	warn func(string)

	system  *fsnotify.Watcher
	watched map[string]bool
	// polling means that the system's notifications are given up, and stale that the watches must be made again.
	polling, stale bool
	nextPoll       time.Time
}

// rewatch makes all watches anew, since those below a renamed folder go on
// reporting its old name. The scan that follows finds what happens meanwhile.
func (n *notifier) rewatch(ctx context.Context, found changes) error {
	n.close()
	var watchErr error
	n.system, watchErr = fsnotify.NewWatcher()
	if watchErr == nil {
		err := n.folders(ctx, func(name string) error {
			n.watched[name] = true
			watchErr = n.add(n.system, filepath.Join(n.repo.Root, name))
			if errors.Is(watchErr, fs.ErrNotExist) || errors.Is(watchErr, fs.ErrPermission) {
				watchErr = nil
			}
			return watchErr
		})
		if err != nil && watchErr == nil {
			return err
		}
	}
	if watchErr != nil {
		n.close()
		n.polling = true
		n.warn(pollingWarning(watchErr))
	}
	err := n.rescan(ctx, found)
	n.stale = err != nil && !n.polling
	return err
}

func pollingWarning(watchErr error) string {
	if errors.Is(watchErr, syscall.ENOSPC) || errors.Is(watchErr, syscall.EMFILE) || errors.Is(watchErr, syscall.ENFILE) {
		return "the system's limit on watched files is reached, so dojo polls for changes instead, which is slower. " +
			"Raise fs.inotify.max_user_watches and max_user_instances on Linux, or `ulimit -n` on macOS, and start it again"
	}
	return fmt.Sprintf("the system does not report changes to files (%v), so dojo polls for them instead, which is slower",
		watchErr)
}

func (n *notifier) close() {
	if n.system != nil {
		_ = n.system.Close() // it has nothing to flush
	}
	n.system, n.watched = nil, map[string]bool{}
}

// next waits for a burst of notifications to end, or for a second to pass without any, and adds what changed to found.
func (n *notifier) next(ctx context.Context, found changes) error {
	names := n.gather(ctx)
	n.awaitGit(ctx)
	switch began := time.Now(); {
	case n.stale:
		return n.rewatch(ctx, found)
	case !n.polling:
		return n.update(ctx, names, found)
	case began.Before(n.nextPoll):
		return nil
	default:
		// However large the tree, polling takes no more than this share of the time.
		const share = 20
		defer func() { n.nextPoll = began.Add(share * time.Since(began)) }()
		return n.rescan(ctx, found)
	}
}

func (n *notifier) gather(ctx context.Context) map[string]bool {
	var events <-chan fsnotify.Event
	var failures <-chan error
	if n.system != nil {
		events, failures = n.system.Events, n.system.Errors
	}
	names := map[string]bool{}
	timer := time.NewTimer(tick)
	defer timer.Stop()
	var latest time.Time
	wait := debounce
	for {
		select {
		case <-ctx.Done():
			return names
		case <-timer.C:
			return names
		case <-failures: // notifications were lost
			n.stale = true
		case event := <-events:
			name, err := filepath.Rel(n.repo.Root, event.Name)
			if err != nil || name == ".git" || n.ignored[name] || scratch.MatchString(name) {
				continue
			}
			names[name] = true
			info := n.stat(name)
			if info == nil && n.files[name] != nil {
				wait = missingGrace
			}
			folder := n.watched[name] || info != nil && info.IsDir()
			folderChanged := folder && event.Has(fsnotify.Create|fsnotify.Remove|fsnotify.Rename)
			n.stale = n.stale || folderChanged || path.Base(name) == ".gitignore"
		}
		if latest.IsZero() {
			latest = time.Now().Add(maxDebounce)
		}
		timer.Reset(min(wait, time.Until(latest)))
	}
}

// awaitGit lets a checkout or a landing finish, unless the index's lock is so old that it looks abandoned.
func (n *notifier) awaitGit(ctx context.Context) {
	const abandoned = 10 * time.Second
	for ctx.Err() == nil {
		info, err := os.Stat(filepath.Join(n.repo.Dir, "index.lock"))
		if err != nil || time.Since(info.ModTime()).Abs() > abandoned {
			return
		}
		time.Sleep(debounce)
	}
}
