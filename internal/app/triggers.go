package app

import (
	"context"
	"errors"
	"time"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/capability"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/source/trigger"
	"github.com/dojo/dojo/internal/work/task"
)

// triggers returns a service that knows the built-in rules. The caller closes its trees.
func (r *Repository) triggers() (*trigger.Service, error) {
	cfg, err := r.Config()
	if err != nil {
		return nil, err
	}
	return &trigger.Service{
		Repo: r.Git, Trees: tree.NewCachedSource(r.Git), Index: r.app.getenv("GIT_INDEX_FILE"), Rules: enabledRules(cfg),
		Options: check.Options{Ignore: cfg.Check.Ignore, Thresholds: cfg.Check.Thresholds},
		Offer:   func(ctx context.Context, scan capability.Scan) (task.Queued, error) { return r.Offer(ctx, scan, true) },
	}, nil
}

// Fire runs what listens to an event, and queues its findings.
func (r *Repository) Fire(ctx context.Context, e trigger.Event) (trigger.Result, error) {
	if _, _, err := r.Capabilities(ctx); err != nil {
		return trigger.Result{}, err
	}
	return r.fireAnyway(ctx, e)
}

// fireAnyway is for when nobody typed a command: capabilities that do not load are a warning, and the built-in rules still run.
func (r *Repository) fireAnyway(ctx context.Context, e trigger.Event) (trigger.Result, error) {
	service, err := r.triggers()
	if err != nil {
		return trigger.Result{}, err
	}
	defer service.Trees.Close()
	var untrusted []*capability.Capability
	if service.Checks, untrusted, err = r.Capabilities(ctx); err != nil && ctx.Err() == nil {
		r.app.Warn(err.Error())
	}
	for _, skipped := range Untrusted(untrusted) {
		r.app.Warn(skipped.Check + " was skipped: " + skipped.Reason)
	}
	result, err := service.Fire(ctx, e)
	result.Skipped = append(result.Skipped, Untrusted(untrusted)...)
	return result, err
}

// Hook fires the trigger of a git hook. After a commit it does so only if no
// watcher is there to, not for each step of a rebase, and for a few seconds at most.
func (r *Repository) Hook(ctx context.Context, e trigger.Event) (trigger.Result, error) {
	if e.Name == trigger.PreCommit {
		return r.fireAnyway(ctx, e)
	}
	if r.Git.InProgress() == "rebase" || trigger.Watched(r.Git, r.workspaces) {
		return e.Unheard(), nil
	}
	// With a deadline instead, a check that is cut short would seem to have hung.
	limited, cancel := context.WithCancel(ctx)
	defer cancel()
	const prompt = 5 * time.Second
	defer time.AfterFunc(prompt, cancel).Stop()
	result, err := r.fireAnyway(limited, e)
	if err != nil && limited.Err() != nil {
		err = errors.New("the checks were stopped so as not to keep you waiting: run `dojo fire " + e.Name + "`, or keep `dojo watch` running")
	}
	return result, err
}
