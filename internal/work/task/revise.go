package task

import (
	"context"
	"strings"

	"github.com/dojo/dojo/internal/sys/fault"
)

// Revision is the kind of note with which a person sends a verified change back.
const Revision NoteKind = "revision"

// Revise returns a completed task to the queue with a person's note for its
// agent, who starts from the task's commit with new retries and a new budget.
func (s *Store) Revise(ctx context.Context, id, note string) (Task, error) {
	note = strings.TrimSpace(note)
	if note == "" {
		return Task{}, fault.Input("note", "sending a change back needs a note that tells the agent what to do differently")
	}
	changed, err := s.decide(ctx, []string{id}, "sent back", []Status{Completed}, func(x tx, t *Task) {
		x.note(t.ID, Revision, note)
		t.Status, t.Reason = Pending, "you sent it back: "+note
		t.Branch = ""
		t.Receipt = nil
		t.CompletedAt = Stamp{}
		t.Draft, t.DraftReady = t.Commit, false
		t.round++
		// The built-in fixer cannot read the note, and would only make the same change again.
		t.Fixable = false
	})
	if err != nil {
		return Task{}, err
	}
	return changed[0], nil
}
