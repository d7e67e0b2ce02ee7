package app

import (
	"context"
	"maps"
	"slices"

	"github.com/dojo/dojo/internal/work/task"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/agent/acp"
	"github.com/dojo/dojo/internal/agent/command"
	"github.com/dojo/dojo/internal/sys/config"
)

// An AgentList is the agent CLIs on this machine, and what agents are doing in the repository.
type AgentList struct {
	Providers []agent.Provider `json:"providers"`
	Actors    []task.Actor     `json:"actors"`
	Pauses    []task.Pause     `json:"pauses"`
}

// ListAgents describes every agent as it is installed here. Outside a repository there are no actors and no pauses.
func (a *App) ListAgents(ctx context.Context) (AgentList, error) {
	cfg, err := a.Config(ctx)
	if err != nil {
		return AgentList{}, err
	}
	list := AgentList{Providers: a.roster(cfg).Providers(ctx), Actors: []task.Actor{}, Pauses: []task.Pause{}}
	r, err := a.repositoryIfAny(ctx)
	if r == nil {
		return list, err
	}
	store, err := r.Tasks(ctx)
	if err != nil {
		return list, err
	}
	if list.Actors, err = store.Actors(ctx); err != nil {
		return list, err
	}
	list.Pauses, err = store.Pauses(ctx)
	return list, err
}

// AgentNames lists the agents that can be asked for, installed or not. Unlike [App.ListAgents], it starts none of them.
func (a *App) AgentNames(ctx context.Context) ([]string, error) {
	cfg, err := a.Config(ctx)
	if err != nil {
		return nil, err
	}
	roster := a.roster(cfg)
	var names []string
	for _, adapter := range slices.Concat(roster.Known, roster.Configured) {
		if !slices.Contains(names, adapter.Name()) {
			names = append(names, adapter.Name())
		}
	}
	return names, nil
}

// roster returns the agents that there are under some settings.
func (a *App) roster(cfg config.Config) agent.Roster {
	roster := agent.Roster{Known: adapters(), Env: a.childEnv()}
	for i, known := range roster.Known {
		roster.Known[i] = withSettings(known, cfg.Agents[known.Name()])
	}
	for _, name := range slices.Sorted(maps.Keys(cfg.Agents)) {
		settings := cfg.Agents[name]
		isKnown := slices.ContainsFunc(roster.Known, func(known agent.Adapter) bool { return known.Name() == name })
		switch {
		case len(settings.ACP) > 0:
			roster.Configured = append(roster.Configured, withSettings(acp.New(name, settings.ACP), settings))
		case len(settings.Command) > 0 || !isKnown:
			roster.Configured = append(roster.Configured, withSettings(command.New(name, settings.Command), settings))
		}
	}
	return roster
}

func withSettings(a agent.Adapter, settings config.Agent) agent.Adapter {
	return agent.WithModel(agent.WithAccess(a, settings.Env, settings.Hosts), settings.Model)
}
