package attempt

import (
	"strings"

	"github.com/dojo/dojo/internal/work/task"
)

// An EventKind says how much an event matters.
type EventKind int

const (
	// Step is what a task is doing now, and is outdated by the next event.
	Step EventKind = iota
	// Milestone is worth a line in a log.
	Milestone
	// Warning needs the person's attention.
	Warning
	// Ended carries the task as its lease left it.
	Ended
	// Paused says that an agent cannot run until the person has put something right. It may be repeated.
	Paused
)

// An Event is news of a task, or of the run as a whole if the task has no ID.
type Event struct {
	Kind EventKind
	Task task.Task
	Text string
}

// Warnings returns a reporter that passes on only what the person should see even when no run is shown.
func Warnings(warn func(string)) func(Event) {
	return func(e Event) {
		if e.Kind == Warning {
			warn(strings.TrimSpace(e.Task.ID + " " + e.Text))
		}
	}
}
