package app

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/llm"
	"github.com/dojo/dojo/internal/think/packet"
)

// Sessions returns the store of thinking sessions.
func (a *App) Sessions() (packet.Store, error) {
	dirs, err := a.dirs()
	return packet.Store{Dir: filepath.Join(dirs.Data, "sessions")}, err
}

// Models returns the client of the agent CLI given by flag, else of the user's
// models or keys, else of the CLI that [App.Chooser] picks. It may have no model.
func (a *App) Models(ctx context.Context, flag string, ask func(agent.Provider) (bool, error)) (*llm.Client, error) {
	cfg, err := a.Config(ctx)
	if err != nil {
		return nil, err
	}
	client := llm.New(cfg, a.Env)
	if len(client.Models) > 0 && (flag == "" || flag == NoAgent) {
		return client, nil
	}
	client.Models = nil
	client.Hint = "To connect a model, set DEEPSEEK_API_KEY or OPENAI_API_KEY, add [[models]] to your config.toml, or pass --agent claude, codex or gemini."
	chooser, err := a.Chooser(ctx, flag, ask)
	if err != nil {
		return nil, err
	}
	// A CLI that was named is not probed: if it cannot run, it fails as any model does.
	adapter := chooser.named
	if adapter == nil {
		if adapter, _, err = chooser.Choose(ctx); adapter == nil {
			return client, err
		}
	}
	responder, ok := adapter.(agent.Responder)
	if !ok {
		return nil, fault.Input("agent", "the agent %s cannot stand in for a model", adapter.Name())
	}
	command := cfg.Agents[adapter.Name()].Command
	if own, err := a.load(config.File{}); err != nil {
		return nil, err
	} else if !slices.Equal(command, own.Agents[adapter.Name()].Command) {
		if err := a.repository.Trust.Require(config.RepoFile, cfg.Commands); err != nil {
			return nil, err
		}
	}
	// Only a custom command has tools, and so writes to confine.
	client.Models = []llm.Model{cliModel{responder, agent.Request{Env: a.childEnv(), Confine: command != nil && cfg.Work.Confine, Writable: cfg.Work.Writable}}}
	return client, nil
}

// cliDeadline is longer than a server's, since a CLI can take twenty seconds to start.
const cliDeadline = 2 * time.Minute

// A cliModel is an agent CLI that stands in for a model.
type cliModel struct {
	agent.Responder
	base agent.Request
}

func (m cliModel) Complete(ctx context.Context, req llm.Request) (llm.Completion, error) {
	run := m.base
	run.System, run.Prompt, run.Timeout = req.System, req.Prompt, max(req.Timeout, cliDeadline)
	result, err := agent.Reply(ctx, m.Responder, run)
	return llm.Completion{Text: result.Final, Tokens: result.Tokens, CostUSD: result.CostUSD}, err
}
