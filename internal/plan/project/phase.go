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

// Reached reports whether the project has ever been in a phase.
func (p *Project) Reached(phase Phase) bool {
	logged := slices.ContainsFunc(p.Activity, func(a Activity) bool { return a.Action == "phase:"+string(phase) })
	if phase == Initialized || phase == p.Phase || logged {
		return true
	}
	// Another program may have moved the phase without logging that, so an artifact of the phase counts too.
	categories := map[Phase]Category{
		Scouting: Scouts, Specifying: Specs, Decomposing: Tracks, Commissioning: Prompts, Retrospective: Retros,
	}
	category, ok := categories[phase]
	return ok && slices.ContainsFunc(p.Artifacts, func(a Artifact) bool { return a.Category == category })
}
