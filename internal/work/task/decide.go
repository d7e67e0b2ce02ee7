package task

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/sys/db"
	"github.com/dojo/dojo/internal/sys/fault"
)

// maxSetbacks is the number of lost leases, or of conflicts, at which a task is blocked for a person to look at.
const maxSetbacks = 3

// A NoteKind says what occasioned a note.
type NoteKind string

// The kinds of note.
const (
	Rejection NoteKind = "rejection"
	RetryNote NoteKind = "retry"
	Conflict  NoteKind = "conflict"
	// Feedback is what a pull request met with: reviews, failed checks or a conflict.
	Feedback NoteKind = "feedback"
)

// A Note is something said about a task that its later agents should hear.
type Note struct {
	Task, Title string
	Kind        NoteKind
	Text        string
}

// Notes returns the task's own notes in order, then the latest reasons for
// rejecting other tasks of its type or on its file.
func (s *Store) Notes(ctx context.Context, t Task) ([]Note, error) {
	fields := func(n *Note) []any { return []any{&n.Task, &n.Title, &n.Kind, &n.Text} }
	return read(ctx, s, func(x tx) ([]Note, error) {
		own := db.Rows(x.Tx, fields, "notes", t.ID)
		similar := db.Rows(x.Tx, fields, "rejections_like", x.repo, t.ID, t.Type, t.Path)
		return slices.Concat(own, similar), nil
	})
}

// note records a note on a task, with the commit that it is about.
func (x tx) note(t *Task, kind NoteKind, text string) {
	if text != "" {
		x.Exec("insert_note", t.ID, kind, text, t.Commit, db.Time(&x.now))
	}
}

// decide changes all the tasks or, if one is not in a status that allows it, none.
func (s *Store) decide(ctx context.Context, ids []string, verb string, from []Status, change func(tx, *Task)) ([]Task, error) {
	changed := []Task{}
	err := s.write(ctx, func(x tx) error {
		changed = changed[:0]
		for _, id := range ids {
			t, err := x.find(id)
			if err != nil {
				return err
			}
			if slices.ContainsFunc(changed, func(done Task) bool { return done.ID == t.ID }) {
				continue
			}
			if !slices.Contains(from, t.Status) {
				return WrongStatus(t, verb, from...)
			}
			change(x, &t)
			changed = append(changed, x.save(t))
		}
		return nil
	})
	return changed, err
}

// WrongStatus is the error for a request that a task's status rules out.
func WrongStatus(t Task, verb string, allowed ...Status) error {
	names := make([]string, len(allowed))
	for i, status := range allowed {
		names[i] = string(status)
	}
	last := len(names) - 1
	list := names[last]
	if last > 0 {
		list = strings.Join(names[:last], ", ") + " or " + list
	}
	return fault.Input("status", "task %s is %s, and only a %s task can be %s", t.ID, t.Status, list, verb)
}

// Cancel calls tasks off. Whoever holds one loses the lease.
func (s *Store) Cancel(ctx context.Context, why string, ids ...string) ([]Task, error) {
	open := slices.DeleteFunc(Statuses(), func(s Status) bool { return !s.Open() })
	return s.decide(ctx, ids, "cancelled", open, func(x tx, t *Task) {
		x.endRuns(t.ID, Verdict{Outcome: Interrupted, Detail: "the task was cancelled"})
		t.abandonProposal()
		reasons := slices.DeleteFunc([]string{why, t.whereItStood()}, func(reason string) bool { return reason == "" })
		t.Status, t.Reason = Cancelled, strings.Join(reasons, "; ")
		t.Branch = ""
		x.passOn(*t)
	})
}

// Retry reopens tasks with new retries and budget. The note goes to their agents.
func (s *Store) Retry(ctx context.Context, note string, ids ...string) ([]Task, error) {
	return s.decide(ctx, ids, "retried", retryable(), func(x tx, t *Task) {
		x.note(t, RetryNote, note)
		// Work that only waited for an answer, or ran out of time or money, goes on. Any other starts afresh.
		cutShort := t.Status == Failed && t.Account.Unfinished != ""
		if t.Status != Blocked && !cutShort {
			t.Draft, t.Commit, t.Account = "", "", Account{}
		}
		if !t.HasOpenProposal() {
			t.Proposal, t.PullRequest = nil, ""
			x.setTouched(t, nil)
		}
		t.Status, t.Reason = Pending, ""
		t.Receipt, t.Account.Passed = nil, nil
		t.DraftReady = false
		t.CompletedAt = Stamp{}
		t.round++
		t.lostLeases, t.conflicts = 0, 0
	})
}

func retryable() []Status { return []Status{Failed, Blocked, Rejected, Cancelled, Obsolete} }

// Instructable reports whether new instructions would reach an agent.
func (t Task) Instructable() bool { return slices.Contains(instructable(), t.Status) }

func instructable() []Status { return []Status{Pending, Failed, Blocked, Rejected, Cancelled} }

// Instruct replaces the instructions of a task that has yet to be done.
func (s *Store) Instruct(ctx context.Context, id, instructions string) error {
	_, err := s.decide(ctx, []string{id}, "given new instructions", instructable(), func(x tx, t *Task) {
		if t.Spec.Instructions != instructions {
			x.forgetAnswers(t)
		}
		t.Spec.Instructions = instructions
		x.Exec("set_spec", t.ID, db.JSON(&t.Spec))
	})
	return err
}

// Reject turns down completed or proposed tasks, and remembers why.
func (s *Store) Reject(ctx context.Context, why string, ids ...string) ([]Task, error) {
	return s.decide(ctx, ids, "rejected", []Status{Completed, Proposed}, func(x tx, t *Task) {
		t.abandonProposal()
		x.note(t, Rejection, why)
		t.Status, t.Reason = Rejected, why
		t.Branch = ""
	})
}

// Rejudge gives a failed task the receipt that its change gets with some objections waived.
// If that passes, the task is completed on a branch.
func (s *Store) Rejudge(ctx context.Context, id, branch string, receipt referee.Receipt) error {
	_, err := s.decide(ctx, []string{id}, "accepted with a waiver", []Status{Failed}, func(x tx, t *Task) {
		t.Receipt, t.Reason = &receipt, receipt.Objection()
		if receipt.Passed {
			x.complete(t, branch, receipt)
		}
	})
	return err
}

// A Setback is why verified work has to be done again.
type Setback struct {
	// Reason is for the person, and Evidence for the next agent.
	Reason, Evidence string
}

// SendBack returns a completed task to the queue because it no longer fits the
// branch. Its commit is kept as the draft for the next attempt.
func (s *Store) SendBack(ctx context.Context, id string, why Setback) (Task, error) {
	changed, err := s.decide(ctx, []string{id}, "sent back", []Status{Completed}, func(x tx, t *Task) {
		x.sendBack(t, why)
	})
	if err != nil {
		return Task{}, err
	}
	return changed[0], nil
}

func (x tx) sendBack(t *Task, why Setback) {
	x.note(t, Conflict, why.Evidence)
	t.Status, t.Reason = Pending, why.Reason
	t.Branch = ""
	t.Receipt = nil
	t.CompletedAt = Stamp{}
	t.DraftReady = false
	t.conflicts++
	if t.conflicts >= maxSetbacks {
		t.Status = Blocked
		t.Reason = fmt.Sprintf("it has conflicted %d times, most recently because %s", t.conflicts, why.Reason)
	}
}

// A Landing says which commit holds a task's change on the user's branch.
type Landing struct {
	Task   string `json:"task"`
	Commit string `json:"commit"`
	Reason string `json:"reason"`
	// Receipt, if there is one, replaces that of a task that is proposed.
	Receipt *referee.Receipt `json:"-"`
}

// Accept records that tasks have landed. Git already has their commits, so it accepts
// a task in any status, and recording it twice does no harm.
func (s *Store) Accept(ctx context.Context, landings []Landing) ([]Task, error) {
	ids := taskIDs(landings)
	return s.decide(ctx, ids, "accepted", Statuses(), func(x tx, t *Task) {
		l := landings[slices.Index(ids, t.ID)]
		x.noteRepairs(*t)
		t.Status, t.Reason = Accepted, l.Reason
		t.Branch = ""
		t.Commit = l.Commit
	})
}
