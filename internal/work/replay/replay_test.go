package replay_test

import (
	"testing"

	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/work/replay"
	"github.com/dojo/dojo/internal/work/task"
)

// verified commits files on top of base, as a completed task would have.
func verified(repo *gittest.Repo, base, id string, files gittest.Files) task.Task {
	repo.Git("checkout", "--quiet", "--detach", base)
	return task.Task{ID: id, Status: task.Completed, Commit: repo.Commit(files)}
}

func TestEachCommitIsAppliedPresentOrConflicted(t *testing.T) {
	repo := gittest.New(t)
	base := repo.Commit(gittest.Files{"a": "old\n"})
	stack := replay.Onto(repo.Repo, repo.Commit(gittest.Files{"moved": "on\n"}))
	for _, c := range []struct {
		task task.Task
		want replay.Status
	}{
		{verified(repo, base, "first", gittest.Files{"a": "new\n"}), replay.Applied},
		{verified(repo, base, "same", gittest.Files{"a": "new\n"}), replay.Present},
		{verified(repo, base, "rival", gittest.Files{"a": "other\n"}), replay.Conflicted},
		{verified(repo, base, "second", gittest.Files{"b": "added\n"}), replay.Applied},
	} {
		got, err := stack.AddVerified(t.Context(), c.task)
		if err != nil || got.Status != c.want || (got.Conflict != "") != (c.want == replay.Conflicted) {
			t.Errorf("%s: got %+v, %v", c.task.ID, got, err)
		}
	}

	if got := repo.Git("ls-tree", "--name-only", stack.Tip()); got != "a\nb\nmoved" || len(stack.Steps) != 2 {
		t.Errorf("after %d steps, the tip has %q", len(stack.Steps), got)
	}
	if got := repo.Git("ls-tree", "--name-only", stack.First(1).Tip()); got != "a\nmoved" {
		t.Errorf("the first step has %q", got)
	}
}

func TestOnlyATasksOwnCommitIsTaken(t *testing.T) {
	repo := gittest.New(t)
	base := repo.Commit(gittest.Files{"a": "old\n"})
	onAnotherBranch := repo.Commit(gittest.Files{"unrelated": "work\n"})
	stack := replay.Onto(repo.Repo, base)
	if _, err := stack.AddVerified(t.Context(), verified(repo, onAnotherBranch, "one", gittest.Files{"a": "new\n"})); err != nil {
		t.Fatal(err)
	}
	if got := repo.Git("diff", "--name-only", base, stack.Tip()); got != "a" {
		t.Errorf("it changes %q", got)
	}
}

func TestAProposedChangeThatConflictsIsPresentOnlyWhereItWasMerged(t *testing.T) {
	repo := gittest.New(t)
	base := repo.Commit(gittest.Files{"a": "old\n"})
	proposed := verified(repo, base, "one", gittest.Files{"a": "new\n"})
	proposed.Status = task.Proposed

	rival := verified(repo, base, "rival", gittest.Files{"a": "other\n"}).Commit
	if got, err := replay.Onto(repo.Repo, rival).AddVerified(t.Context(), proposed); err != nil || got.Status != replay.Conflicted {
		t.Errorf("beside a rival change, got %+v, %v", got, err)
	}

	verified(repo, base, "squashed", gittest.Files{"a": "new\n"})
	repo.Git("commit", "--quiet", "--amend", "--message", "Squash\n\n"+task.Trailer+": one")
	builtOn := repo.Commit(gittest.Files{"a": "newer\n"})
	if got, err := replay.Onto(repo.Repo, builtOn).AddVerified(t.Context(), proposed); err != nil || got.Status != replay.Present {
		t.Errorf("after its merge, got %+v, %v", got, err)
	}
}

func TestALandedChangeIsPresentAfterItsLinesHaveChangedAgain(t *testing.T) {
	repo := gittest.New(t)
	base := repo.Commit(gittest.Files{"a": "old\n"})
	landed := verified(repo, base, "one", gittest.Files{"a": "new\n"})
	landed.Status = task.Accepted
	stack := replay.Onto(repo.Repo, repo.Commit(gittest.Files{"a": "newer\n"}))
	if got, err := stack.AddVerified(t.Context(), landed); err != nil || got.Status != replay.Present {
		t.Errorf("got %+v, %v", got, err)
	}
}
