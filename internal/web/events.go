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
	// Other processes do the work, so the server looks for their changes this often while a page is open.
	lookEvery = 400 * time.Millisecond
	// looksPerApp spaces out the opening of a new app, which also releases the tasks of holders that have died.
	looksPerApp = 15
	// tickEvery keeps a quiet stream open, and the times on a page true.
	tickEvery = 30 * time.Second
)

// A pulse tells its listeners that something has changed.
type pulse struct {
	mu        sync.Mutex
	listeners map[chan struct{}]bool
}

// listen starts with a beat, which covers whatever changed before the listener came.
func (p *pulse) listen() (beats <-chan struct{}, stop func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.listeners == nil {
		p.listeners = map[chan struct{}]bool{}
	}
	listener := make(chan struct{}, 1)
	listener <- struct{}{}
	p.listeners[listener] = true
	return listener, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.listeners, listener)
	}
}

func (p *pulse) beat() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for listener := range p.listeners {
		select {
		case listener <- struct{}{}:
		default: // it has yet to take the last one, which says the same
		}
	}
}

func (p *pulse) heard() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.listeners)
}

// events streams an event named "change" whenever what the pages show may have changed, and "tick" while nothing does.
func (s *Server) events(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	if r.Method == http.MethodHead {
		return
	}
	beats, stop := s.pulse.listen()
	defer stop()
	stream := http.NewResponseController(w)
	for {
		event := "change"
		select {
		case <-r.Context().Done():
			return
		case <-beats:
		case <-time.After(tickEvery):
			event = "tick"
		}
		// A client that stops reading is dropped at this deadline.
		_ = stream.SetWriteDeadline(time.Now().Add(quick))
		if _, err := fmt.Fprintf(w, "event: %s\ndata: {}\n\n", event); err != nil || stream.Flush() != nil {
			return
		}
	}
}

// watch beats whenever a look finds something different, until ctx ends.
func (s *Server) watch(ctx context.Context) {
	ticker := time.NewTicker(lookEvery)
	defer ticker.Stop()
	var last string
	for ctx.Err() == nil {
		a := s.open(s.warn)
		for look := 0; look < looksPerApp && ctx.Err() == nil; look++ {
			if s.pulse.heard() > 0 {
				if now := fmt.Sprint(len(s.decisions.current(s.now())), stateDigest(ctx, a)); now != last {
					last = now
					s.pulse.beat()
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
			tasks, _ := store.Pulse(ctx)
			seen.WriteString(tasks)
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
