package app

import (
	"cmp"
	"context"

	"github.com/dojo/dojo/internal/work/task"
)

// Diff returns the patch of a task's verified commit or, if it has none, of the latest work on it.
func (r *Repository) Diff(ctx context.Context, t task.Task) (string, error) {
	commit := cmp.Or(t.Commit, t.Draft)
	if commit == "" {
		return "", nil
	}
	if t.Status == task.Completed {
		if err := r.lander().Fetch(ctx, t); err != nil {
			r.app.Warn(err.Error())
		}
	}
	patch, err := r.Git.Patch(ctx, commit+"^", commit)
	if err != nil {
		// Git may have collected the commit of a task that was decided long ago.
		if found, resolveErr := r.Git.Resolve(ctx, commit+"^"); found == "" {
			return "", resolveErr
		}
	}
	return patch, err
}
