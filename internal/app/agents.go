package app

import (
	"cmp"
	"context"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

// AgentFlags are what a command was told about its agents. Whatever is empty is left to the settings.
type AgentFlags struct{ Agent, Examiner, Model string }

// preferences returns what the user has asked for: by a flag, else in DOJO_AGENT, else in the settings.
func (a *App) preferences(cfg config.Config, flags AgentFlags) agent.Preferences {
	w := agent.Preferences{Named: cfg.Work.Cast, Suggested: cfg.Suggested, Model: flags.Model}
	if name := cmp.Or(flags.Agent, a.getenv("DOJO_AGENT")); name != "" {
		w.Named.Agent, w.Suggested.Agent = name, ""
		w.Agreed = []string{cfg.Work.Agent}
	}
	if flags.Examiner != "" {
		w.Named.Examiner, w.Suggested.Examiner = flags.Examiner, ""
	}
	return w
}

// Chooser returns the chooser of the agents that the user has named, else of the first CLI that is
// logged in. ask gets their consent to one that was merely found, and is nil if they cannot be asked.
func (a *App) Chooser(ctx context.Context, flags AgentFlags, ask agent.Asker) (*agent.Chooser, error) {
	cfg, err := a.Config(ctx)
	if err != nil {
		return nil, err
	}
	return a.chooser(cfg, a.preferences(cfg, flags), ask)
}

func (a *App) chooser(cfg config.Config, preferences agent.Preferences, ask agent.Asker) (*agent.Chooser, error) {
	consent, err := a.consent(cfg, ask)
	if err != nil {
		return nil, err
	}
	return agent.NewChooser(a.roster(cfg), preferences, consent)
}

func (a *App) consent(cfg config.Config, ask agent.Asker) (agent.Consent, error) {
	dirs, err := a.dirs()
	unconfined := func() string {
		if !cfg.Work.Confine || proc.Confinement().Mechanism != sandbox.None {
			return ""
		}
		return proc.Confinement().Shortfall
	}
	return agent.Consent{Dir: filepath.Join(dirs.State, "consent"), Ask: ask, Unconfined: unconfined}, err
}

// allVariables returns the user's variables, with those that they keep in the files of agent CLIs.
func (a *App) allVariables() []string {
	env := slices.Clone(a.Env)
	for _, adapter := range adapters() {
		env = append(env, adapter.Needs(a.Env).Saved...)
	}
	return env
}

// Chooser is [App.Chooser] for when nobody is there to ask.
func (r *Repository) Chooser(ctx context.Context, flags AgentFlags) (*agent.Chooser, error) {
	return r.app.Chooser(ctx, flags, nil)
}

// requireAgentTrust refuses an agent whose command, variables or hosts come from the repository's settings, unless those are trusted.
func (a *App) requireAgentTrust(cfg config.Config, name string) error {
	own, err := a.load(config.File{})
	if err != nil || reflect.DeepEqual(cfg.Agents[name], own.Agents[name]) {
		return err
	}
	return a.repository.Trust.Require(config.RepoFile, cfg.Commands)
}
