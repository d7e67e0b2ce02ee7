package fleet

import (
	"context"
	"sync"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/attempt"
)

// A Session is what a worker needs for the tasks of one run: its clone's
// services under the settings of the run's commit, and the run's limits.
type Session struct {
	Claimer *work.Claimer
	Runner  *attempt.Runner
	Agent   *agent.Chooser
	// Lowered names the run's limits that the operator's settings are stricter on.
	Lowered []string
	// Close releases it all.
	Close func(context.Context)
}

// A Clone is a worker's own copy of a repository. It keeps the session of the latest run
// open, and closes an earlier one when its last task is over. It is safe for concurrent use.
type Clone struct {
	workspaces *workspace.Manager
	holder     *workspace.Holder
	open       func(context.Context, Terms) (*Session, error)

	mu      sync.Mutex
	current *sharedSession
}

// A sharedSession counts the uses of a session. Being the clone's current one is one of them.
type sharedSession struct {
	session *Session
	run     string
	uses    int
}

// NewClone announces the worker in a clone that shares its tasks. open makes the session
// of a run whose commit the clone has. The caller closes the clone.
func NewClone(
	ctx context.Context, workspaces *workspace.Manager, open func(context.Context, Terms) (*Session, error),
) (*Clone, error) {
	holder, err := workspaces.Enter(ctx)
	if err != nil {
		return nil, err
	}
	return &Clone{workspaces: workspaces, holder: holder, open: open}, nil
}

// key is the name of the repository in the database.
func (c *Clone) key() string { return c.workspaces.Remote().Key }

// session returns the session of a run. The caller releases it.
func (c *Clone) session(ctx context.Context, terms Terms) (_ *Session, release func(), _ error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// Do not cancel a slow fetch with its ticket, or the next ticket would have to begin it again.
	ctx = context.WithoutCancel(ctx)
	if c.current == nil || c.current.run != terms.Run {
		next, err := c.fetchAndOpen(ctx, terms)
		if err != nil {
			return nil, nil, err
		}
		c.current.release(ctx)
		c.current = &sharedSession{session: next, run: terms.Run, uses: 1}
	}

	shared := c.current
	shared.uses++
	return shared.session, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		shared.release(ctx)
	}, nil
}

func (c *Clone) fetchAndOpen(ctx context.Context, terms Terms) (*Session, error) {
	absent, err := c.workspaces.Obtain(ctx, []string{terms.Commit}, "refs/heads/")
	if err != nil {
		return nil, err
	}
	if len(absent) > 0 {
		return nil, fault.Outside("git", "the commit %s is on no branch of %s any more", git.Short(terms.Commit), c.key())
	}
	return c.open(ctx, terms)
}

// release ends one use of a session, which may be nil, and closes it after the last.
func (s *sharedSession) release(ctx context.Context) {
	if s == nil {
		return
	}
	s.uses--
	if s.uses == 0 {
		s.session.Close(ctx)
	}
}

// Close withdraws the worker from the clone, once it takes no more tasks.
func (c *Clone) Close(ctx context.Context) error {
	err := c.holder.Close()
	c.current.release(context.WithoutCancel(ctx))
	return err
}
