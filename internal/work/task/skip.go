package task

import (
	"slices"

	"github.com/dojo/dojo/internal/sys/db"
)

// skipped reports whether the task is an imported item that was cancelled. Its plan goes on without it,
// as it does without an item that is cancelled in the file.
func (t Task) skipped() bool { return t.Status == Cancelled && t.imported() }

func (t Task) imported() bool { return t.Type == Request && t.Source != "" && t.Spec.Issue == nil }

// standIns returns the tasks that one has to depend on, to depend on this one.
// One that ends without a commit holds nothing of the work before it.
func (t Task) standIns() []string {
	switch {
	case t.skipped():
		return t.DependsOn
	case t.Status == Obsolete:
		return append(slices.Clone(t.DependsOn), t.ID)
	}
	return []string{t.ID}
}

// passOn has the imported dependants of a skipped task wait for what it waited for.
func (x tx) passOn(t Task) {
	if !t.skipped() {
		return
	}
	for _, dependant := range db.Column[string](x.Tx, "dependants", t.ID) {
		if !x.get(dependant).imported() {
			continue // a person made it wait for this very task
		}
		x.Exec("delete_dependency", dependant, t.ID)
		for _, id := range t.DependsOn {
			x.Exec("insert_dependency", dependant, id)
		}
	}
}

// whereItStood is the reason of a task that is cancelled: what had become of it by then.
func (t Task) whereItStood() string {
	switch {
	case t.Status.Leased():
		return "an agent was at work on it"
	case t.Status == Completed:
		return "it was awaiting review"
	case t.Status == Proposed:
		return "its pull request was open"
	case t.Reason == "" || t.Status == Pending:
		return ""
	}
	return "it was " + string(t.Status) + ": " + t.Reason
}
