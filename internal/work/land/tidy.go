package land

import (
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

// Tidy deletes the refs and lent checkouts that no task needs any more, even if ctx has ended.
// What it cannot delete now it warns of, and tries again next time.
func (s *Service) Tidy(ctx context.Context) {
	ctx = context.WithoutCancel(ctx)
	if err := s.tidy(ctx); err != nil {
		s.Warn("could not delete the branches of finished tasks: " + err.Error())
	}
	for _, name := range s.Workspaces.Lent() {
		id, _ := task.ParseRef("/" + name)
		if t, err := s.Store.Get(ctx, id); err == nil && t.Status == task.Completed && name == loanName(t) {
			continue
		}
		if err := s.Workspaces.Recall(ctx, name); err != nil {
			s.Warn(err.Error())
		}
	}
}

// Lend returns the path of a prepared checkout of a completed task, for a
// person to try. It goes when the task is decided, unless they have changed it.
func (s *Service) Lend(ctx context.Context, t task.Task) (string, error) {
	if t.Status != task.Completed {
		return "", task.WrongStatus(t, "checked out", task.Completed)
	}
	if err := s.Fetch(ctx, t); err != nil {
		return "", err
	}
	return s.Workspaces.Lend(ctx, loanName(t), t.Commit, s.Referee.Bench.Recipe)
}

func loanName(t task.Task) string { return t.Ref("") }

func (s *Service) tidy(ctx context.Context) error {
	lock, err := s.Workspaces.Lock(ctx, "refs")
	if err != nil {
		return err
	}
	defer lock.Close()
	// Refs are read before tasks, since a task records a commit before a ref does.
	out, err := s.Repo.Run(ctx, "for-each-ref", "--format=%(refname) %(objectname) %(worktreepath)",
		task.DraftPrefix, task.BranchPrefix, task.SpareBranchPrefix)
	if err != nil {
		return err
	}
	var deletions strings.Builder
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		if checkedOut := len(fields) > 2; checkedOut {
			continue
		}
		if spent, err := s.isSpent(ctx, fields[0], fields[1]); err != nil {
			return err
		} else if spent {
			deletions.WriteString("delete " + fields[0] + " " + fields[1] + "\n")
		}
	}
	if deletions.Len() > 0 {
		_, err = s.Repo.Feed(ctx, []byte(deletions.String()), "update-ref", "--stdin")
	}
	return err
}

// isSpent reports whether dojo made a ref, nobody has moved it, and its task is done with it.
func (s *Service) isSpent(ctx context.Context, ref, commit string) (bool, error) {
	for _, prefix := range task.BranchPrefixes() {
		if project, ok := strings.CutPrefix(ref, task.ProjectBranch(prefix, "")); ok {
			tracks, err := s.Store.OfProject(ctx, project)
			if err != nil || slices.ContainsFunc(tracks, func(t task.Task) bool { return t.Status == task.Completed }) {
				return false, err
			}
			return s.Store.MadeFor(ctx, project, commit)
		}
	}
	id, lease := task.ParseRef(ref)
	t, err := s.Store.Get(ctx, id)
	if class, _ := fault.Of(err); class == fault.ClassInput {
		return false, nil
	} else if err != nil {
		return false, err
	}
	hidden := strings.HasPrefix(ref, task.DraftPrefix)
	if t.Status.Leased() && lease == t.Lease || ref == "refs/heads/"+t.Branch ||
		hidden && t.Status.Open() && (commit == t.Draft || commit == t.Commit) {
		return false, nil
	}
	attempts, err := s.Store.Attempts(ctx, t.ID)
	return hidden || slices.ContainsFunc(attempts, func(a task.Attempt) bool { return a.Commit == commit }), err
}
