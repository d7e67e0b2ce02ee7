package app

import (
	"context"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/capability"
	"github.com/dojo/dojo/internal/source/trigger"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/task"
)

// Watcher returns a watcher that queues. The caller says how it shows things, and whether it works.
func (r *Repository) Watcher() *trigger.Watcher {
	a := r.app
	a.Dir, a.Warn = r.Git.Root, trigger.Sparingly(a.Warn, a.Now) // the folder that it started in may go
	return &trigger.Watcher{
		Repo: r.Git, Clone: r.workspaces, Now: a.Now, Warn: a.Warn,
		Glance: func(ctx context.Context, paths []string) (check.Report, error) {
			return afresh(ctx, a, func(r *Repository) (check.Report, error) {
				service, err := r.triggers()
				if err != nil {
					return check.Report{}, err
				}
				defer service.Trees.Close()
				return service.Glance(ctx, paths)
			})
		},
		Fire: func(ctx context.Context, e trigger.Event) (trigger.Result, error) {
			return afresh(ctx, a, func(r *Repository) (trigger.Result, error) { return r.fireAnyway(ctx, e) })
		},
		Triggers: func(ctx context.Context) ([]capability.Trigger, error) {
			return afresh(ctx, a, func(r *Repository) (triggers []capability.Trigger, err error) {
				set, _, err := r.Capabilities(ctx)
				for _, c := range set.Checks() {
					triggers = append(triggers, c.Triggers...)
				}
				return triggers, err
			})
		},
	}
}

// WorkReady runs the tasks that are ready under the settings of the moment, and
// checks nothing, so that asking costs little when there are none. It asks the
// user nothing, and is safe for concurrent use.
func (a *App) WorkReady(ctx context.Context, agentName string, report func(attempt.Event)) (work.Result, error) {
	return afresh(ctx, a, func(r *Repository) (work.Result, error) {
		store, err := r.Tasks(ctx)
		if err != nil {
			return work.Result{}, err
		}
		pending, err := store.List(ctx, task.Pending, task.Claimed, task.Running)
		var opts work.Options
		for _, t := range pending {
			if !t.Held && !t.Waiting {
				opts.IDs = append(opts.IDs, t.ID)
			}
		}
		if len(opts.IDs) == 0 {
			return work.Result{}, err
		}
		chooser, err := r.app.Chooser(ctx, agentName, nil)
		if err != nil {
			return work.Result{}, err
		}
		opts.Agent = chooser.Choose
		return r.Work(ctx, opts, report)
	})
}
