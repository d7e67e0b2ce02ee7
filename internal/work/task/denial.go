package task

import (
	"fmt"
	"time"
)

// A DenialKind says what keeps a task from starting, and so what would let it.
type DenialKind int

const (
	// Unrunnable means that this run cannot do this task, however long it waits.
	Unrunnable DenialKind = iota
	// NotReady means that the task is no longer pending, or waits for a dependency.
	NotReady
	// PathsBusy lifts when a running task on the same files ends.
	PathsBusy
	// AwaitsReview lifts when a person has reviewed some of the fixes that wait.
	AwaitsReview
	// AgentsBusy holds for every task that needs an agent, and lifts when a running task ends.
	AgentsBusy
	// AgentsPaused holds for every task that needs an agent, and lifts with time.
	AgentsPaused
	// AgentsStopped holds for every task that needs an agent, for as long as this run lasts.
	AgentsStopped
)

// Final reports whether no waiting lifts the denial in this run.
func (k DenialKind) Final() bool { return k == Unrunnable || k == NotReady || k == AgentsStopped }

// HoldsAgents reports whether every other task that needs an agent would be denied too.
func (k DenialKind) HoldsAgents() bool {
	return k == AgentsBusy || k == AgentsPaused || k == AgentsStopped
}

// A Denial says why a task cannot be claimed now.
type Denial struct {
	Kind   DenialKind
	Reason string
	// Until is when it lifts by itself, if that is known.
	Until time.Time
	// Setting is the key of the limit behind it, if waiting for a running task does not lift it.
	Setting string
	// Pause is the provider's fault, if that is the reason.
	Pause *Pause
}

// Deny returns a denial whose reason is formatted like [fmt.Sprintf].
func Deny(kind DenialKind, format string, args ...any) *Denial {
	return &Denial{Kind: kind, Reason: fmt.Sprintf(format, args...)}
}

// Hold returns the denial as a reason that work waits.
func (d *Denial) Hold() Hold { return Hold{Reason: d.Reason, Until: Stamp{d.Until}} }

// atLimit returns the denial for a limit in the settings that has been reached.
func atLimit[N int | int64 | float64](kind DenialKind, reason, setting string, limit N) *Denial {
	return &Denial{Kind: kind, Reason: fmt.Sprintf("%s (%s is %v)", reason, setting, limit), Setting: setting}
}

func (p Pause) denial() *Denial {
	kind := AgentsPaused
	if p.ends().IsZero() {
		kind = AgentsStopped
	}
	return &Denial{Kind: kind, Reason: p.Message, Until: p.ends(), Pause: &p}
}
