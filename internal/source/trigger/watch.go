package trigger

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
	"github.com/gofrs/flock"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/capability"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/fault"
)

const (
	// tick is how often the clock and HEAD are looked at.
	tick = time.Second
	// seldom is how often the watcher looks for what it is not told of: trust given, tasks added, limits lifted.
	seldom = 30 * time.Second
)

// A Watcher fires a working tree's file, commit and cron triggers. Saves, full
// firings and agents each have a goroutine, so that a slow one holds up no
// other. Its functions read the settings afresh, and an error of theirs is a warning.
type Watcher struct {
	Repo  *git.Repo
	Clone *workspace.Manager
	Now   func() time.Time

	// Glance and Fire are a [Service]'s, and Triggers lists what the checks listen to.
	Glance   func(ctx context.Context, paths []string) (check.Report, error)
	Fire     func(context.Context, Event) (Result, error)
	Triggers func(context.Context) ([]capability.Trigger, error)
	// Work, if set, runs the tasks that are ready, and reports whether it took on any.
	Work func(context.Context) (bool, error)

	// Ready is called once changes are noticed, Saved with the built-in findings
	// in files that were just saved, and Fired with the findings that are news.
	Ready func(files int)
	Saved func(paths []string, report check.Report)
	Fired func(Result)
	Warn  func(string)
}

// presence is the lock that a working tree's watchers share.
func presence(repo *git.Repo, clone *workspace.Manager) *flock.Flock {
	return flock.New(clone.Path("locks", "watch-"+filepath.Base(repo.Dir)))
}

// Watched reports whether a watcher runs in the working tree.
func Watched(repo *git.Repo, clone *workspace.Manager) bool {
	lock := presence(repo, clone)
	defer lock.Close()
	free, err := lock.TryLock()
	return err == nil && !free
}

// Run watches until the context ends or the working tree is gone.
func (w *Watcher) Run(ctx context.Context) error {
	lock := presence(w.Repo, w.Clone)
	defer lock.Close()
	if err := errors.Join(os.MkdirAll(filepath.Dir(lock.Path()), 0o755), lock.RLock()); err != nil {
		return err
	}
	files := &notifier{snapshot: snapshot{repo: w.Repo}, add: (*fsnotify.Watcher).Add, warn: w.Warn}
	defer files.close()
	log := &reflog{repo: w.Repo}
	if _, err := log.look(ctx); err != nil {
		return err
	}
	if err := files.rewatch(ctx, changes{}); err != nil {
		return err
	}
	w.Ready(len(files.files))

	var lanes sync.WaitGroup
	defer lanes.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	todo := newBacklog(w)
	lanes.Go(func() { todo.drain(ctx) })
	if w.Work != nil {
		lanes.Go(func() { w.work(ctx, todo) })
	}
	for ctx.Err() == nil {
		if _, err := os.Stat(w.Repo.Dir); errors.Is(err, fs.ErrNotExist) {
			return fault.Outside("repository", "the repository at %s was moved or deleted", w.Repo.Root)
		}
		w.warn(ctx, w.notice(ctx, files, log, todo))
	}
	return context.Cause(ctx)
}

// notice waits for the next changes, shows what is wrong in the saved files, and leaves the rest to the backlog.
func (w *Watcher) notice(ctx context.Context, files *notifier, log *reflog, todo *backlog) error {
	found := changes{}
	err := files.next(ctx, found)
	moved, logErr := log.look(ctx)
	landed := map[string]bool{}
	for _, path := range moved.landed {
		landed[path] = true
	}
	// Notifications of a landing that are yet to come then find nothing changed.
	err = errors.Join(err, logErr, files.update(ctx, landed, found))
	for path := range landed {
		delete(found, path)
	}
	defer todo.add(found, moved)
	saved := found.paths(onCreate, onModify)
	if len(saved) == 0 {
		return err
	}
	report, glanceErr := w.Glance(ctx, saved)
	if glanceErr == nil && report.Files > 0 {
		w.Saved(saved, report)
	}
	return errors.Join(err, glanceErr)
}

func (w *Watcher) work(ctx context.Context, todo *backlog) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-todo.queued:
		case <-time.After(seldom):
		}
		worked, err := w.Work(ctx)
		if w.warn(ctx, err); worked && err == nil {
			nudge(todo.room)
			nudge(todo.queued) // what depended on those tasks may be ready
		}
	}
}

func (w *Watcher) warn(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		w.Warn(err.Error())
	}
}

// nudge leaves a signal on a channel that has room for one.
func nudge(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Sparingly returns a warn that repeats itself at most once an hour. It is safe for concurrent use.
func Sparingly(warn func(string), now func() time.Time) func(string) {
	type warning struct {
		text string
		at   time.Time
	}
	var mu sync.Mutex
	var recent []warning
	return func(text string) {
		mu.Lock()
		defer mu.Unlock()
		recent = slices.DeleteFunc(recent, func(w warning) bool { return now().Sub(w.at) > time.Hour })
		if !slices.ContainsFunc(recent, func(w warning) bool { return w.text == text }) {
			recent = append(recent, warning{text, now()})
			warn(text)
		}
	}
}
