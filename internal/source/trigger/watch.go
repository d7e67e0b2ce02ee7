package trigger

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
	"github.com/gofrs/flock"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/fault"
)

const (
	// tick is how often the clock and HEAD are looked at.
	tick = time.Second
	// slowPoll is how often the watcher looks for what it is not told of: trust given, tasks added, limits lifted.
	slowPoll = 30 * time.Second
)

// Checks runs the checks for a watcher. Each call reads the settings afresh. The watcher only warns of its errors.
type Checks interface {
	// CheckSaved and Fire are as a [Service]'s.
	CheckSaved(ctx context.Context, paths []string) (check.Report, error)
	Fire(context.Context, Event) (Result, error)
	// Triggers lists what the rules listen to.
	Triggers(context.Context) ([]check.Trigger, error)
}

// A Display shows what a watcher finds.
type Display interface {
	// Ready is called once changes are noticed.
	Ready(files int)
	// Saved is given the quick rules' findings in files that were just saved.
	Saved(paths []string, report check.Report)
	// Fired is given the findings of a firing that have not been shown before.
	Fired(Result)
}

// A Poll asks the forge for news, at the start and then at an interval. Ask reports whether any task has changed.
type Poll struct {
	Every time.Duration
	Ask   func(context.Context) (bool, error)
}

// WatcherDeps are what a [Watcher] uses.
type WatcherDeps struct {
	Repo       *git.Repo
	Workspaces *workspace.Manager
	Checks     Checks
	Display    Display
	Poll       Poll
	// Work, unless it is nil, runs the tasks that are ready, and reports whether any has left the queue.
	Work func(context.Context) (bool, error)
	Now  func() time.Time
	Warn func(string)
}

// A Watcher fires a working tree's file, commit and cron triggers. Saves, full
// firings, the forge and agents each have a goroutine, so that a slow one holds up no other.
type Watcher struct {
	repo       *git.Repo
	workspaces *workspace.Manager
	checks     Checks
	display    Display
	poll       Poll
	runTasks   func(context.Context) (bool, error)
	now        func() time.Time
	warn       func(string)
}

// NewWatcher returns a watcher.
func NewWatcher(deps WatcherDeps) *Watcher {
	return &Watcher{
		repo: deps.Repo, workspaces: deps.Workspaces, checks: deps.Checks, display: deps.Display,
		poll: deps.Poll, runTasks: deps.Work, now: deps.Now, warn: deps.Warn,
	}
}

// watchLock returns the lock that each watcher of a working tree holds, shared, while it runs.
func watchLock(repo *git.Repo, clone *workspace.Manager) *flock.Flock {
	return flock.New(clone.Path("locks", "watch-"+filepath.Base(repo.Dir)))
}

// watched reports whether a watcher runs in the working tree.
func watched(repo *git.Repo, clone *workspace.Manager) bool {
	lock := watchLock(repo, clone)
	defer lock.Close()
	free, err := lock.TryLock()
	return err == nil && !free
}

// Run watches until the context ends or the working tree is gone.
func (w *Watcher) Run(ctx context.Context) error {
	lock := watchLock(w.repo, w.workspaces)
	defer lock.Close()
	if err := errors.Join(os.MkdirAll(filepath.Dir(lock.Path()), 0o700), lock.RLock()); err != nil {
		return err
	}
	files := &notifier{snapshot: snapshot{repo: w.repo}, add: (*fsnotify.Watcher).Add, warn: w.warn}
	defer files.close()
	log := &reflog{repo: w.repo}
	if _, err := log.look(ctx); err != nil {
		return err
	}
	if err := files.rewatch(ctx, changes{}); err != nil {
		return err
	}
	w.display.Ready(len(files.files))

	var background sync.WaitGroup
	defer background.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	todo := newBacklog(w)
	background.Go(func() { todo.drain(ctx) })
	background.Go(func() { w.pollForge(ctx, todo) })
	if w.runTasks != nil {
		background.Go(func() { w.work(ctx, todo) })
	}
	for ctx.Err() == nil {
		if _, err := os.Stat(w.repo.Dir); errors.Is(err, fs.ErrNotExist) {
			return fault.Outside("repository", "the repository at %s was moved or deleted", w.repo.Root)
		}
		w.warnOf(ctx, w.notice(ctx, files, log, todo))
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
	// Bring the snapshot up to date for the landed files now, so that their late notifications are not taken for saves.
	err = errors.Join(err, logErr, files.update(ctx, landed, found))
	for path := range landed {
		delete(found, path)
	}
	defer todo.add(found, moved)
	saved := found.paths(check.OnCreate, check.OnModify)
	if len(saved) == 0 {
		return err
	}
	report, checkErr := w.checks.CheckSaved(ctx, saved)
	if checkErr == nil && report.Files > 0 {
		w.display.Saved(saved, report)
	}
	return errors.Join(err, checkErr)
}

func (w *Watcher) pollForge(ctx context.Context, todo *backlog) {
	for {
		changed, err := w.poll.Ask(ctx)
		w.warnOf(ctx, err)
		if changed {
			wake(todo.queued)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(w.poll.Every):
		}
	}
}

func (w *Watcher) work(ctx context.Context, todo *backlog) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-todo.queued:
		case <-time.After(slowPoll):
		}
		worked, err := w.runTasks(ctx)
		w.warnOf(ctx, err)
		if worked && err == nil {
			wake(todo.room)
			wake(todo.queued) // what depended on those tasks may be ready
		}
	}
}

func (w *Watcher) warnOf(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		w.warn(err.Error())
	}
}

// wake leaves a signal on a channel that has room for one.
func wake(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
