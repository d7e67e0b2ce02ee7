package task

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/sys/db"
	"github.com/dojo/dojo/internal/sys/fault"
)

// Edit changes the title, path, spec and dependencies of a task that is not running and has not landed.
// A completed or proposed task goes back to the queue with its work, since that was judged on other terms.
func (s *Store) Edit(ctx context.Context, id string, change func(*Task) error) (edited Task, err error) {
	editable := []Status{Pending, Completed, Proposed, Failed, Blocked, Rejected, Cancelled, Obsolete}
	err = s.write(ctx, func(x tx) error {
		t, err := x.find(id)
		if err != nil {
			return err
		}
		if !slices.Contains(editable, t.Status) {
			return WrongStatus(t, "edited", editable...)
		}
		if err := t.requireOwnProposal(); err != nil {
			return err
		}
		was := t
		if err := change(&t); err != nil {
			return err
		}
		if other := x.idFrom(t.Source); other != "" && other != t.ID {
			return fault.Input("source", "task %s is for that issue already", other)
		}
		if err := x.setDependencies(t); err != nil {
			return err
		}
		x.Exec("set_request", t.ID, t.Title, t.Path, module(t.Path), db.JSON(&t.Spec))
		x.Exec("set_source", t.ID, t.Source)

		// Work that answers the same words only has to be judged again.
		sameWords := t.Title == was.Title && t.Spec.Body == was.Spec.Body
		t.DraftReady = t.DraftReady && sameWords
		if !sameWords {
			x.forgetAnswers(&t)
		}
		switch {
		case t.Status.Verified():
			t.reopen("you edited it")
			t.DraftReady = sameWords
		case t.Waiting:
			t.Reason = "" // it was made from the dependencies
		}
		edited = x.save(t)
		return nil
	})
	return edited, err
}

// forgetAnswers drops what answered the words that a task had before.
func (x tx) forgetAnswers(t *Task) {
	x.Exec("delete_exam", t.ID)
	t.Account.Passed, t.Account.SawExam = nil, false
}

func (x tx) setDependencies(t Task) error {
	ids, err := x.dependencies(t.DependsOn)
	if err != nil {
		return err
	}
	x.Exec("delete_dependencies", t.ID)
	for _, id := range ids {
		if x.buildsOn(x.get(id), t.ID, map[string]bool{}) {
			return fault.Input("cycle", "task %s cannot come after %s: they would wait for one another", t.ID, id)
		}
		x.Exec("insert_dependency", t.ID, id)
	}
	return nil
}

// buildsOn reports whether a task is another, or depends on it however indirectly.
func (x tx) buildsOn(t Task, other string, seen map[string]bool) bool {
	seen[t.ID] = true
	return t.ID == other || slices.ContainsFunc(t.DependsOn, func(id string) bool {
		return !seen[id] && x.buildsOn(x.get(id), other, seen)
	})
}
