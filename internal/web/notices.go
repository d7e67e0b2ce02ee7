package web

import (
	"net/url"
	"slices"
	"sync"
	"time"
)

// A tone is how a notice looks, and how long it stays.
type tone string

const (
	// busy lasts as long as its decision takes, and good a few seconds. The rest stay until they are dismissed.
	busy    tone = "busy"
	good    tone = "good"
	caution tone = "caution"
	bad     tone = "bad"
)

const (
	goodFor    = 4 * time.Second
	maxNotices = 20
)

// A notice tells the person what became of something that they did.
type notice struct {
	Tone tone
	// Task is the one that it is about, if any is.
	Task       string
	Text, More string

	at time.Time
}

// Dismissible reports whether the notice stays until the person has read it.
func (n notice) Dismissible() bool { return n.Tone == bad || n.Tone == caution }

// A noticeBoard holds the notices that every page shows. It is safe for concurrent use.
type noticeBoard struct {
	mu      sync.Mutex
	notices []notice
}

// post shows a notice, in place of any other about its task.
func (s *Server) post(n notice) {
	b := &s.notices
	b.mu.Lock()
	n.at = s.now()
	b.notices = slices.DeleteFunc(b.notices, func(old notice) bool {
		sameSubject := old.Task == n.Task && (n.Task != "" || old.Text == n.Text)
		// Only the latest success is shown.
		return sameSubject || old.Tone == good && n.Tone == good
	})
	b.notices = append(b.notices, n)
	if oldest := slices.IndexFunc(b.notices, notice.Dismissible); len(b.notices) > maxNotices && oldest >= 0 {
		b.notices = slices.Delete(b.notices, oldest, oldest+1)
	}
	b.mu.Unlock()
	s.changes.notify()
}

func (b *noticeBoard) current(now time.Time) []notice {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(b.notices), func(n notice) bool { return n.Tone == good && now.Sub(n.at) > goodFor })
}

// busyTasks returns the tasks whose decisions, sent from a page, are queued or being carried out.
func (b *noticeBoard) busyTasks() map[string]bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	ids := map[string]bool{}
	for _, n := range b.notices {
		if n.Tone == busy {
			ids[n.Task] = true
		}
	}
	return ids
}

func (s *Server) dismiss(c *call, values url.Values) (string, error) {
	b := &s.notices
	b.mu.Lock()
	defer b.mu.Unlock()
	b.notices = slices.DeleteFunc(b.notices, func(n notice) bool { return n.Dismissible() && n.Task == values.Get("task") })
	return c.back(), nil
}
