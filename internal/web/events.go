package web

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/sys/config"
)

const (
	// pollInterval is how often the server looks for what other processes have changed, while a page is open.
	pollInterval = 400 * time.Millisecond
	// pollsPerApp is how many polls share one app. Opening a new app also releases the tasks of holders that have died.
	pollsPerApp = 15
	// tickInterval keeps a quiet stream open, and the times on a page true.
	tickInterval = 30 * time.Second
)

// A broadcaster tells its listeners that something has changed.
type broadcaster struct {
	mu        sync.Mutex
	listeners map[chan struct{}]bool
}

// listen returns a channel that already holds one signal, for whatever changed before the listener came.
func (b *broadcaster) listen() (changed <-chan struct{}, stop func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.listeners == nil {
		b.listeners = map[chan struct{}]bool{}
	}
	listener := make(chan struct{}, 1)
	listener <- struct{}{}
	b.listeners[listener] = true
	return listener, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.listeners, listener)
	}
}

func (b *broadcaster) notify() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for listener := range b.listeners {
		select {
		case listener <- struct{}{}:
		default: // the listener still has a signal pending, and one is enough
		}
	}
}

func (b *broadcaster) listenerCount() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.listeners)
}

// events streams an event named "change" whenever what the pages show may have changed, and "tick" while nothing does.
func (s *Server) events(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	if r.Method == http.MethodHead {
		return
	}
	changed, stop := s.changes.listen()
	defer stop()
	stream := http.NewResponseController(w)
	for {
		event := "change"
		select {
		case <-r.Context().Done():
			return
		case <-changed:
		case <-time.After(tickInterval):
			event = "tick"
		}
		// A client that stops reading is dropped at this deadline.
		_ = stream.SetWriteDeadline(time.Now().Add(quick))
		if _, err := fmt.Fprintf(w, "event: %s\ndata: {}\n\n", event); err != nil || stream.Flush() != nil {
			return
		}
	}
}

// watch polls for changes while a page is open, and notifies the listeners of each, until ctx ends.
func (s *Server) watch(ctx context.Context) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	var last string
	for ctx.Err() == nil {
		a := s.open(s.warn)
		for polls := 0; polls < pollsPerApp && ctx.Err() == nil; polls++ {
			if s.changes.listenerCount() > 0 {
				success, _ := s.notices.current(s.now()) // a page has to be told when this expires
				if digest := fmt.Sprint(success != nil, stateDigest(ctx, a)); digest != last {
					last = digest
					s.changes.notify()
				}
			}
			select {
			case <-ctx.Done():
			case <-ticker.C:
			}
		}
		s.close(ctx, a)
	}
}

// stateDigest returns a text that differs when the tasks, the branch, the projects or the sessions do.
// What cannot be read is left out: the pages report it.
func stateDigest(ctx context.Context, a *app.App) string {
	var seen strings.Builder
	stat := func(path ...string) {
		if info, err := os.Stat(filepath.Join(path...)); err == nil {
			fmt.Fprintln(&seen, info.ModTime().UnixNano(), info.Size())
		}
	}
	if repo, err := a.Repository(ctx); err == nil {
		stat(repo.Git.Dir, "logs", "HEAD")
		stat(repo.Git.Root, config.RepoFile)
		if store, err := repo.Tasks(ctx); err == nil {
			tasks, _ := store.StateDigest(ctx)
			seen.WriteString(tasks)
		}
		if review, err := repo.Review(ctx); err == nil {
			stat(review.Backlog().File())
		}
	}
	// Each change replaces a file in these folders.
	if projects, err := a.Projects(ctx); err == nil {
		stat(projects.Dir)
	}
	if sessions, err := a.Sessions(); err == nil {
		stat(sessions.Dir)
	}
	return seen.String()
}
