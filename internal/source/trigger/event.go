package trigger

import (
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

// An Event is a trigger, and the files that it is about.
type Event struct {
	check.Trigger
	Files []string
}

// NewEvent reads a trigger as the user typed it. A file trigger takes paths where a listener has a glob.
func NewEvent(text string, paths []string) (Event, error) {
	t, err := check.ParseTrigger(text)
	e := Event{t, paths}
	if e.AboutFiles() && (len(paths) == 0 || t.Arg != "") {
		return e, fault.Input("usage", "%s is fired with the path of a file, as in `dojo fire %[1]s README.md`", t.Name)
	}
	return e, err
}

func (e Event) saved() bool { return e.Name == check.OnCreate || e.Name == check.OnModify }

// A Result is what a firing found and queued.
type Result struct {
	Trigger string `json:"trigger"`
	// Report has the defects and questions in the working tree or, before a commit, those that it would introduce.
	check.Report
	// Advice is that of the rules that run the tests. It is not queued, and is given because no plain check looks for it.
	Advice []check.Finding `json:"advice"`
	// Tasks are new, and Held says why other findings are not tasks yet.
	Tasks []task.Task `json:"tasks"`
	Held  []task.Hold `json:"held"`
	// Uncommitted holds the ids of the findings that HEAD lacks, which are not queued.
	Uncommitted []string `json:"uncommitted"`
	// Checks counts the rules and checks that listened, and Fault is the error for those that gave no result.
	Checks int   `json:"checks"`
	Fault  error `json:"-"`

	// scan is all that was found, including what Report leaves out as unrelated to the event.
	scan check.Scan
}

// empty returns the result of an event to which nothing listens.
func (e Event) empty() Result {
	return Result{
		Trigger: e.String(), Report: check.Report{Findings: []check.Finding{}, Skipped: []check.Skipped{}},
		Advice: []check.Finding{}, Tasks: []task.Task{}, Held: []task.Hold{}, Uncommitted: []string{},
	}
}
