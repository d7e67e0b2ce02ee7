package app

import (
	"context"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/llm"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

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

	consent, err := a.consent(cfg, ask)
	if err != nil {
		return nil, err
	}
	adapter, err := a.modelAdapter(ctx, cfg, flag, consent)
	if adapter == nil {
		return client, err
	}
	model, err := a.asModel(cfg, adapter, consent)
	if err != nil {
		return nil, err
	}
	client.Models = []llm.Model{model}
	return client, nil
}

// modelAdapter returns the agent CLI that stands in for a model, or nil if there is none.
func (a *App) modelAdapter(ctx context.Context, cfg config.Config, flag string, consent agent.Consent) (agent.Adapter, error) {
	preferences := a.preferences(cfg, AgentFlags{Agent: flag, Examiner: agent.None})
	preferences.Named.Fallback, preferences.Suggested.Fallback = nil, nil
	// A known CLI answers with no tools, so the user is not asked about confinement.
	consent.Unconfined = nil
	chooser, err := agent.NewChooser(a.roster(cfg), preferences, consent)
	if err != nil {
		return nil, err
	}
	// A CLI that was named is not probed: if it cannot run, it fails as any model does.
	if adapter := chooser.Named(); adapter != nil {
		return adapter, nil
	}
	choice, err := chooser.Choose(ctx)
	return choice.Adapter, err
}

// asModel makes a model of an agent. A command from the settings has to be trusted, and runs confined.
func (a *App) asModel(cfg config.Config, adapter agent.Adapter, consent agent.Consent) (llm.Model, error) {
	req := agent.Request{Env: a.childEnv()}
	if cfg.Agents[adapter.Name()].HasProgram() && cfg.Work.Confine {
		var err error
		if req, err = a.confinedRequest(cfg, consent); err != nil {
			return nil, err
		}
	}
	model, err := agent.AsModel(adapter, req)
	if err != nil {
		return nil, err
	}
	return model, a.requireAgentTrust(cfg, adapter.Name())
}

// confinedRequest returns what a command that stands in for a model runs under. It has no checkout.
func (a *App) confinedRequest(cfg config.Config, consent agent.Consent) (agent.Request, error) {
	env := a.childEnv()
	req := agent.Request{Env: Toolchains().Needed(env, false), UserEnv: env}
	dirs, err := a.dirs()
	if err != nil {
		return req, err
	}
	mechanism := proc.Confinement().Mechanism
	if mechanism == sandbox.None {
		return req, consent.RequireConfinement()
	}
	if cfg, err = cfg.ExpandPaths(a.getenv("HOME")); err != nil {
		return req, err
	}
	granted := sandbox.Needs{Closed: []string{dirs.Config, dirs.Data, dirs.State}, Read: cfg.Work.Readable, Write: cfg.Work.Writable}
	if a.repository != nil {
		granted.Closed = append(granted.Closed, a.repository.clone.workspaces.Closed()...)
	}
	tools := Toolchains().Access(env, false)
	tools.Read = workspace.WithoutWhole(tools.Read, append(sandbox.Homes(env), granted.Closed...))
	tools.Hosts = nil
	needs := sandbox.Personal(env).With(tools).With(granted)
	req.Policy = &sandbox.Policy{Mechanism: mechanism, Needs: needs, UserEnv: env}
	return req, nil
}
