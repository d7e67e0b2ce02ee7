package work

import (
	"maps"
	"slices"
	"time"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/task"
)

// worthWaiting reports whether something that holds work back can lift before
// the run's time is up. It says what it waits for, once.
func (d *dispatcher) worthWaiting() bool {
	if d.opts.Until.IsZero() {
		return false
	}
	var holds []task.Hold
	stopped := d.opts.Max > 0 && len(d.attempted) >= d.opts.Max
	for _, id := range slices.Sorted(maps.Keys(d.denials)) {
		if denial := d.denials[id]; denial != nil {
			late := denial.Until.After(d.opts.Until)
			stopped = stopped || denial.General && (denial.Final || late)
			if !denial.Final && !late {
				holds = append(holds, task.Hold{Reason: denial.Reason, Until: task.Stamp{Time: denial.Until}})
			}
		}
	}
	// New tasks are worth waiting for only if they could then run.
	for _, hold := range d.held {
		if !stopped && !hold.Until.IsZero() && hold.Until.Before(d.opts.Until) {
			holds = append(holds, hold)
		}
	}
	if len(holds) == 0 {
		return false
	}
	text := "waiting: " + holds[0].Reason
	if until := holds[0].Until; !until.IsZero() {
		text = "waiting until " + until.Local().Format(time.TimeOnly) + ": " + holds[0].Reason
	}
	if text != d.awaited {
		d.awaited = text
		d.Report(attempt.Event{Kind: attempt.Milestone, Text: text})
	}
	return true
}

// providerFault returns the fault that keeps tasks from their agent. To a run
// with a time limit, a spent quota is just another limit.
func (d *dispatcher) providerFault() error {
	for _, denial := range d.denials {
		if denial == nil || denial.Pause == nil || denial.Pause.Kind == agent.Quota && !d.opts.Until.IsZero() {
			continue
		}
		pause := denial.Pause
		if pause.ResetsAt.After(d.Now()) {
			return fault.Outside(string(pause.Kind), "%s\nTo try it sooner, run `dojo agents --resume %s`", pause.Message, pause.Provider)
		}
		return fault.Outside(string(pause.Kind), "%s", pause.Message)
	}
	return nil
}
