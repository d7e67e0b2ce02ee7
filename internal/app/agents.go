package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/google/renameio/v2"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/agent/command"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/fleet"
)

// NoAgent is the name that asks for no agent at all.
const NoAgent = fleet.NoAgent

// allAdapters lists the CLIs that dojo knows, then the configured commands. One of those replaces a CLI of its name.
func allAdapters(cfg config.Config) []agent.Adapter {
	all := slices.DeleteFunc(adapters(), func(a agent.Adapter) bool { return len(cfg.Agents[a.Name()].Command) > 0 })
	for _, name := range slices.Sorted(maps.Keys(cfg.Agents)) {
		all = append(all, command.New(name, cfg.Agents[name].Command))
	}
	return all
}

// Providers describes every agent as it is installed here.
func (a *App) Providers(ctx context.Context) ([]agent.Provider, error) {
	cfg, err := a.Config(ctx)
	if err != nil {
		return nil, err
	}
	all := allAdapters(cfg)
	providers := make([]agent.Provider, len(all))
	var probes sync.WaitGroup
	for i, adapter := range all {
		probes.Go(func() { providers[i] = adapter.Probe(ctx, a.childEnv()) })
	}
	probes.Wait()
	return providers, nil
}

// A Chooser picks the agent for a command. It looks for none until it is asked to choose.
type Chooser struct {
	app *App
	// name is the agent that the user named, if they did, and named its adapter.
	name  string
	named agent.Adapter
	ask   func(agent.Provider) (bool, error)
}

// Chooser returns the chooser of the agent given by flag, else by DOJO_AGENT,
// else by the settings, else of the first CLI that is logged in. ask gets the
// user's consent to one that was merely found, and is nil if they cannot be asked.
func (a *App) Chooser(ctx context.Context, flag string, ask func(agent.Provider) (bool, error)) (*Chooser, error) {
	cfg, err := a.Config(ctx)
	if err != nil {
		return nil, err
	}
	c := &Chooser{app: a, name: cmp.Or(flag, a.getenv("DOJO_AGENT"), cfg.Work.Agent), ask: ask}
	var names []string
	for _, adapter := range allAdapters(cfg) {
		if names = append(names, adapter.Name()); adapter.Name() == c.name {
			c.named = adapter
		}
	}
	if c.named == nil && c.name != "" && c.name != NoAgent {
		return nil, fault.Input("agent", "there is no agent %q: choose from %s or none, or define it under [agents.NAME] in the settings", c.name, strings.Join(names, ", "))
	}
	return c, nil
}

// Choose returns the agent or, if there is none to use, a sentence on how to get one.
func (c *Chooser) Choose(ctx context.Context) (adapter agent.Adapter, whyNone string, err error) {
	if c.name == NoAgent {
		return nil, "it needs an agent: run `dojo work --agent NAME` (`dojo agents` lists them)", nil
	}
	if c.named != nil {
		if p := c.named.Probe(ctx, c.app.childEnv()); !p.Found || !p.LoggedIn {
			return nil, "", fault.Outside("agent", "the agent %s cannot run: %s", p.Name, p.Fix)
		}
		return c.named, "", nil
	}
	for _, adapter := range adapters() {
		p := adapter.Probe(ctx, c.app.childEnv())
		if !p.Found || !p.LoggedIn {
			continue
		}
		if agreed, err := c.consent(p); err != nil || !agreed {
			return nil, fmt.Sprintf("it needs an agent, and dojo spends on none without your word: run `dojo work --agent %s`, which bills to %s", p.Name, p.Billing), err
		}
		return adapter, "", nil
	}
	return nil, "it needs an agent, and none is logged in: `dojo agents` says how to get one", nil
}

// consent asks once about each CLI, and remembers the answer either way.
func (c *Chooser) consent(p agent.Provider) (bool, error) {
	const yes, no = "yes\n", "no\n"
	dirs, err := c.app.dirs()
	if err != nil {
		return false, err
	}
	file := filepath.Join(dirs.State, "consent", p.Name)
	if answer, err := os.ReadFile(file); err == nil || c.ask == nil {
		return string(answer) == yes, nil
	}
	agreed, err := c.ask(p)
	if err != nil {
		return false, err
	}
	answer := no
	if agreed {
		answer = yes
	}
	return agreed, errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), renameio.WriteFile(file, []byte(answer), 0o600))
}
