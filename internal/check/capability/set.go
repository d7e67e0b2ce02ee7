package capability

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/repo/trust"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/config"
)

// Deps are what a [Set] uses.
type Deps struct {
	Repo       *git.Repo
	Trees      *tree.Source
	Workspaces *workspace.Manager
	Lab        *lab.Lab
	Trust      trust.Store
	Config     config.Config
	Now        func() time.Time
}

// A Set is the capabilities of one repository, and runs the checks of those
// that are trusted. It is safe for concurrent use.
type Set struct {
	repo       *git.Repo
	trees      *tree.Source
	workspaces *workspace.Manager
	lab        *lab.Lab
	trust      trust.Store
	now        func() time.Time

	checks    []Check
	untrusted []*Capability
	// overlay has the trusted files that go in the checkout. All checks get the same, since a file that comes or goes has it set up again.
	overlay map[string]workspace.File
	results sync.Map
	// turn is held by the one check that runs, so that those which wait are not said to be running.
	turn chan struct{}
}

// NewSet returns the set of some capabilities. Checks of a disabled type are left out.
func NewSet(ctx context.Context, deps Deps, declared []*Capability) (*Set, error) {
	s := &Set{repo: deps.Repo, trees: deps.Trees, workspaces: deps.Workspaces, lab: deps.Lab, trust: deps.Trust, now: deps.Now}
	s.turn = make(chan struct{}, 1)
	disabled := map[string]bool{}
	for _, name := range deps.Config.Check.Disable {
		disabled[typeName(name)] = true
	}

	var trusted []*Capability
	s.overlay = map[string]workspace.File{}
	for _, c := range declared {
		// A check's checkout is prepared by the setup commands in the settings, so those need trust too.
		if !deps.Trust.Trusted(c.Grant()) || !deps.Trust.Trusted(deps.Config.Commands) {
			s.untrusted = append(s.untrusted, c)
			continue
		}
		trusted = append(trusted, c)
		if c.hasScripts() {
			maps.Copy(s.overlay, c.Files)
		}
	}

	for _, c := range trusted {
		checks := c.Checks
		if c.discover != nil {
			var err error
			if checks, err = c.discover(ctx, s); err != nil {
				return nil, err
			}
		}
		for _, one := range checks {
			one, err := one.withToolchains(deps.Lab.Toolchains())
			if err != nil {
				return nil, err
			}
			if !disabled[one.Type] {
				s.checks = append(s.checks, one)
			}
		}
	}
	return s, nil
}

// A Listed is a check with what is known of it.
type Listed struct {
	Check
	State
	Trusted bool `json:"trusted"`
}

// List returns the checks that can run, and then those that wait for trust.
func (s *Set) List() []Listed {
	all := []Listed{}
	for _, c := range s.checks {
		all = append(all, Listed{Check: c, State: s.State(c), Trusted: true})
	}
	for _, capability := range s.untrusted {
		for _, c := range capability.Checks {
			all = append(all, Listed{Check: c})
		}
	}
	return all
}

// Rules returns a rule for each check that can run.
func (s *Set) Rules() []check.Rule {
	rules := make([]check.Rule, len(s.checks))
	for i, c := range s.checks {
		rules[i] = s.rule(c)
	}
	return rules
}

// Untrusted describes the capabilities that wait for trust.
func (s *Set) Untrusted() []check.Untrusted {
	var all []check.Untrusted
	for _, c := range s.untrusted {
		waiting := check.Untrusted{Name: c.Name, AnyType: c.discover != nil}
		for _, one := range c.Checks {
			waiting.Types = append(waiting.Types, one.Type)
		}
		all = append(all, waiting)
	}
	return all
}

// RequireTrust returns an error that shows the first capability which the user has yet to trust, if there is one.
func (s *Set) RequireTrust() error {
	for _, c := range s.untrusted {
		if err := s.trust.Require(c.Dir, c.Grant()); err != nil {
			return err
		}
	}
	return nil
}
