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

// outOfReach is the error for a task whose commit is only in another clone.
func outOfReach(t task.Task) error {
	if t.Status == task.Accepted {
		return fault.Outside("elsewhere",
			"task %s landed in another clone, and your branch does not have it yet: push it from there, and pull", t.ID)
	}
	return fault.Outside("elsewhere",
		"only workers push, so the commit of task %s is just in the clone that made it, on %s: "+
			"decide on it there, or reject and retry it", t.ID, t.Host())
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
	unneeded := map[string]string{}
	for ref, commit := range branches {
		gone, err := m.isUnneededOnRemote(ctx, ref, commit)
		if err != nil {
			return err
		}
		if gone {
			unneeded[ref] = commit
		}
	}
	return m.workspaces.Remote().Delete(ctx, unneeded)
}

// isUnneededOnRemote is [Maintenance.isUnneeded] for a branch on the remote. Such a branch is kept for longer, since it is
// the only way for another machine to get a draft, or a dependency that has landed and is not pushed yet.
func (m *Maintenance) isUnneededOnRemote(ctx context.Context, ref, commit string) (bool, error) {
	id, _ := task.ParseRef(ref)
	if id == "" {
		return false, nil
	}
	if unneeded, err := m.isUnneeded(ctx, ref, commit); !unneeded {
		return false, err
	}
	t, err := m.store.Get(ctx, id)
	switch {
	case err != nil:
		return false, err
	case t.Proposal != nil && ref == "refs/heads/"+t.Proposal.Branch:
		return false, nil // it is a pull request's, and the forge's to delete
	case t.Status.Open():
		isDraft := commit == t.Draft && t.Status != task.Completed
		return commit != t.Commit && !isDraft, nil
	case t.Status != task.Accepted || t.Receipt == nil:
		return true, nil
	case commit != t.Receipt.Head && commit != t.Commit:
		return true, nil // it is an earlier attempt's
	}
	needed, err := m.store.Needed(ctx, id)
	return !needed && t.PullRequest == "", err
}
