package app

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/plan"
	"github.com/dojo/dojo/internal/plan/chat"
	"github.com/dojo/dojo/internal/plan/commission"
	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/plan/workflow"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/llm"
	"github.com/dojo/dojo/internal/think"
	"github.com/dojo/dojo/internal/work/task"
)

// Projects returns the store of projects: the repository's if it sets projects_dir, else the user's.
func (a *App) Projects(ctx context.Context) (project.Store, error) {
	dirs, err := a.dirs()
	if err != nil {
		return project.Store{}, err
	}
	store := project.Store{Dir: dirs.Data, Now: a.Now, Warn: a.Warn, Progress: a.progress, Prove: a.prove}
	cfg, err := a.Config(ctx) // this opens the repository, if there is one
	if a.repository != nil {
		store.Here = a.repository.Git
	}
	if err != nil || cfg.ProjectsDir == "" {
		return store, err
	}
	return plan.InRepository(store, a.repository.Git, cfg.ProjectsDir)
}

// Planner returns what starts projects and moves between them.
func (a *App) Planner(ctx context.Context) (*plan.Planner, error) {
	projects, err := a.Projects(ctx)
	if err != nil {
		return nil, err
	}
	sessions, err := a.Sessions()
	if err != nil {
		return nil, err
	}
	var repo *git.Repo
	if a.repository != nil {
		repo = a.repository.Git
	}
	return plan.NewPlanner(projects, sessions, repo), nil
}

// projectApp returns the app in a project's repository. That is a itself if p is nil, has none, or belongs here.
func (a *App) projectApp(ctx context.Context, p *project.Project) (*App, error) {
	if p == nil || p.Home() == nil {
		return a, nil
	}
	if r, err := a.Repository(ctx); err == nil && p.In(r.Git) {
		return a, nil
	}
	root := p.Home().Root
	if a.others[root] == nil {
		other := &App{Dir: root, Env: a.Env, Now: a.Now, Warn: a.Warn}
		if r, err := other.Repository(ctx); err != nil || !p.In(r.Git) {
			return nil, fault.Input("elsewhere",
				"the repository of %[1]s is no longer at %[2]s: go to it and run `dojo switch %[1]s --here`", p.ID, root)
		}
		if a.others == nil {
			a.others = map[string]*App{}
		}
		a.others[root] = other
	}
	return a.others[root], nil
}

// repositoryOf returns a project's repository, or this one if it has none.
func (a *App) repositoryOf(ctx context.Context, p *project.Project) (*Repository, error) {
	home, err := a.projectApp(ctx, p)
	if err != nil {
		return nil, err
	}
	return home.Repository(ctx)
}

// TasksOf returns the task store of a project's repository.
func (a *App) TasksOf(ctx context.Context, p *project.Project) (*task.Store, error) {
	r, err := a.repositoryOf(ctx, p)
	if err != nil {
		return nil, err
	}
	return r.Tasks(ctx)
}

func (a *App) progress(ctx context.Context, p *project.Project) (map[string]project.Work, error) {
	r, err := a.repositoryOf(ctx, p)
	if err != nil {
		return nil, err
	}
	store, err := r.Tasks(ctx)
	if err != nil {
		return nil, err
	}
	cfg, err := r.Config()
	if err != nil {
		return nil, err
	}
	trusted := r.Trust.Trusted(cfg.Commands)
	mayRun := func(t task.Task) bool { return trusted && r.Trust.Trusted(t.Spec.Trust()) }
	return commission.Progress(ctx, store, p, mayRun)
}

func (a *App) prove(ctx context.Context, p *project.Project, track project.Track) error {
	r, err := a.repositoryOf(ctx, p)
	if err != nil {
		return fault.Input("track", "track %s cannot be completed, as its acceptance command has nowhere to run: %w", track.ID, err)
	}
	return r.acceptance().Prove(ctx, track)
}

func (r *Repository) acceptance() commission.Runner {
	return commission.Runner{Repo: r.Git, Trust: r.Trust, OpenLab: func(ctx context.Context) (*lab.Lab, error) {
		parts, err := r.trustedParts(ctx)
		return parts.lab, err
	}}
}

// TrackGrants lists the acceptance commands, not trusted yet, of the tracks that have no task in this repository's projects.
func (r *Repository) TrackGrants(ctx context.Context) (grants [][]string, _ error) {
	store, err := r.app.Projects(ctx)
	if err != nil {
		return nil, err
	}
	projects, err := store.OfHere()
	if err != nil || len(projects) == 0 {
		return nil, err
	}
	tasks, err := r.Tasks(ctx)
	if err != nil {
		return nil, err
	}
	for _, p := range projects {
		ofProject, err := commission.Grants(ctx, tasks, p)
		if err != nil {
			return nil, err
		}
		grants = append(grants, ofProject...)
	}
	return slices.DeleteFunc(grants, r.Trust.Trusted), nil
}

// Skills returns the runner of skills for p, which may be nil. It uses the agent
// that [App.Chooser] picks, in a checkout of p's repository, and failing that a model.
func (a *App) Skills(ctx context.Context, p *project.Project, flag string, ask agent.Asker) (*workflow.Runner, error) {
	projects, err := a.Projects(ctx)
	if err != nil {
		return nil, err
	}
	home, err := a.projectApp(ctx, p)
	if err != nil {
		return nil, err
	}
	cfg, err := home.Config(ctx)
	if err != nil {
		return nil, err
	}
	var repo *git.Repo
	var head string
	if home.repository != nil {
		repo = home.repository.Git
		if head, err = repo.Resolve(ctx, "HEAD"); err != nil {
			return nil, err
		}
	}
	reader, client, err := home.skillAgent(ctx, cfg, head, flag, ask)
	if err != nil {
		return nil, err
	}
	return &workflow.Runner{Projects: projects, Config: cfg, Repo: repo, Agent: reader, Client: client}, nil
}

// skillAgent returns the agent that runs a skill on the commit head, and the models. The agent is nil if there is none, or no commit.
func (a *App) skillAgent(
	ctx context.Context, cfg config.Config, head, flag string, ask agent.Asker,
) (*workflow.Agent, *llm.Client, error) {
	if head == "" {
		// With nothing to read, an agent CLI is only one more model.
		client, err := a.Models(ctx, flag, ask)
		return nil, client, err
	}
	chooser, err := a.Chooser(ctx, AgentFlags{Agent: flag, Examiner: agent.None}, ask)
	if err != nil {
		return nil, nil, err
	}
	choice, err := chooser.Choose(ctx)
	if err != nil {
		return nil, nil, err
	}
	if choice.Adapter == nil {
		client, err := a.Models(ctx, agent.None, nil)
		return nil, client, err
	}
	if err := a.requireAgentTrust(cfg, choice.Adapter.Name()); err != nil {
		return nil, nil, err
	}
	custom := len(cfg.Agents[choice.Adapter.Name()].Command) > 0
	reader := &workflow.Agent{Adapter: choice.Adapter, Custom: custom, Workspaces: a.repository.clone.workspaces, Commit: head}
	return reader, llm.New(cfg, a.Env), nil
}

// Commission returns the service that makes tasks of a project's tracks, provided that the project
// may have tasks here. The agent is chosen as for a skill, and report is told of each step.
func (r *Repository) Commission(ctx context.Context, id, flag string, ask agent.Asker, report func(string)) (*commission.Service, error) {
	projects, err := r.app.Projects(ctx)
	if err != nil {
		return nil, err
	}
	// Nothing is created in a repository that is not the project's.
	p, err := projects.Get(id)
	if err != nil {
		return nil, err
	}
	if err := p.CheckHome(r.Git); err != nil {
		return nil, err
	}
	queue, err := r.Queue(ctx)
	if err != nil {
		return nil, err
	}
	store, err := r.Tasks(ctx)
	if err != nil {
		return nil, err
	}
	return commission.NewService(commission.Deps{
		Repo: r.Git, Projects: projects, Tasks: store, Queue: queue, Runner: r.acceptance(), Report: report, Warn: r.app.Warn,
		OpenSkills: func(ctx context.Context, p *project.Project) (*workflow.Runner, error) {
			return r.app.Skills(ctx, p, flag, ask)
		},
	}), nil
}

// Chat returns the router of the commands that arrive as chat. It thinks with the
// models in the settings and then with host, the chat's own, which may be nil.
func (a *App) Chat(ctx context.Context, host llm.Model) (chat.Router, error) {
	cfg, err := a.Config(ctx)
	if err != nil {
		return chat.Router{}, err
	}
	projects, err := a.Projects(ctx)
	if err != nil {
		return chat.Router{}, err
	}
	planner, err := a.Planner(ctx)
	if err != nil {
		return chat.Router{}, err
	}
	models := llm.New(cfg, a.Env)
	models.Hint = "To connect a model, add `[[models]]` to dojo's config.toml, or set `DEEPSEEK_API_KEY` or `OPENAI_API_KEY`."
	if host != nil {
		// Drop the models that were found by a key in the environment: that key is the host's, and nobody chose it for dojo.
		models.Models = append(models.Models[:len(cfg.Models)], host)
	}
	sessions, err := a.Sessions()
	partner := think.Partner{Models: models, Store: sessions, Now: a.Now}
	return chat.Router{Projects: projects, Init: planner.Init, Partner: partner}, err
}
