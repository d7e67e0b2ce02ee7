package attempt

import (
	"context"

	"github.com/dojo/dojo/internal/work/task"
)

// commit makes the task's one commit from a tree. ready is false for unfinished work, which no referee will see.
func (a *Attempt) commit(ctx context.Context, tree string, ready bool) (string, error) {
	if !ready {
		if err := a.noteUnjudged(ctx, tree); err != nil {
			return "", err
		}
	}
	repo := a.runner.repo
	subjects, err := repo.List(ctx, "log", "-z", "-20", "--no-merges", "--format=%s", a.base, "--")
	if err != nil {
		return "", err
	}
	text := a.runner.lab.Masker().Mask(message(a.delivered(), subjects))
	commit, err := repo.Commit(ctx, tree, a.base, text)
	if err != nil {
		return "", err
	}
	return commit, a.saveDraft(ctx, commit, ready)
}

// saveDraft records a commit first and gives it a ref second, since git and the database cannot share a transaction.
func (a *Attempt) saveDraft(ctx context.Context, commit string, ready bool) error {
	if err := a.lease.SaveDraft(ctx, commit, ready, a.task.Account); err != nil {
		return err
	}
	a.unsaved = false
	_, err := a.runner.repo.Run(ctx, "update-ref", a.task.Ref(task.DraftPrefix), commit)
	return err
}

// saveUnfinished keeps unfinished work for the next lease, even if ctx has ended.
func (a *Attempt) saveUnfinished(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	tree, err := a.checkout.Snapshot(ctx)
	if err != nil {
		return err
	}
	_, err = a.commit(ctx, tree, false)
	return err
}
