package app

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/capability"
	"github.com/dojo/dojo/internal/check/suite"
	"github.com/dojo/dojo/internal/work/task"
)

// Declared returns the capabilities that go with the repository's settings, trusted or not.
func (r *Repository) Declared(ctx context.Context) ([]*capability.Capability, error) {
	if r.commit != nil {
		return capability.FromTree(ctx, r.commit)
	}
	return capability.FromDisk(r.Git.Root)
}

// Capabilities returns the repository's own checks.
func (r *Repository) Capabilities(ctx context.Context) (*capability.Set, error) {
	if r.capabilities != nil {
		return r.capabilities, nil
	}
	cfg, err := r.Config()
	if err != nil {
		return nil, err
	}
	declared, err := r.Declared(ctx)
	if err != nil {
		return nil, err
	}
	r.capabilities, err = capability.NewSet(ctx, capability.Deps{
		Repo: r.Git, Trees: r.Trees, Workspaces: r.clone.workspaces,
		Lab: r.lab(cfg), Trust: r.Trust, Config: cfg, Now: r.app.Now,
	}, declared)
	return r.capabilities, err
}

// Checks returns every rule in force: the built-in ones, a program's own, and those of the trusted capabilities.
func (r *Repository) Checks(ctx context.Context) (*check.Set, error) {
	cfg, err := r.Config()
	if err != nil {
		return nil, err
	}
	own, err := r.Capabilities(ctx)
	if err != nil {
		return nil, err
	}
	ofTests := suite.Rules(suite.Deps{
		Repo: r.Git, Trees: r.Trees, Workspaces: r.clone.workspaces, Lab: r.lab(cfg),
		Commands: cfg.Verify.Commands, Trusted: r.Trust.Trusted(cfg.Commands),
	})
	return check.NewSet(slices.Concat(Rules(), ofTests, r.app.ExtraRules, own.Rules()), cfg.Check, own.Untrusted()...), nil
}

// builtinChecks is like [Repository.Checks], and does not read the capabilities.
func (r *Repository) builtinChecks() (*check.Set, error) {
	cfg, err := r.Config()
	return check.NewSet(slices.Concat(Rules(), r.app.ExtraRules), cfg.Check), err
}

// Types is like the function [Types], and knows the types of all the repository's rules.
func (r *Repository) Types(ctx context.Context, names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	checks, err := r.Checks(ctx)
	if err != nil {
		return nil, err
	}
	return checks.Types(names, task.Types()...)
}

// Checker returns the checker of the working tree.
func (r *Repository) Checker(ctx context.Context) (*check.Checker, error) {
	checks, err := r.Checks(ctx)
	if err != nil {
		return nil, err
	}
	return check.NewChecker(r.Git, checks, r.app.getenv("GIT_INDEX_FILE")), nil
}
