package land

import (
	"context"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

// Fetch brings into this clone the commits that workers made for some tasks.
func (s *Service) Fetch(ctx context.Context, tasks ...task.Task) error {
	elsewhere, err := task.Gather(ctx, s.Repo, s.Workspaces, "HEAD", tasks)
	if err != nil || len(elsewhere) == 0 {
		return err
	}
	return outOfReach(elsewhere[0])
}

func outOfReach(t task.Task) error {
	if t.Status == task.Accepted {
		return fault.Outside("elsewhere", "task %s landed in another clone, and your branch does not have it yet: push it from there, and pull", t.ID)
	}
	return fault.Outside("elsewhere", "only workers push, so the commit of task %s is just in the clone that made it, on %s: decide on it there, or reject and retry it", t.ID, t.Host())
}

// unchanged refuses to go on if another clone has decided on a task since it was
// read, which it can if the database's restart has taken the lock away.
func (s *Service) unchanged(ctx context.Context, batch []task.Task) error {
	for _, t := range batch {
		if now, err := s.Store.Get(ctx, t.ID); err != nil {
			return err
		} else if now.Status != t.Status || now.Lease != t.Lease {
			return fault.Refused("stale", "nothing landed, because task %s has moved on, and is now %s", t.ID, now.Status)
		}
	}
	return nil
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
