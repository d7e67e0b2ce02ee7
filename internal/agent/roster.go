package agent

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/dojo/dojo/internal/sys/fault"
)

// CodeUnusable is the code of the error for an agent that does not exist or cannot run.
const CodeUnusable = "agent"

// A Roster is the agents that there are to choose from.
type Roster struct {
	// Known are the CLIs that dojo has an adapter for, in the order that they are looked for.
	Known []Adapter
	// Configured are the commands in the settings. One with the name of a known CLI replaces it.
	Configured []Adapter
	// Env is the environment in which they are looked for.
	Env []string
}

func (r Roster) all() []Adapter { return append(r.known(), r.Configured...) }

// Providers describes every agent as it is installed here.
func (r Roster) Providers(ctx context.Context) []Provider {
	all := r.all()
	providers := make([]Provider, len(all))
	var probes sync.WaitGroup
	for i, adapter := range all {
		probes.Go(func() { providers[i] = adapter.Probe(ctx, r.Env) })
	}
	probes.Wait()
	return providers
}

// find returns nil for the empty name, and for [None].
func (r Roster) find(name string) (Adapter, error) {
	var names []string
	for _, adapter := range r.all() {
		if adapter.Name() == name {
			return adapter, nil
		}
		names = append(names, adapter.Name())
	}
	if name == "" || name == None {
		return nil, nil
	}
	return nil, fault.Input(CodeUnusable,
		"there is no agent %q: choose from %s or none, or define it under [agents.NAME] in the settings",
		name, strings.Join(names, ", "))
}

// known returns the CLIs that dojo has an adapter for, less those that the settings replace.
func (r Roster) known() []Adapter {
	return slices.DeleteFunc(slices.Clone(r.Known), func(known Adapter) bool { return among(r.Configured, known) })
}

func among(adapters []Adapter, one Adapter) bool {
	return slices.ContainsFunc(adapters, func(a Adapter) bool { return a.Name() == one.Name() })
}
