package land

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/work/task"
)

// Maintenance keeps a clone's refs, checkouts and leases in line with its tasks. It runs none of the repository's commands.
type Maintenance struct {
	repo       *git.Repo
	workspaces *workspace.Manager
	store      *task.Store
	warn       func(string)
}

// NewMaintenance returns the maintenance of a clone. warn is told what was put right, and what could not be.
func NewMaintenance(repo *git.Repo, workspaces *workspace.Manager, store *task.Store, warn func(string)) *Maintenance {
	return &Maintenance{repo: repo, workspaces: workspaces, store: store, warn: warn}
}

// withLandingLock runs do under the landing lock, which an accept holds from start to end.
// It first recovers a landing that was cut short, and tidies up afterwards.
func (m *Maintenance) withLandingLock(ctx context.Context, do func() error) error {
	lock, err := m.workspaces.Lock(ctx, "landing", "another change to land or be turned down")
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := m.recoverLanding(ctx); err != nil {
		return err
	}
	defer m.TidyRemote(ctx)
	defer m.Tidy(ctx)
	return m.store.Alone(ctx, do)
}

// Recover puts right what a dojo that died has left: a landing in mid-course,
// leases, checkouts and the processes in them. It waits for no living process.
func (m *Maintenance) Recover(ctx context.Context) error {
	unfinished := m.hasUnfinishedLanding()
	if unfinished {
		lock, err := m.workspaces.TryLock("landing")
		if lock != nil {
			err = errors.Join(m.recoverLanding(ctx), lock.Close())
		}
		if err != nil {
			return err
		}
	}
	m.sweep(ctx)
	released, err := m.Reap(ctx)
	for _, t := range released {
		m.warn(fmt.Sprintf("task %s is %s: %s", t.ID, t.Status, t.Reason))
	}
	if unfinished || len(released) > 0 {
		m.Tidy(ctx)
	}
	return err
}

// RecoverSoon waits a moment and then recovers. It is the pause of a loop that follows a task
// which another process holds, so that the loop comes to an end if that process has died.
func (m *Maintenance) RecoverSoon(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(time.Second / 4):
		return m.Recover(ctx)
	}
}

// Reap releases and returns the tasks whose holders have ended, or have been silent for too long.
func (m *Maintenance) Reap(ctx context.Context) ([]task.Task, error) {
	holders, err := m.store.Holders(ctx)
	if err != nil || len(holders) == 0 {
		return nil, err
	}
	gone := slices.DeleteFunc(holders, func(holder string) bool { return !m.workspaces.Gone(holder) })
	if len(gone) > 0 {
		m.sweep(ctx) // their work has to be a draft before another process can claim the task
	}
	return m.store.Reap(ctx, gone...)
}

// sweep saves the work in the checkouts of dead processes, and removes them.
func (m *Maintenance) sweep(ctx context.Context) {
	if err := m.workspaces.Sweep(ctx, m.salvage); err != nil {
		m.warn(err.Error())
	}
}
