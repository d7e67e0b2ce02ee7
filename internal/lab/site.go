package lab

import (
	"context"
	"errors"
	"time"

	"github.com/dojo/dojo/internal/lab/warm"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

// A site is a warm checkout that the caller has to itself, and the terms of a run there.
type site struct {
	name string
	origin
	recipe workspace.Recipe
	// machine is the lab's fingerprint.
	machine string
	// trustsOverlay means that the recipe's overlay is the user's own.
	trustsOverlay bool
}

// open takes up a warm checkout for a commit. If a change would have to install something, the user's own
// commit is set up first: that fills their caches, shows which hosts an install needs, and serves later changes too.
func (l *Lab) open(ctx context.Context, commit string, at site) (*warm.Checkout, *tree.Tree, error) {
	checkout, files, err := l.openWarm(ctx, commit, at)
	if err != nil {
		return nil, nil, err
	}
	isChange := at.change != "" && at.own != ""
	isConfined := at.recipe.Support().Mechanism != sandbox.None
	if !isChange || !isConfined || !checkout.WouldInstall(at.machine) {
		return checkout, files, nil
	}
	if _, done := l.installed.LoadOrStore(at.own+at.name+at.machine, true); done {
		return checkout, files, nil
	}
	if err := checkout.Checkout.Close(ctx, 0); err != nil {
		return nil, nil, err
	}
	ownSite := at
	ownSite.change = ""
	if !at.trustsOverlay {
		ownSite.recipe.Overlay = nil
	}
	own, _, err := l.openWarm(ctx, at.own, ownSite)
	if err != nil {
		return nil, nil, err
	}
	_, err = own.Prepare(ctx, at.machine) // the change may be what mends a setup that fails
	if err := errors.Join(err, l.learn(own.Checkout), own.Close(ctx)); err != nil {
		return nil, nil, err
	}
	return l.openWarm(ctx, commit, at)
}

func (l *Lab) openWarm(ctx context.Context, commit string, at site) (*warm.Checkout, *tree.Tree, error) {
	files, err := l.trees.Commit(ctx, commit)
	if err != nil {
		return nil, nil, err
	}
	standing, err := l.standing(ctx, at.origin)
	if err != nil {
		return nil, nil, err
	}
	checkout, err := warm.Open(ctx, l.workspaces, l.toolchains, at.name, files, at.change, at.recipe)
	if err != nil {
		return nil, nil, err
	}
	checkout.Standing = standing
	return checkout, files, nil
}

// close leaves a checkout warm, as far as there is room.
func (l *Lab) close(ctx context.Context, checkout *warm.Checkout) error {
	return errors.Join(l.learn(checkout.Checkout), checkout.Close(ctx), l.workspaces.Bound(l.warmBytes, time.Now()))
}
