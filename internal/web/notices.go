package web

import (
	"crypto/rand"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

// A tone is how a notice looks, and how long it stays.
type tone string

const (
	// A busy notice lasts as long as accepts wait, and a good one a few seconds. Both take one line in the header.
	// The others stand above the page until they are dismissed. None is drawn over the page.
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
	// ID is that of the stored accept that it tells of, or is made up when it is posted.
	ID   string
	Tone tone
	// Task is the one that it is about, if any is.
	Task       string
	Text, More string

	at time.Time
}

// succeeded returns the notice for something that was done. With warnings, it stays until it is read.
func succeeded(task, text string, warnings []string) notice {
	if len(warnings) > 0 {
		return notice{Tone: caution, Task: task, Text: text, More: strings.Join(warnings, "\n")}
	}
	return notice{Tone: good, Task: task, Text: text}
}

// A noticeBoard holds the notices that every page shows, besides those of the stored accepts. It is safe for concurrent use.
type noticeBoard struct {
	mu sync.Mutex
	// success is the latest, and problems are those that stay.
	success  notice
	problems []notice
}

// post shows a notice. A problem takes the place of any other about its task.
func (s *Server) post(n notice) {
	defer s.changes.notify()
	b := &s.notices
	b.mu.Lock()
	defer b.mu.Unlock()
	n.ID, n.at = rand.Text(), s.now()
	b.problems = slices.DeleteFunc(b.problems, func(old notice) bool {
		return old.Task == n.Task && (n.Task != "" || old.Text == n.Text)
	})
	if n.Tone == good {
		b.success = n
		return
	}
	b.problems = append(b.problems, n)
	b.problems = b.problems[max(0, len(b.problems)-maxNotices):]
}

// current returns the latest success, or nil if that is no longer news, and the problems.
func (b *noticeBoard) current(now time.Time) (*notice, []notice) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if now.Sub(b.success.at) > goodFor {
		return nil, slices.Clone(b.problems)
	}
	return new(b.success), slices.Clone(b.problems)
}

// forget removes problems by their own ids, or by the ids of their tasks.
func (b *noticeBoard) forget(ids ...string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.problems = slices.DeleteFunc(b.problems, func(n notice) bool {
		return slices.Contains(ids, n.ID) || n.Task != "" && slices.Contains(ids, n.Task)
	})
}

// fillNotices gives a page the board's notices, and those of the stored accepts.
func (s *Server) fillNotices(f *frame, stored accepts) {
	f.Latest, f.Notices = s.notices.current(s.now())
	f.Progress = stored.progress()
	for _, a := range stored.ended {
		f.Notices = append(f.Notices, outcomeNotice(a))
	}
}

func (s *Server) dismiss(c *call, values url.Values) (string, error) {
	defer s.changes.notify()
	s.notices.forget(values["notice"]...)
	if len(c.accepts().ended) == 0 {
		return c.back(), nil
	}
	review, err := c.review()
	if err != nil {
		return "", err
	}
	return c.back(), review.Backlog().Dismiss(c.Context(), values["notice"]...)
}
