package app

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/work/task"
)

// Grants lists what needs the user's trust here, each to be granted as a whole:
// the commands in the settings, each capability, then each waiting task's acceptance command
// that a model, a tool call or an import supplied and that is not yet trusted.
func (r *Repository) Grants(ctx context.Context) (grants [][]string, err error) {
	cfg, err := r.Config()
	if err != nil {
		return nil, err
	}
	if len(cfg.Commands) > 0 {
		grants = append(grants, cfg.Commands)
	}
	declared, err := r.declared(ctx)
	if err != nil {
		return nil, err
	}
	for _, c := range declared {
		grants = append(grants, c.Grant())
	}
	store, err := r.Tasks(ctx)
	if err != nil {
		return nil, err
	}
	tasks, err := store.List(ctx, task.Pending)
	if err == nil && r.workspaces.Remote != nil {
		tasks, err = withVerified(ctx, store, tasks)
	}
	for _, t := range tasks {
		grant := t.Spec.Trust()
		if !r.Trust.Trusted(grant) && !slices.ContainsFunc(grants, func(g []string) bool { return slices.Equal(g, grant) }) {
			grants = append(grants, grant)
		}
	}
	return grants, err
}

// withVerified adds to some tasks those whose commands may run again here, though another machine did the work.
func withVerified(ctx context.Context, store *task.Store, pending []task.Task) ([]task.Task, error) {
	verified, err := store.Verified(ctx)
	tasks, seen := slices.Concat(pending, verified), map[string]bool{"": true}
	for _, t := range pending {
		if err == nil && !seen[t.Project] {
			var tracks []task.Task
			tracks, err = store.OfProject(ctx, t.Project)
			tasks, seen[t.Project] = append(tasks, slices.DeleteFunc(tracks, func(t task.Task) bool { return t.Status != task.Accepted })...), true
		}
	}
	return tasks, err
}
