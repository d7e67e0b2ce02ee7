package workspace

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

// A Standing is how far the code in a checkout is trusted. The zero Standing is that of an agent's work.
type Standing struct {
	// Own means that it holds the user's own commit and nothing else. Its commands then reach any
	// outside host, and fill the user's caches, as they would if the user ran them.
	Own bool
	// AnyHost opens the outside hosts alone.
	AnyHost bool
	// Hosts are those that it may reach besides the recipe's, and MoreHosts is asked before another is refused.
	Hosts     []string
	MoreHosts func(context.Context) []string
	// Builds are folders in the checkout that are treated as the user's caches are.
	Builds []string

	// Reached and Refused gather the hosts that its commands have asked for.
	Reached, Refused []string
}

// Support says how the commands of a recipe are confined.
func (r Recipe) Support() sandbox.Support {
	if !r.Confine {
		return sandbox.Support{Shortfall: "work.confine is off"}
	}
	return proc.Confinement()
}

// OwnStore is the folder that keeps what commands on the user's own commit write outside the checkout.
func (c *Checkout) OwnStore() string { return c.Private("own") }

// ChangeStore is the folder that keeps what any other code writes outside the checkout.
func (c *Checkout) ChangeStore() string { return c.Private("change") }

// Policy returns a new policy for a process in the checkout, or nil if it is not confined.
func (c *Checkout) Policy() *sandbox.Policy { return c.policy(c.tools.withoutLogins) }

func (c *Checkout) policy(tools sandboxNeeds) *sandbox.Policy {
	mechanism := c.recipe.Support().Mechanism
	if mechanism == sandbox.None {
		return nil
	}
	userEnv := c.manager.repo.Env()
	p := &sandbox.Policy{
		Mechanism: mechanism, Stores: []string{c.OwnStore()}, TempStore: filepath.Join(c.temp, "s"),
		UserEnv: userEnv, Traffic: &sandbox.Traffic{},
		AnyHost: c.Standing.Own || c.Standing.AnyHost, MoreHosts: c.Standing.MoreHosts,
	}
	if !c.Standing.Own {
		p.Stores = append(p.Stores, c.ChangeStore())
	}
	own := sandbox.Needs{
		Closed: c.manager.Closed(),
		Read:   slices.Concat(c.recipe.Readable, c.borrowed),
		Write:  append([]string{c.Path, c.Scratch, c.tmpdir()}, c.recipe.Writable...),
		Hosts:  slices.Concat(c.recipe.Hosts, c.Standing.Hosts),
	}
	p.Needs = sandbox.Personal(userEnv).With(c.gitNeeds).With(tools.access()).With(c.cacheNeeds(mechanism)).With(own)
	return p
}

// Closed returns the user's working trees of the clone, and the folders of dojo's records and checkouts.
func (m *Manager) Closed() []string {
	closed := append([]string{m.repo.Root, m.state, sharedRoot(), m.Path(), m.adminDir("")}, m.records...)
	if filepath.Base(m.repo.Common) == ".git" {
		closed = append(closed, filepath.Dir(m.repo.Common))
	}
	worktrees, _ := os.ReadDir(m.adminDir("")) // a clone need not have any
	for _, worktree := range worktrees {
		if link, err := os.ReadFile(filepath.Join(m.adminDir(worktree.Name()), "gitdir")); err == nil {
			closed = append(closed, filepath.Dir(strings.TrimSpace(string(link))))
		}
	}
	return closed
}

func (c *Checkout) cacheNeeds(mechanism sandbox.Mechanism) sandbox.Needs {
	caches, locks := c.tools.caches()
	caches = slices.DeleteFunc(slices.Clone(caches), func(cache string) bool {
		return slices.ContainsFunc(c.recipe.Writable, func(dir string) bool { return sandbox.Within(cache, dir) })
	})
	switch {
	case mechanism != sandbox.Namespaces:
		// With no /tmp of its own, a process needs the locks that lie there.
		inTmp := slices.DeleteFunc(slices.Clone(locks), func(lock string) bool { return filepath.Dir(lock) != "/tmp" })
		return sandbox.Needs{Caches: caches, Write: inTmp}
	case c.Standing.Own:
		return sandbox.Needs{Write: slices.Concat(caches, locks, c.Standing.Builds)}
	}
	return sandbox.Needs{Caches: slices.Concat(caches, c.Standing.Builds)}
}

func (c *Checkout) noteTraffic(p *sandbox.Policy) {
	if p != nil {
		c.Standing.Reached = append(c.Standing.Reached, p.Traffic.Reached()...)
		c.Standing.Refused = append(c.Standing.Refused, p.Traffic.Refused()...)
	}
}

// CanWrite reports whether a process here can write to one of some paths, although it is confined.
func (c *Checkout) CanWrite(paths ...string) bool {
	if len(c.recipe.Writable) == 0 {
		return false
	}
	p := c.Policy()
	return p != nil && slices.ContainsFunc(paths, p.CanWrite)
}

// Exposes reports whether a confined process here could still write to the user's clone.
func (c *Checkout) Exposes() bool { return c.CanWrite(c.manager.repo.Root, c.manager.repo.Common) }
