package land

import (
	"context"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/work/task"
)

// A Rework is what came of sending a change back.
type Rework struct {
	// Note is the latest that it was sent back with, and Commit the one that it had then.
	Note   string `json:"note"`
	Commit string `json:"commit"`
	// Diff is what has changed since, without what the branch gained meanwhile.
	Diff string `json:"diff"`
	// Missing says why there can be no such diff, and is "" if there is one.
	Missing string `json:"missing"`
}

// Rework returns how a verified task differs from what was last sent back, or nil if it never was.
func (r *Review) Rework(ctx context.Context, t task.Task) (*Rework, error) {
	note, commit, err := r.store.LastRevision(ctx, t.ID)
	if err != nil || note == "" || !t.Status.Verified() {
		return nil, err
	}
	rework := &Rework{Note: note, Commit: commit}
	before, err := r.repo.Resolve(ctx, commit)
	if err != nil {
		return nil, err
	}
	base, err := r.repo.Resolve(ctx, t.Commit+"^")
	if err != nil {
		return nil, err
	}
	if before == "" || base == "" {
		rework.Missing = "this clone does not have both commits"
		return rework, nil
	}
	before, err = r.repo.AsDojo().Replay(ctx, before, base)
	if git.IsConflict(err) {
		rework.Missing = "the earlier commit does not apply to the branch as it is now"
		return rework, nil
	}
	if err != nil {
		return nil, err
	}
	rework.Diff, err = r.repo.Patch(ctx, before, t.Commit)
	return rework, err
}
