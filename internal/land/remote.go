package land

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/fault"
	"github.com/dojo/dojo/internal/task"
)

// Fetch brings into this clone the commits that workers made for some tasks.
func (s *Service) Fetch(ctx context.Context, tasks ...task.Task) error {
	if s.Workspaces.Remote == nil {
		return nil
	}
	var commits []string
	for _, t := range tasks {
		commits = append(commits, t.Commit)
	}
	absent, err := s.Workspaces.Obtain(ctx, commits, task.BranchPrefixes()...)
	for _, t := range tasks {
		if t.Status == task.Completed && slices.Contains(absent, t.Commit) {
			return fault.Outside("elsewhere", "the commit of task %s is neither here nor on %s. Only workers push, so decide on it in the clone that made it (%s), or reject and retry it",
				t.ID, s.Workspaces.Remote.Name, t.Process())
		}
	}
	return err
}

// TidyRemote deletes the branches that workers pushed and no task needs any more, even if ctx has ended.
func (s *Service) TidyRemote(ctx context.Context) {
	if s.Workspaces.Remote == nil {
		return
	}
	if err := s.tidyRemote(context.WithoutCancel(ctx)); err != nil {
		s.Warn("could not delete the branches of finished tasks from the remote: " + err.Error())
	}
}

func (s *Service) tidyRemote(ctx context.Context) error {
	branches, err := s.Workspaces.Remote.Branches(ctx, task.BranchPrefixes()...)
	if err != nil {
		return err
	}
	spent := map[string]string{}
	for ref, commit := range branches {
		if gone, err := s.isSpentThere(ctx, ref, commit); err != nil {
			return err
		} else if gone {
			spent[ref] = commit
		}
	}
	return s.Workspaces.Remote.Delete(ctx, spent)
}

// isSpentThere is isSpent for a branch on the remote, which is also the only
// way for another machine to get a draft, or a dependency that landed and is not pushed yet.
func (s *Service) isSpentThere(ctx context.Context, ref, commit string) (bool, error) {
	id, _ := task.ParseRef(ref)
	if id == "" {
		return false, nil
	}
	if spent, err := s.isSpent(ctx, ref, commit); !spent {
		return false, err
	}
	t, err := s.Store.Get(ctx, id)
	switch {
	case err != nil:
		return false, err
	case t.Status.Open():
		return commit != t.Commit && (commit != t.Draft || t.Status == task.Completed), nil
	case t.Status != task.Accepted || t.Receipt == nil || commit != t.Receipt.Head && commit != t.Commit:
		return true, nil
	}
	needed, err := s.Store.Needed(ctx, id)
	return !needed && t.PullRequest == "", err
}
