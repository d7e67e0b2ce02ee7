package project

import (
	"fmt"
	"slices"

	"github.com/dojo/dojo/internal/sys/fault"
)

// A Phase is how far a project has come. Any phase may follow any other.
type Phase string

// The phases, in their usual order.
const (
	Initialized   Phase = "initialized"
	Scouting      Phase = "scouting"
	Specifying    Phase = "specifying"
	Decomposing   Phase = "decomposing"
	Commissioning Phase = "commissioning"
	Implementing  Phase = "implementing"
	Retrospective Phase = "retrospective"
)

// Phases lists the phases in order.
func Phases() []Phase {
	return []Phase{Initialized, Scouting, Specifying, Decomposing, Commissioning, Implementing, Retrospective}
}

// SetPhase moves the project to a phase.
func (p *Project) SetPhase(phase Phase) error {
	if !slices.Contains(Phases(), phase) {
		return fault.Input("phase", "there is no phase %.80q: choose from %v", phase, Phases())
	}
	if phase != p.Phase {
		p.Phase = phase
		p.Log("phase:"+string(phase), phaseChange(phase))
	}
	return nil
}

func phaseChange(to Phase) string { return fmt.Sprintf("Phase changed to %s", to) }

// Next names the command that usually comes next.
func (p *Project) Next() string {
	switch p.Phase {
	case Scouting:
		return "spec"
	case Specifying:
		return "tracks"
	case Decomposing:
		return "commission"
	case Commissioning, Implementing:
		if slices.ContainsFunc(p.Tracks, func(t Track) bool { return t.Task != "" && t.Status != Completed }) {
			return "work"
		}
		return "retro"
	default:
		return "scout"
	}
}
