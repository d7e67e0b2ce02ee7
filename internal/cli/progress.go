package cli

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/task"
)

// progress shows a run as it goes: a log of milestones and, on a terminal, a
// live line for each task below it.
type progress struct {
	p    *printer
	now  func() time.Time
	stop func()

	mu    sync.Mutex
	rows  []row
	frame int
}

// spinnerFrame returns the character that a spinner shows at a frame.
func spinnerFrame(frame int) rune {
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	return frames[frame%len(frames)]
}

// A row is the live line of one task.
type row struct {
	task  task.Task
	step  string
	since time.Time
}

func newProgress(ctx context.Context, p *printer, now func() time.Time) *progress {
	g := &progress{p: p, now: now}
	quit, done := make(chan struct{}), make(chan struct{})
	g.stop = sync.OnceFunc(func() {
		close(quit)
		<-done
		resume := g.pause() // clears the live lines
		resume()
	})
	go func() {
		defer close(done)
		ticker := time.NewTicker(time.Second / 10)
		defer ticker.Stop()
		interrupted := ctx.Done()
		for {
			select {
			case <-quit:
				return
			case <-interrupted:
				interrupted = nil // say it only once
				p.linef("Stopping. Tasks will go on from here next time. Interrupt again to stop at once.")
			case <-ticker.C:
				g.draw()
			}
		}
	}()
	return g
}

// progressLog returns progress with no live lines, since their spinner would keep an idle process busy.
func (s *session) progressLog() *progress {
	aside := s.aside()
	return &progress{p: &printer{w: aside.w, colour: aside.colour}, now: s.app.Now}
}

// pause clears the live lines, and keeps them away until resume is called.
func (g *progress) pause() (resume func()) {
	g.mu.Lock()
	if g.p.terminal != nil {
		g.p.setFooter(nil)
	}
	return g.mu.Unlock
}

// pausedFor returns an asker that keeps the live lines out of the question's way. It is nil if ask is.
func (g *progress) pausedFor(ask agent.Asker) agent.Asker {
	if ask == nil {
		return nil
	}
	return func(question string) (bool, error) {
		resume := g.pause()
		defer resume()
		return ask(question)
	}
}

func (g *progress) draw() {
	if g.p.terminal == nil {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.frame++
	var lines []string
	for _, r := range g.rows {
		id := g.p.paint(strong, r.task.ID)
		elapsed := g.now().Sub(r.since).Round(time.Second)
		title := display.Drop(firstLine(r.task.Title))
		step := g.p.paint(quiet, firstLine(r.step))
		lines = append(lines, fmt.Sprintf("%c %s %5s  %s  %s", spinnerFrame(g.frame), id, elapsed, title, step))
	}
	g.p.setFooter(lines)
}

func (g *progress) report(e attempt.Event) {
	g.mu.Lock()
	defer g.mu.Unlock()
	p := g.p
	at := slices.IndexFunc(g.rows, func(r row) bool { return r.task.ID == e.Task.ID })
	if at < 0 && e.Kind == attempt.Step {
		at = len(g.rows)
		g.rows = append(g.rows, row{task: e.Task, since: g.now()})
		if p.terminal == nil {
			p.linef("%s  started: %s", e.Task.ID, firstLine(e.Task.Title))
		}
	}
	var id painted
	if e.Task.ID != "" {
		id = p.paint(strong, e.Task.ID) + "  "
	}
	switch e.Kind {
	case attempt.Step:
		g.rows[at].step = e.Text
	case attempt.Milestone:
		p.linef("%s%s", id, firstLine(e.Text))
	case attempt.Warning:
		p.linef("%s%s %s", id, p.paint(caution, "warning:"), e.Text)
	case attempt.Paused: // the run's error says so at its end
	case attempt.Ended:
		if at >= 0 {
			g.rows = slices.Delete(g.rows, at, at+1)
		}
		p.linef("%s%s: %s", id, p.status(e.Task.Status), firstLine(e.Task.Title))
	}
}

// spin shows that dojo is waiting, on a terminal, until stop is called.
func (p *printer) spin(label string) (stop func()) {
	if p.terminal == nil {
		return func() {}
	}
	quit, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		defer p.setFooter(nil)
		started := time.Now()
		for frame := 0; ; frame++ {
			select {
			case <-quit:
				return
			case <-time.After(time.Second / 10):
				text := fmt.Sprintf("%c %s %s", spinnerFrame(frame), label, time.Since(started).Round(time.Second))
				p.setFooter([]string{string(p.paint(quiet, text))})
			}
		}
	}()
	return func() {
		close(quit)
		<-done
	}
}
