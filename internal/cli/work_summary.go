package cli

import (
	"slices"
	"time"

	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/task"
)

// cutShort is said of a run that cannot tell whether there is anything to do.
const cutShort = "stopped before it had finished looking for work"

func (p *printer) plan(result work.Result, fleet bool) {
	var rows [][]painted
	for _, t := range result.Tasks {
		who := "an agent, as " + t.Posture
		if t.Agent == task.Builtin {
			who = "the built-in fixer"
		}
		rows = append(rows, []painted{
			p.paint(strong, t.ID), p.paint(plain, firstLine(t.Title)),
			p.paint(quiet, who), p.paint(quiet, firstLine(t.Reason)),
		})
	}
	p.table(rows)
	p.holds(result.Held)
	if len(rows) == 0 {
		p.linef("Examined %s at HEAD.", display.Count(result.Files, "file"))
		p.searchReport(result)
	}
	p.linef("This was a dry run, and stored nothing. A real one would start with %s.", display.Count(len(rows), "task"))
	if len(rows) > 0 && fleet {
		p.next("dojo work --fleet")
	} else if len(rows) > 0 {
		p.next("dojo work")
	}
}

func (p *printer) summary(result work.Result, took time.Duration) {
	counts := countByStatus(result.Tasks)
	if len(result.Attempted) > 0 {
		p.blank()
	}
	// A reason that several tasks share is given once, below.
	tasks := slices.Clone(result.Tasks)
	for i, t := range tasks {
		if slices.ContainsFunc(result.Held, func(h task.Hold) bool { return h.Reason == t.Reason }) {
			tasks[i].Reason = ""
		}
	}
	p.tasks(tasks)
	switch {
	case len(tasks) == 0 && result.CutShort:
		p.linef("The run %s.", cutShort)
	case len(tasks) == 0:
		p.linef("Nothing new to do: examined %s at HEAD, and no task is ready to run.", display.Count(result.Files, "file"))
		p.searchReport(result)
	default:
		p.linef("\n%s. Took %s and spent %s.", tally(counts), took.Round(time.Second/10), spend(result.Spent))
		if result.SpentOnExams != (task.Spend{}) {
			p.linef("Of that, exams took %s.", spend(result.SpentOnExams))
		}
	}
	earlier := map[task.Status]int{}
	for _, status := range []task.Status{task.Completed, task.Failed, task.Blocked} {
		if n := result.Counts[status] - counts[status]; n > 0 {
			earlier[status] = n
		}
	}
	if len(earlier) > 0 {
		p.linef("Waiting for you from before: %s.", tally(earlier))
	}
	if open := result.Counts[task.Proposed]; open > 0 {
		p.linef("Waiting in pull requests: %s.", display.Count(open, "task"))
	}
	p.holds(result.Held)
	stuck := slices.IndexFunc(tasks, func(t task.Task) bool { return t.Status == task.Failed || t.Status == task.Blocked })
	switch {
	case counts[task.Completed] > 0:
		p.next("dojo review")
	case stuck >= 0:
		p.next("dojo task show " + tasks[stuck].ID)
	case earlier[task.Completed] > 0:
		p.next("dojo review")
	default:
		p.next("dojo status")
	}
}

// searchReport says what a run that found no work looked at, and what could find more.
func (p *printer) searchReport(result work.Result) {
	for _, account := range result.Examined {
		p.linef("%s", account)
	}
	p.block("", quiet, "What is not committed is not looked at, and a finding that already has a task is not queued again.")
	if len(result.Hints) > 0 {
		p.linef("\nTo find more:")
	}
	for _, hint := range result.Hints {
		p.linef("  %s", hint)
	}
}
