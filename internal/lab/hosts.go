package lab

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

// standing returns how far code of some origin is trusted.
func (l *Lab) standing(ctx context.Context, o origin) (s workspace.Standing, err error) {
	s = workspace.Standing{Own: o.change == "", Hosts: readHosts(l.usedHostsFile())}
	if o.own == "" || l.recipe.Support().Mechanism == sandbox.None {
		return s, nil
	}
	own, err := l.trees.Commit(ctx, o.own)
	if err != nil {
		return s, err
	}
	// The tools are left to finish even if the command ends first, or one with little patience would never get an answer.
	registries := sync.OnceValue(func() []string { return l.askRegistries(ctx, o.own, l.toolchains.AskRegistries(own)) })
	s.MoreHosts = func(context.Context) []string { return registries() }
	if !l.mayNameThisMachine() {
		return s, nil
	}
	configured, err := l.toolchains.Registries(ctx, own)
	s.Hosts = append(s.Hosts, configured...)
	return s, err
}

// mayNameThisMachine reports whether a repository's settings may put a registry on this machine.
// They may if the user has trusted its commands.
func (l *Lab) mayNameThisMachine() bool { return len(l.recipe.Setup)+len(l.commands) > 0 }

// usedHostsFile lists the hosts that the trusted commands were seen to use on the user's own commits.
// Each set of commands has its own.
func (l *Lab) usedHostsFile() string {
	return l.hostsFile(fmt.Sprintf("%q %q", l.recipe.Setup, l.commands))
}

func (l *Lab) hostsFile(key string) string {
	sum := sha256.Sum256([]byte(key))
	return l.workspaces.Path("hosts", fmt.Sprintf("%x", sum[:8]))
}

func readHosts(file string) []string {
	list, _ := os.ReadFile(file) // none may be known
	return strings.Fields(string(list))
}

// addHosts appends to a list, which other processes may be doing too.
func addHosts(file string, hosts []string) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	list, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = list.WriteString(strings.Join(slices.Compact(slices.Sorted(slices.Values(hosts))), "\n") + "\n")
	return errors.Join(err, list.Close())
}

// learn remembers the hosts that a checkout of the user's own commit has used.
func (l *Lab) learn(c *workspace.Checkout) error {
	if !c.Standing.Own || len(c.Standing.Reached) == 0 {
		return nil
	}
	// A host that the settings allow is not remembered, so that it closes when they no longer name it.
	known := c.Policy().Hosts
	fresh := slices.DeleteFunc(slices.Clone(c.Standing.Reached), func(host string) bool { return sandbox.Covers(known, host) })
	if len(fresh) == 0 {
		return nil
	}
	return addHosts(l.usedHostsFile(), fresh)
}

// askRegistries has the tools show their registries on the user's own commit, once a week for this machine's settings.
// It is only asked when a host is about to be refused, so a failure leaves things as they would have been.
func (l *Lab) askRegistries(ctx context.Context, own string, scripts []string) (hosts []string) {
	const timeout, lifetime = time.Minute, 7 * 24 * time.Hour
	file := l.hostsFile(fmt.Sprintf("%q %s %t", scripts, l.fingerprint(), l.mayNameThisMachine()))
	info, err := os.Stat(file)
	isRecent := err == nil && time.Since(info.ModTime()) < lifetime
	if isRecent || len(scripts) == 0 {
		return readHosts(file)
	}
	recipe := l.recipe
	recipe.Copy, recipe.Env = nil, nil
	c, err := l.workspaces.Open(ctx, "registries-"+strings.ToLower(rand.Text()[:8]), own, recipe)
	if err != nil {
		return nil
	}
	defer func() { _ = c.Remove(ctx) }() // a sweep removes what is left
	// The tools show their registries by going to them. The checkout is not marked as the user's own,
	// since a build script may run that nobody has trusted with the user's caches.
	c.Standing.AnyHost = true
	for _, script := range scripts {
		// Errors may point to a tool's documentation.
		outcome, err := c.Shell(ctx, timeout, "exec 2>/dev/null\n"+script, c.CommandEnv())
		if err != nil {
			return nil
		}
		hosts = append(hosts, toolchain.HostsIn(outcome.Output)...)
	}
	hosts = append(hosts, c.Standing.Reached...)
	if l.mayNameThisMachine() {
		hosts = append(hosts, c.Standing.Refused...) // nothing else was refused
	}
	_ = addHosts(file, hosts) // they will be asked again
	return hosts
}

// hostsForAgent returns a [workspace.Standing.MoreHosts] that gives the registries, and the hosts that the verify commands use.
// If those have never run on the user's own commit, it runs them there to find out, for as long as the agent runs.
func (l *Lab) hostsForAgent(ctx context.Context, o origin, registries func(context.Context) []string) func(context.Context) []string {
	var mu sync.Mutex
	tried := false
	return func(agent context.Context) []string {
		mu.Lock()
		defer mu.Unlock()
		if !tried {
			limited, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(agent, cancel)()
			l.runOnceOnOwn(limited, o)
		}
		if agent.Err() != nil {
			return nil
		}
		tried = true
		return append(readHosts(l.usedHostsFile()), registries(agent)...)
	}
}

// runOnceOnOwn runs the verify commands on the user's own commit, unless they have already run there to their end.
func (l *Lab) runOnceOnOwn(ctx context.Context, o origin) {
	mark := l.usedHostsFile() + ".whole"
	if _, err := os.Stat(mark); err == nil || len(l.commands) == 0 {
		return
	}
	if _, err := l.Run(ctx, o.own, l.commands...); err == nil {
		_ = addHosts(mark, nil) // they will run again
	}
}

// usedOnOwn runs an order's commands on the user's own commit, and reports whether they have used one of some hosts there.
func (l *Lab) usedOnOwn(ctx context.Context, o origin, order Order, hosts []string) (bool, error) {
	if len(hosts) == 0 || o.change == "" || o.own == "" {
		return false, nil
	}
	if _, err := l.Run(ctx, o.own, order.Commands...); err != nil {
		return false, err
	}
	used := readHosts(l.usedHostsFile())
	return slices.ContainsFunc(hosts, func(host string) bool { return sandbox.Covers(used, host) }), nil
}
