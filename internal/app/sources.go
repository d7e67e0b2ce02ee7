package app

import (
	"context"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/source/trigger"
	"github.com/dojo/dojo/internal/sys/warning"
)

// Triggers returns the service that fires triggers.
func (r *Repository) Triggers(ctx context.Context) (*trigger.Service, error) {
	checks, err := r.Checks(ctx)
	if err != nil {
		return nil, err
	}
	return r.triggers(checks), nil
}

// unattendedTriggers is like [Repository.Triggers], for when nobody typed a command:
// capabilities that do not load are a warning, and the built-in rules still run.
func (r *Repository) unattendedTriggers(ctx context.Context) (*trigger.Service, error) {
	builtin, err := r.builtinChecks()
	if err != nil {
		return nil, err
	}
	checks, err := r.Checks(ctx)
	if err == nil {
		return r.triggers(checks), nil
	}
	if ctx.Err() == nil {
		r.app.Warn(err.Error())
	}
	return r.triggers(builtin), nil
}

func (r *Repository) triggers(checks *check.Set) *trigger.Service {
	return trigger.NewService(trigger.Deps{
		Repo: r.Git, Checks: checks, Index: r.app.getenv("GIT_INDEX_FILE"), OpenQueue: r.Queue, Warn: r.app.Warn,
	})
}

// Hook returns what fires the triggers of git's hooks.
func (r *Repository) Hook() *trigger.Hook {
	return trigger.NewHook(r.Git, r.clone.workspaces, r.unattendedTriggers)
}

// Resident returns a fresh app for a command that stays running. It is at the repository's
// root, since the folder that it started in may go, and it does not repeat its warnings.
func (r *Repository) Resident() *App {
	a := r.app.Fresh()
	a.Dir = r.Git.Root
	a.Warn = warning.Sparingly(a.Warn, a.Now)
	return a
}

// Watcher returns the watcher of the working tree. runTasks is nil for one that only queues.
func (r *Repository) Watcher(display trigger.Display, poll trigger.Poll, runTasks func(context.Context) (bool, error)) *trigger.Watcher {
	return trigger.NewWatcher(trigger.WatcherDeps{
		Repo: r.Git, Workspaces: r.clone.workspaces, Checks: freshChecks{r.app},
		Display: display, Poll: poll, Work: runTasks, Now: r.app.Now, Warn: r.app.Warn,
	})
}

// freshChecks implements [trigger.Checks] with a fresh app for each call.
type freshChecks struct{ app *App }

func (f freshChecks) CheckSaved(ctx context.Context, paths []string) (check.Report, error) {
	return WithFreshRepository(ctx, f.app, func(r *Repository) (check.Report, error) {
		builtin, err := r.builtinChecks()
		if err != nil {
			return check.Report{}, err
		}
		return r.triggers(builtin).CheckSaved(ctx, paths)
	})
}

func (f freshChecks) Fire(ctx context.Context, e trigger.Event) (trigger.Result, error) {
	return WithFreshRepository(ctx, f.app, func(r *Repository) (trigger.Result, error) {
		service, err := r.unattendedTriggers(ctx)
		if err != nil {
			return trigger.Result{}, err
		}
		return service.Fire(ctx, e)
	})
}

func (f freshChecks) Triggers(ctx context.Context) ([]check.Trigger, error) {
	return WithFreshRepository(ctx, f.app, func(r *Repository) ([]check.Trigger, error) {
		checks, err := r.Checks(ctx)
		if err != nil {
			return nil, err
		}
		return checks.Triggers(), nil
	})
}
