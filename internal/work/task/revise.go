package task

import (
	"context"
	"strings"

	"github.com/dojo/dojo/internal/sys/fault"
)

// Revision is the kind of note with which a person sends a verified change back.
const Revision NoteKind = "revision"

// Revise returns a completed or proposed task to the queue with a person's note for its
// agent, who starts from the task's commit with new retries and a new budget.
func (s *Store) Revise(ctx context.Context, id, note string) (Task, error) {
	note = strings.TrimSpace(note)
	if note == "" {
		return Task{}, fault.Input("note", "sending a change back needs a note (--note) that tells the agent what to do differently")
	}
	if t, err := s.Get(ctx, id); err != nil {
		return Task{}, err
	} else if err := t.requireOwnProposal(); err != nil {
		return Task{}, err
	}
	changed, err := s.decide(ctx, []string{id}, "sent back", []Status{Completed, Proposed}, func(x tx, t *Task) {
		x.note(t, Revision, note)
		t.reopen("you sent it back: " + note)
		// The built-in fixer cannot read the note, and would only make the same change again.
		t.Fixable = false
	})
	if err != nil {
		return Task{}, err
	}
	return changed[0], nil
}

// reopen returns a verified task to the queue, with its commit as the draft and with new retries and a new budget.
func (t *Task) reopen(reason string) {
	t.Status, t.Reason = Pending, reason
	t.Branch = ""
	t.Receipt = nil
	t.CompletedAt = Stamp{}
	t.Draft, t.DraftReady = t.Commit, false
	t.round++
}
