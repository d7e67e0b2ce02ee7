package notify

import (
	"strings"
	"sync"
	"time"

	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/task"
)

// grace is how long an alert waits, so that a run which is about to end gives one notice and not two.
const grace = 10 * time.Second

// Alerts picks out the events of a run that need the person. Those that come close together share a notice.
type Alerts struct {
	send    func(Notice)
	stopped chan struct{}
	sending sync.WaitGroup

	mu sync.Mutex
	// blocked and held are what is not yet sent, and paused holds each pause that was ever reported.
	blocked []task.Task
	held    []task.Hold
	paused  map[string]bool
}

// NewAlerts returns alerts that go to send. The caller stops them.
func NewAlerts(send func(Notice)) *Alerts {
	return &Alerts{send: send, stopped: make(chan struct{}), paused: map[string]bool{}}
}

// Report takes note of an event, and does not wait for the notice. It may be called from many goroutines.
func (a *Alerts) Report(e attempt.Event) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case e.Kind == attempt.Ended && e.Task.Status == task.Blocked:
		a.blocked = append(a.blocked, e.Task)
	case e.Kind == attempt.Paused && !a.paused[e.Text]:
		a.paused[e.Text] = true
		a.held = append(a.held, task.Hold{Reason: e.Text})
	default:
		return
	}
	if isFirst := len(a.blocked)+len(a.held) == 1; isFirst {
		a.sending.Go(a.sendAfterGrace)
	}
}

// Stop drops what is not yet sent, and waits for a notice that is on its way.
func (a *Alerts) Stop() {
	close(a.stopped)
	a.sending.Wait()
}

func (a *Alerts) sendAfterGrace() {
	select {
	case <-a.stopped:
	case <-time.After(grace):
		a.send(a.take())
	}
}

// take returns the notice of all that is not yet sent.
func (a *Alerts) take() Notice {
	a.mu.Lock()
	defer a.mu.Unlock()
	// A long summary is cut, so the reasons come last.
	var needs []string
	if len(a.blocked) > 0 {
		needs = append(needs, display.Count(len(a.blocked), "task")+" blocked")
	}
	for _, hold := range a.held {
		needs = append(needs, hold.Reason)
	}
	for _, t := range a.blocked {
		needs = append(needs, t.ID+": "+t.Reason)
	}
	notice := Notice{Event: NeedsYou, Summary: strings.Join(needs, "; "), Tasks: a.blocked, Held: a.held}
	a.blocked, a.held = nil, nil
	return notice
}
