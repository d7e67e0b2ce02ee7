package app

import (
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/capability"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/task"
)

// declared returns the capabilities that go with the settings in force, trusted or not.
func (r *Repository) declared(ctx context.Context) ([]*capability.Capability, error) {
	if r.settingsTree != nil {
		return capability.FromTree(ctx, r.settingsTree)
	}
	return capability.FromDisk(r.Git.Root)
}

// Capabilities returns the set of the checks that are trusted and enabled, and the capabilities that are not trusted.
func (r *Repository) Capabilities(ctx context.Context) (set *capability.Set, untrusted []*capability.Capability, err error) {
	if r.checks != nil {
		return r.checks, r.untrusted, nil
	}
	cfg, err := r.Config()
	if err != nil {
		return nil, nil, err
	}
	all, err := r.declared(ctx)
	if err != nil {
		return nil, nil, err
	}
	set = &capability.Set{Repo: r.Git, Trees: r.Trees, Workspaces: r.workspaces, Recipe: recipe(cfg), Now: r.app.Now}
	for _, c := range all {
		// A check's checkout is prepared by the setup commands in the settings.
		if !r.Trust.Trusted(c.Grant()) || !r.Trust.Trusted(cfg.Commands) {
			untrusted = append(untrusted, c)
			continue
		}
		r.judged = true
		if err := set.Add(ctx, c, cfg.Check.Disable); err != nil {
			return nil, nil, err
		}
	}
	r.checks, r.untrusted = set, untrusted
	return set, untrusted, nil
}

// Untrusted says of each such capability that it was skipped.
func Untrusted(capabilities []*capability.Capability) (skipped []check.Skipped) {
	for _, c := range capabilities {
		skipped = append(skipped, check.Skipped{Check: c.Name, Reason: "this capability is not trusted: read it, then run `dojo trust`"})
	}
	return skipped
}

// Rules returns the built-in rules that are enabled.
func (r *Repository) Rules() ([]check.Rule, error) {
	cfg, err := r.Config()
	return enabledRules(cfg), err
}

// Types is like the function [Types], and also knows the types of the repository's capabilities.
func (r *Repository) Types(ctx context.Context, names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	set, untrusted, err := r.Capabilities(ctx)
	if err != nil {
		return nil, err
	}
	checks := slices.Clone(set.Checks())
	var own []string
	for _, c := range untrusted {
		if checks = append(checks, c.Checks...); c.Python {
			own = slices.Clone(names) // its types cannot be known yet
		}
	}
	for _, c := range checks {
		own = append(own, c.Type)
	}
	for i, name := range own {
		own[i] = strings.ToUpper(name)
	}
	return Types(names, own...)
}

// Offer queues the defects and questions of a scan of a commit, through the
// throttle. A scan comes from [capability.Set.Scan]: give it [Repository.Rules]
// and the calls of [capability.Set.Hearing], and then call its Record and Fault.
// whole says that it was not limited to some paths, so that it can retire tasks.
func (r *Repository) Offer(ctx context.Context, scan capability.Scan, whole bool) (task.Queued, error) {
	service, err := r.worker(ctx, true, nil)
	if err != nil {
		return task.Queued{}, err
	}
	branch, err := r.Git.Branch(ctx)
	if err != nil {
		return task.Queued{}, err
	}
	return service.Offer(ctx, scan, work.Terms{Branch: branch, Covers: func(task.Task) bool { return whole }})
}

// NewCapability writes a capability to the working tree and trusts it.
func (r *Repository) NewCapability(c *capability.Capability) error {
	if err := c.Write(r.Git.Root); err != nil {
		return err
	}
	r.checks = nil
	return r.Trust.Grant(c.Grant())
}

// Offers returns capabilities for the linters that the repository configures and has none for.
func (r *Repository) Offers(ctx context.Context) ([]*capability.Capability, error) {
	t, err := r.Trees.Working(ctx)
	if err != nil {
		return nil, err
	}
	existing, err := r.declared(ctx)
	if err != nil {
		return nil, err
	}
	offers, err := capability.Offers(ctx, t)
	return slices.DeleteFunc(offers, func(offer *capability.Capability) bool {
		return slices.ContainsFunc(existing, func(c *capability.Capability) bool {
			return c.Name == offer.Name || slices.ContainsFunc(c.Checks, func(check capability.Check) bool { return slices.Contains(check.Command, offer.Name) })
		})
	}), err
}
