package lab

import (
	"context"

	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/fault"
)

// OpenForWork returns a new checkout for an agent, prepared by the setup commands. If one of
// them fails, its outcome is returned too. Unless the checkout is nil, the caller removes it.
func (l *Lab) OpenForWork(ctx context.Context, name, commit string) (c *workspace.Checkout, failed *workspace.Outcome, err error) {
	if c, err = l.workspaces.Open(ctx, name, commit, l.recipe); err != nil {
		return nil, nil, err
	}
	failed, err = l.prepare(ctx, c, commit)
	c.Standing.Own = false // from here on it is the agent's
	return c, failed, err
}

// OpenForReview prepares a checkout for a person, and returns its path: see [workspace.Manager.OpenReview].
func (l *Lab) OpenForReview(ctx context.Context, name, commit string) (string, error) {
	return l.workspaces.OpenReview(ctx, name, commit, l.recipe, func(c *workspace.Checkout) error {
		failed, err := l.prepare(ctx, c, commit)
		if failed != nil {
			return fault.Outside("setup", "the checkout cannot be set up: %v", failed)
		}
		return err
	})
}

func (l *Lab) prepare(ctx context.Context, c *workspace.Checkout, commit string) (failed *workspace.Outcome, err error) {
	o, err := l.originOf(ctx, commit)
	if err != nil {
		return nil, err
	}
	if c.Standing, err = l.standing(ctx, o); err != nil {
		return nil, err
	}
	if err := c.CopyExtras(); err != nil {
		return nil, err
	}
	for _, command := range l.recipe.Setup {
		outcome, err := c.SetUp(ctx, command)
		if err != nil {
			return nil, err
		}
		if !outcome.Succeeded() {
			failed = &outcome
			break
		}
	}
	if err := l.learn(c); err != nil {
		return nil, err
	}
	c.Standing.Hosts = append(c.Standing.Hosts, readHosts(l.usedHostsFile())...)
	if c.Standing.MoreHosts != nil {
		c.Standing.MoreHosts = l.hostsForAgent(ctx, o, c.Standing.MoreHosts)
	}
	return failed, c.NoteMade(ctx)
}
