package cli

import (
	"sync"
	"time"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/source/trigger"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/work/task"
)

// A watchLog is a [trigger.Display] that keeps the lines of each entry together.
type watchLog struct {
	mu   sync.Mutex
	p    *printer
	now  func() time.Time
	root string
}

func (l *watchLog) Ready(files int) {
	l.p.linef("Watching %s in %s. Interrupt to stop.", display.Count(files, "file"), l.root)
}

func (l *watchLog) entry(title string, findings []check.Finding) {
	l.p.linef("%s %s", l.p.paint(quiet, l.now().Format(time.TimeOnly)), title)
	l.p.briefly(findings)
}

// briefly lists a screenful of findings, one to a line.
func (p *printer) briefly(findings []check.Finding) {
	const screen = 16
	listed, rest := capped(findings, screen, false)
	for _, f := range listed {
		p.linef("  %s: %s %s", p.paint(strong, place(f)), firstLine(f.Message), p.paint(quiet, f.Type))
	}
	if rest > 0 {
		p.linef("  and %d more", rest)
	}
}

func (l *watchLog) Saved(paths []string, report check.Report) {
	l.mu.Lock()
	defer l.mu.Unlock()
	what := firstLine(paths[0])
	if len(paths) > 1 {
		what = display.Count(len(paths), "file")
	}
	l.entry("saved "+what+": "+display.Count(len(report.Findings), "finding"), report.Findings)
}

func (l *watchLog) changed(tasks []task.Task) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(tasks) > 0 {
		l.entry("news from the forge", nil)
		l.p.tasks(tasks)
	}
}

func (l *watchLog) Fired(result trigger.Result) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(result.Findings)+len(result.Advice)+len(result.Tasks)+len(result.Uncommitted) > 0 {
		l.entry(result.Trigger, result.Findings)
		l.p.queued(result)
	}
}
