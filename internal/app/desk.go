package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/fleet"
)

// A desk is shared by the tasks of one run, and closed when the last of them has let go of an outdated one.
type desk struct {
	fleet.Desk
	run   string
	repo  *Repository
	users int
}

func (c *clone) Desk(ctx context.Context, terms fleet.Terms) (_ *fleet.Desk, release func(), _ error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// A fetch that outlasts its ticket serves the next one.
	ctx = context.WithoutCancel(ctx)
	if c.desk == nil || c.desk.run != terms.Run {
		next, err := c.newDesk(ctx, terms)
		if err != nil {
			return nil, nil, err
		}
		c.desk, next = next, c.desk
		c.letGo(ctx, next)
	}
	d := c.desk
	d.users++
	return &d.Desk, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.letGo(ctx, d)
	}, nil
}

// letGo ends one use of a desk. Being the clone's present desk counts as one.
func (c *clone) letGo(ctx context.Context, d *desk) {
	if d == nil {
		return
	}
	if d.users--; d.users > 0 {
		return
	}
	d.repo.lander().Tidy(ctx)
	if err := d.repo.app.Close(ctx); err != nil {
		d.repo.app.Warn(err.Error())
	}
}

func (c *clone) newDesk(ctx context.Context, terms fleet.Terms) (_ *desk, err error) {
	if absent, err := c.base.workspaces.Obtain(ctx, []string{terms.Commit}, "refs/heads/"); err != nil || len(absent) > 0 {
		return nil, cmp.Or(err, fault.Outside("git", "the commit %s is on no branch of %s any more", git.Short(terms.Commit), c.key))
	}
	a := c.base.app.Fresh()
	defer func() {
		if err != nil {
			err = errors.Join(err, a.Close(ctx))
		}
	}()
	a.serving = &serving{c.operators, &terms.Origin}
	r, err := a.Repository(ctx)
	if err != nil {
		return nil, err
	}
	var lowered []string
	*r.config, lowered = r.config.Under(terms.Limits)
	if err := r.mayWork(ctx); err != nil {
		return nil, err
	}
	service, err := r.worker(ctx, true, c.report)
	if err != nil {
		return nil, err
	}
	service.Publish = true
	var adapter agent.Adapter
	if at := slices.Index(c.agents, terms.Agent); at >= 0 || terms.Agent == "" && len(c.agents) > 0 {
		chooser, err := a.Chooser(ctx, c.agents[max(at, 0)], nil)
		if err != nil {
			return nil, err
		}
		adapter = chooser.named
	}
	choose := func(context.Context) (agent.Adapter, string, error) { return adapter, "", nil }
	return &desk{fleet.Desk{Service: service, Holder: c.holder.Name, Agent: choose, Lowered: lowered}, terms.Run, r, 1}, nil
}

// serving says whose trust counts in a worker's clone, and which commit's settings.
type serving struct {
	operators *git.Repo
	origin    *attempt.Origin
}

func (s *serving) apply(ctx context.Context, r *Repository) error {
	if s == nil || s.origin == nil {
		return nil
	}
	_, err := r.UseCommit(ctx, s.origin.Commit)
	r.pinned, r.Trust.Also = s.origin, s.operators.Common
	r.Trust.Flags = fmt.Sprintf("-C %s --base %s", r.Git.Root, git.Short(s.origin.Commit))
	return err
}
