package land

import (
	"context"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/replay"
	"github.com/dojo/dojo/internal/work/task"
)

// fetch brings into this clone the commit that a worker made for a task.
func fetch(ctx context.Context, repo *git.Repo, workspaces *workspace.Manager, t task.Task) error {
	elsewhere, err := replay.Gather(ctx, repo, workspaces, "HEAD", []task.Task{t})
	if err != nil || len(elsewhere) == 0 {
		return err
	}
	return outOfReach(elsewhere[0])
}

func outOfReach(t task.Task) error {
	if t.Status == task.Accepted {
		return fault.Outside("elsewhere",
			"task %s landed in another clone, and your branch does not have it yet: push it from there, and pull", t.ID)
	}
	return fault.Outside("elsewhere",
		"only workers push, so the commit of task %s is just in the clone that made it, on %s: "+
			"decide on it there, or reject and retry it", t.ID, t.Host())
}

// unchanged refuses to go on if another clone has decided on a task since it was read.
// That can happen when a restart of the database has released the lock.
func (l *Lander) unchanged(ctx context.Context, batch []task.Task) error {
	for _, t := range batch {
		now, err := l.store.Get(ctx, t.ID)
		if err != nil {
			return err
		}
		if now.Status != t.Status || now.Lease != t.Lease {
			return fault.Refused("stale", "nothing landed, because task %s has moved on, and is now %s", t.ID, now.Status)
		}
	}
	return nil
}

// TidyRemote deletes the branches that workers pushed and no task needs any more, even if ctx has ended.
func (m *Maintenance) TidyRemote(ctx context.Context) {
	if !m.workspaces.Shared() {
		return
	}
	if err := m.tidyRemote(context.WithoutCancel(ctx)); err != nil {
		m.warn("could not delete the branches of finished tasks from the remote: " + err.Error())
	}
}

func (m *Maintenance) tidyRemote(ctx context.Context) error {
	branches, err := m.workspaces.Remote().Branches(ctx, task.BranchPrefixes()...)
	if err != nil {
		return err
	}
	spent := map[string]string{}
	for ref, commit := range branches {
		gone, err := m.isSpentThere(ctx, ref, commit)
		if err != nil {
			return err
		}
		if gone {
			spent[ref] = commit
		}
	}
	return m.workspaces.Remote().Delete(ctx, spent)
}

// isSpentThere is isSpent for a branch on the remote, which is also the only
// way for another machine to get a draft, or a dependency that landed and is not pushed yet.
func (m *Maintenance) isSpentThere(ctx context.Context, ref, commit string) (bool, error) {
	id, _ := task.ParseRef(ref)
	if id == "" {
		return false, nil
	}
	if spent, err := m.isSpent(ctx, ref, commit); !spent {
		return false, err
	}
	t, err := m.store.Get(ctx, id)
	switch {
	case err != nil:
		return false, err
	case t.Status.Open():
		return commit != t.Commit && (commit != t.Draft || t.Status == task.Completed), nil
	case t.Status != task.Accepted || t.Receipt == nil || commit != t.Receipt.Head && commit != t.Commit:
		return true, nil
	}
	needed, err := m.store.Needed(ctx, id)
	return !needed && t.PullRequest == "", err
}
