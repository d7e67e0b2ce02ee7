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

// A decisionQueue puts a person's decisions in line, and keeps what came of them. An
// accept may run the tests again, and the person should not have to wait for that.
type decisionQueue struct {
	mu sync.Mutex
	// last is closed once the latest decision has been carried out.
	last    chan struct{}
	notices []notice
}

// enter returns a channel that is closed when it is the caller's turn, and one that the caller closes after it.
func (d *decisionQueue) enter() (turn <-chan struct{}, done chan struct{}) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.last == nil {
		d.last = make(chan struct{})
		close(d.last)
	}
	turn, d.last = d.last, make(chan struct{})
	return turn, d.last
}

// post shows a notice, in place of any other about its task.
func (s *Server) post(n notice) {
	d := &s.decisions
	d.mu.Lock()
	n.at = s.now()
	d.notices = append(slices.DeleteFunc(d.notices, func(old notice) bool {
		// One success at a time is enough to see.
		return old.Task == n.Task && (n.Task != "" || old.Text == n.Text) || old.Tone == good && n.Tone == good
	}), n)
	if oldest := slices.IndexFunc(d.notices, notice.Dismissible); len(d.notices) > maxNotices && oldest >= 0 {
		d.notices = slices.Delete(d.notices, oldest, oldest+1)
	}
	d.mu.Unlock()
	s.pulse.beat()
}

func (d *decisionQueue) current(now time.Time) []notice {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(d.notices), func(n notice) bool { return n.Tone == good && now.Sub(n.at) > goodFor })
}

// deciding returns the tasks whose decisions are in line.
func (d *decisionQueue) deciding() map[string]bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	ids := map[string]bool{}
	for _, n := range d.notices {
		if n.Tone == busy {
			ids[n.Task] = true
		}
	}
	return ids
}

func (s *Server) dismiss(c *call, values url.Values) (string, error) {
	s.decisions.mu.Lock()
	defer s.decisions.mu.Unlock()
	s.decisions.notices = slices.DeleteFunc(s.decisions.notices, func(n notice) bool { return n.Dismissible() && n.Task == values.Get("task") })
	return c.back(), nil
}
