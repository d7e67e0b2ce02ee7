package app

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/plan/workflow"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/llm"
)

// Skills returns the runner of skills for p, which may be nil. It uses the agent
// that [App.Chooser] picks, in a checkout of p's repository, and failing that a model.
func (a *App) Skills(ctx context.Context, p *project.Project, flag string, ask func(agent.Provider) (bool, error)) (*workflow.Runner, error) {
	store, err := a.Projects(ctx)
	if err != nil {
		return nil, err
	}
	home, err := a.Home(ctx, p)
	if err != nil {
		return nil, err
	}
	runner := &workflow.Runner{Projects: store}
	if runner.Config, err = home.Config(ctx); err != nil {
		return nil, err
	}
	var head string
	r := home.repository
	if r != nil {
		runner.Repo = r.Git
		if head, err = r.Git.Resolve(ctx, "HEAD"); err != nil {
			return nil, err
		}
	}
	if head == "" {
		// With nothing to read, an agent CLI is only one more model.
		runner.Client, err = home.Models(ctx, flag, ask)
		return runner, err
	}

	chooser, err := home.Chooser(ctx, flag, ask)
	if err != nil {
		return nil, err
	}
	adapter, _, err := chooser.Choose(ctx)
	if err != nil {
		return nil, err
	} else if adapter == nil {
		runner.Client, err = home.Models(ctx, NoAgent, nil)
		return runner, err
	}
	command := runner.Config.Agents[adapter.Name()].Command
	own, err := a.load(config.File{})
	if err == nil && !slices.Equal(command, own.Agents[adapter.Name()].Command) {
		err = r.Trust.Require(config.RepoFile, runner.Config.Commands)
	}
	runner.Client = llm.New(runner.Config, a.Env)
	runner.Agent = &workflow.Agent{Adapter: adapter, Custom: command != nil, Workspaces: r.workspaces, Commit: head}
	return runner, err
}
