package app

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/agent/command"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/llm"
)

func (a *App) roster(cfg config.Config) agent.Roster {
	roster := agent.Roster{Known: adapters(), Env: a.childEnv()}
	for _, name := range slices.Sorted(maps.Keys(cfg.Agents)) {
		roster.Configured = append(roster.Configured, command.New(name, cfg.Agents[name].Command))
	}
	return roster
}

// Providers describes every agent as it is installed here.
func (a *App) Providers(ctx context.Context) ([]agent.Provider, error) {
	cfg, err := a.Config(ctx)
	if err != nil {
		return nil, err
	}
	return a.roster(cfg).Providers(ctx), nil
}

// agentName returns the agent that the user has named by a flag, else in DOJO_AGENT, else in the settings.
func (a *App) agentName(flag string, cfg config.Config) string {
	return cmp.Or(flag, a.getenv("DOJO_AGENT"), cfg.Work.Agent)
}

// Chooser returns the chooser of the agent that the user has named, else of the first CLI that is
// logged in. ask gets their consent to one that was merely found, and is nil if they cannot be asked.
func (a *App) Chooser(ctx context.Context, flag string, ask agent.Asker) (*agent.Chooser, error) {
	cfg, err := a.Config(ctx)
	if err != nil {
		return nil, err
	}
	dirs, err := a.dirs()
	if err != nil {
		return nil, err
	}
	consent := agent.Consent{Dir: filepath.Join(dirs.State, "consent"), Ask: ask}
	return agent.NewChooser(a.roster(cfg), a.agentName(flag, cfg), consent)
}

// Chooser is [App.Chooser] for when nobody is there to ask.
func (r *Repository) Chooser(ctx context.Context, flag string) (*agent.Chooser, error) {
	return r.app.Chooser(ctx, flag, nil)
}

// requireAgentTrust refuses an agent whose command comes from the repository's settings, unless those are trusted.
func (a *App) requireAgentTrust(cfg config.Config, name string) error {
	own, err := a.load(config.File{})
	if err != nil || slices.Equal(cfg.Agents[name].Command, own.Agents[name].Command) {
		return err
	}
	return a.repository.Trust.Require(config.RepoFile, cfg.Commands)
}

// Models returns the client of the agent CLI given by flag, else of the user's
// models or keys, else of the CLI that [App.Chooser] picks. It may have no model.
func (a *App) Models(ctx context.Context, flag string, ask agent.Asker) (*llm.Client, error) {
	cfg, err := a.Config(ctx)
	if err != nil {
		return nil, err
	}
	client := llm.New(cfg, a.Env)
	if len(client.Models) > 0 && (flag == "" || flag == agent.None) {
		return client, nil
	}
	client.Models = nil
	client.Hint = "To connect a model, set DEEPSEEK_API_KEY or OPENAI_API_KEY, add [[models]] to your config.toml, " +
		"or pass --agent claude, codex or gemini."

	chooser, err := a.Chooser(ctx, flag, ask)
	if err != nil {
		return nil, err
	}
	// A CLI that was named is not probed: if it cannot run, it fails as any model does.
	adapter := chooser.Named()
	if adapter == nil {
		choice, err := chooser.Choose(ctx)
		if choice.Adapter == nil {
			return client, err
		}
		adapter = choice.Adapter
	}
	// Only a custom command has tools, and so writes to confine.
	_, custom := cfg.Agents[adapter.Name()]
	model, err := agent.AsModel(adapter, agent.Request{Env: a.childEnv(), Confine: custom && cfg.Work.Confine, Writable: cfg.Work.Writable})
	if err != nil {
		return nil, err
	}
	if err := a.requireAgentTrust(cfg, adapter.Name()); err != nil {
		return nil, err
	}
	client.Models = []llm.Model{model}
	return client, nil
}
