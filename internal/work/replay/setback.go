package replay

import (
	"fmt"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/work/task"
)

// A Cause is why a task's commit had to be replayed, in the words that its agent is told.
type Cause struct {
	// news says what has happened, pronoun stands for its subject, and place is where the change now has to hold.
	news, pronoun, place string
}

// BranchMoved is the cause when a task is landed.
func BranchMoved() Cause {
	return Cause{news: "The branch has moved on", pronoun: "it", place: "on the branch as it is now"}
}

// TracksFinished is the cause when a track is combined with the others of its project.
func TracksFinished() Cause {
	return Cause{news: "Other tracks have finished meanwhile", pronoun: "them", place: "together with the other tracks"}
}

// Conflict returns the setback of a change that no longer applies.
func (c Cause) Conflict(conflict string) task.Setback {
	return task.Setback{Reason: conflict, Evidence: c.news + ", and " + conflict + "."}
}

// Refusal returns the setback of a change that applies, and that the referee then refuses.
func (c Cause) Refusal(receipt referee.Receipt) task.Setback {
	return task.Setback{
		Reason:   "it fails " + c.place + ". " + receipt.Objection(),
		Evidence: c.news + ", and with this change on top of " + c.pronoun + " the referee says:\n\n" + receipt.Feedback(),
	}
}

// DependencyConflict tells a person why a task cannot go on, when a proposed task that it depends on no longer applies.
func DependencyConflict(dependency task.Task, conflict string) string {
	return fmt.Sprintf("its dependency %s is not merged, and %s. "+
		"Resolve that in the pull request and merge it, or else pull, reject %[1]s and retry it", dependency.ID, conflict)
}
