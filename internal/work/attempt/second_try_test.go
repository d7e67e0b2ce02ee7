package attempt

import (
	"errors"
	"testing"

	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/work/task"
)

// A [Stop] ends its task with no word of any error that is joined to it.
func TestAFailureToFallBackIsNotTakenForTheTasksOwn(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(gittest.Files{"a.txt": "1\n"})
	a := &Attempt{runner: &Runner{repo: repo.Repo}, base: "no-such-commit"}
	a.task.Account.Passed = &task.PassedChange{Commit: repo.Commit(gittest.Files{"a.txt": "2\n"})}

	err := a.fallBack(t.Context(), stopf(task.Failed, "its retries are spent"))
	if _, stopped := errors.AsType[*Stop](err); err == nil || stopped {
		t.Errorf("got %v, want git's error", err)
	}
}
