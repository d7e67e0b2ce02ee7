package trigger

import (
	"context"
	"fmt"
	"time"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/workspace"
)

// hookLimit is how long the checks may keep the user waiting after a commit.
const hookLimit = 5 * time.Second

// A Hook fires the triggers of git's hooks.
type Hook struct {
	repo       *git.Repo
	workspaces *workspace.Manager
	open       func(context.Context) (*Service, error)
}

// NewHook returns a hook that calls open for the service, only if it has a trigger to fire.
func NewHook(repo *git.Repo, workspaces *workspace.Manager, open func(context.Context) (*Service, error)) *Hook {
	return &Hook{repo: repo, workspaces: workspaces, open: open}
}

// Fire fires a git event. After a commit it does so only if no watcher is
// running and no rebase is in progress, and stops the checks after hookLimit.
func (h *Hook) Fire(ctx context.Context, e Event) (Result, error) {
	if e.Name == check.PreCommit {
		return h.fire(ctx, e)
	}
	if h.repo.InProgress() == "rebase" || watched(h.repo, h.workspaces) {
		return e.empty(), nil
	}

	// With a deadline instead, a check that is cut short would seem to have hung.
	limited, cancel := context.WithCancel(ctx)
	defer cancel()
	timer := time.AfterFunc(hookLimit, cancel)
	defer timer.Stop()
	result, err := h.fire(limited, e)
	if err != nil && limited.Err() != nil {
		const stopped = "the checks were stopped so as not to keep you waiting: run `dojo fire %s`, or keep `dojo watch` running"
		err = fmt.Errorf(stopped, e.Name)
	}
	return result, err
}

func (h *Hook) fire(ctx context.Context, e Event) (Result, error) {
	service, err := h.open(ctx)
	if err != nil {
		return Result{}, err
	}
	if e.Name == check.PostCommit {
		// A linter of the whole tree would use up the time, and then nothing would be queued.
		service.checks = service.checks.WithoutSlow()
	}
	return service.Fire(ctx, e)
}
