package land

import (
	"context"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

// withSettlingLock runs do under the lock that keeps a verified task from being landed and turned down at once.
// Unlike the landing lock, this one is never held while the gates or the hooks run. It is held for a push, which has a time limit.
func (m *Maintenance) withSettlingLock(ctx context.Context, do func() error) error {
	lock, err := m.workspaces.Lock(ctx, "settling", "a change to land")
	if err != nil {
		return err
	}
	defer lock.Close()
	return m.store.Settling(ctx, do)
}

// turningDown runs do, which takes tasks out of review, and tidies up after it. It does not wait for
// an accept whose gates are running: that one finds its task gone when it comes to [Lander.unlessTurnedDown].
func (m *Maintenance) turningDown(ctx context.Context, do func() error) error {
	interrupted := false
	err := m.withSettlingLock(ctx, func() error {
		// A living process has a journal only while it holds this lock.
		interrupted = m.hasUnfinishedLanding()
		if interrupted {
			return nil
		}
		return do()
	})
	if interrupted {
		// The task may have landed, which only recovery can tell.
		return m.withLandingLock(ctx, do)
	}
	m.Tidy(ctx)
	m.TidyRemote(ctx)
	return err
}

// unlessTurnedDown runs do, the step that cannot be taken back, unless one of the tasks was turned down since it was read.
func (l *Lander) unlessTurnedDown(ctx context.Context, tasks []task.Task, do func() error) error {
	return l.maintenance.withSettlingLock(ctx, func() error {
		if err := l.requireUnchanged(ctx, tasks); err != nil {
			return err
		}
		return do()
	})
}

// requireUnchanged refuses to go on if a task has moved on since it was read, as when it was turned down while the gates ran.
func (l *Lander) requireUnchanged(ctx context.Context, batch []task.Task) error {
	for _, t := range batch {
		now, err := l.store.Get(ctx, t.ID)
		if err != nil {
			return err
		}
		if hasMovedOn(t, now) {
			return fault.Refused("stale", "nothing landed, because task %s has moved on, and is now %s", t.ID, now.Status)
		}
	}
	return nil
}

// hasMovedOn reports whether a task was decided on, or worked on again, between two readings.
func hasMovedOn(then, now task.Task) bool {
	return now.Status != then.Status || now.Lease != then.Lease
}
