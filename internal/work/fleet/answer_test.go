package fleet

import (
	"encoding/json"
	"testing"

	"github.com/dojo/dojo/internal/work/task"
)

// A run may follow workers of the release whose tickets are version 1, which stored these answers.
func TestStoredAnswersKeepTheirMeaning(t *testing.T) {
	const rest = `"Reason": "why", "Until": "0001-01-01T00:00:00Z", "Busy": false, "Setting": "", "Moved": false, "Pause": null}`
	for stored, want := range map[string]task.DenialKind{
		`{"General": true, "Final": true, ` + rest:   task.AgentsStopped,
		`{"General": true, "Final": false, ` + rest:  task.AgentsPaused,
		`{"General": false, "Final": true, ` + rest:  task.Unrunnable,
		`{"General": false, "Final": false, ` + rest: task.AwaitsReview,
	} {
		var said answer
		if err := json.Unmarshal([]byte(stored), &said); err != nil {
			t.Fatal(err)
		}
		got := said.denial()
		if got.Kind != want || got.Reason != "why" {
			t.Errorf("%s: got %+v", stored, got)
		}
		if got.Kind.HoldsAgents() != said.General || got.Kind.Final() != said.Final {
			t.Errorf("%s would be stored otherwise", stored)
		}
	}
}
