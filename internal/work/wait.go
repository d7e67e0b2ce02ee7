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
func (r *run) worthWaiting() bool {
	holds := r.temporaryHolds()
	if len(holds) == 0 {
		return false
	}
	text := "waiting: " + holds[0].Reason
	if until := holds[0].Until; !until.IsZero() {
		text = "waiting until " + until.Local().Format(time.TimeOnly) + ": " + holds[0].Reason
	}
	if text != r.awaited {
		r.awaited = text
		r.report(attempt.Event{Kind: attempt.Milestone, Text: text})
	}
	return true
}

// temporaryHolds returns what holds work back now, and may lift before the run's time is up.
func (r *run) temporaryHolds() []task.Hold {
	deadline := r.opts.Until
	if deadline.IsZero() {
		return nil
	}
	var holds []task.Hold
	nothingNewCanRun := r.atMax(len(r.attempted))
	for _, id := range slices.Sorted(maps.Keys(r.denials)) {
		denial := r.denials[id]
		switch {
		case !denial.Kind.Final() && !denial.Until.After(deadline):
			holds = append(holds, denial.Hold())
		case denial.Kind.HoldsAgents():
			nothingNewCanRun = true
		}
	}
	if nothingNewCanRun {
		return holds
	}
	for _, hold := range r.feed.latest.Held {
		if !hold.Until.IsZero() && hold.Until.Before(deadline) {
			holds = append(holds, hold)
		}
	}
	return holds
}

// deny notes why a task was not started, and reports a pause that only the person can lift.
func (r *run) deny(id string, denial *task.Denial) {
	r.denials[id] = denial
	if denial.Pause != nil && denial.Kind.Final() {
		r.report(attempt.Event{Kind: attempt.Paused, Text: denial.Reason})
	}
}

// providerFault returns the fault that keeps tasks from their agent. To a run
// with a time limit, a spent quota is just another limit.
func (r *run) providerFault() error {
	for _, id := range slices.Sorted(maps.Keys(r.denials)) {
		pause := r.denials[id].Pause
		if pause == nil || pause.Kind == agent.Quota && !r.opts.Until.IsZero() {
			continue
		}
		if pause.ResetsAt.After(r.now()) {
			return fault.Outside(string(pause.Kind),
				"%s\nTo try it sooner, run `dojo agents --resume %s`", pause.Message, pause.Provider)
		}
		return fault.Outside(string(pause.Kind), "%s", pause.Message)
	}
	return nil
}
