package app

import (
	"context"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/plan/commission"
	"github.com/dojo/dojo/internal/plan/skill"
	"github.com/dojo/dojo/internal/plan/workflow"
	"github.com/dojo/dojo/internal/work/task"
)

// Commission makes tasks of a project's tracks in the repository here. The
// agent is chosen as for a skill, and report is told of each prompt that it writes.
func (a *App) Commission(ctx context.Context, opts commission.Options, flag string, ask func(agent.Provider) (bool, error), report func(string)) (commission.Result, error) {
	r, err := a.Repository(ctx)
	if err != nil {
		return commission.Result{}, err
	}
	projects, err := a.Projects(ctx)
	if err != nil {
		return commission.Result{}, err
	}
	// Nothing is created in a repository that is not the project's.
	p, err := projects.Get(opts.Project)
	if err == nil {
		err = p.CheckHome(r.Git)
	}
	if err != nil {
		return commission.Result{}, err
	}
	worker, err := r.worker(ctx, true, nil)
	if err != nil {
		return commission.Result{}, err
	}
	writer, err := skill.Find(skill.Prompt)
	if err != nil {
		return commission.Result{}, err
	}
	var runner *workflow.Runner
	service := commission.Service{Projects: projects, Work: worker, Warn: a.Warn}
	service.Write = func(ctx context.Context, order commission.Order) (string, error) {
		if runner == nil {
			if runner, err = a.Skills(ctx, order.Project, flag, ask); err != nil {
				return "", err
			}
		}
		if !runner.Available() {
			return "", nil
		}
		report("Writing the prompt for " + order.Track.Name)
		result, err := runner.Draft(ctx, workflow.Request{Skill: writer, Project: order.Project, Text: order.Request, Context: order.Context()})
		return result.Text, err
	}
	return service.Run(ctx, opts)
}

// RetroRecord returns what the tasks of a project show, for its retrospective.
func (a *App) RetroRecord(ctx context.Context, id string) (string, error) {
	projects, err := a.Projects(ctx)
	if err != nil {
		return "", err
	}
	p, err := projects.Get(id)
	if err != nil {
		return "", err
	}
	var store *task.Store
	if p.Commissioned() {
		home, err := a.Home(ctx, p)
		if err != nil {
			return "", err
		}
		r, err := home.Repository(ctx)
		if err != nil {
			return "", err
		}
		if store, err = r.Tasks(ctx); err != nil {
			return "", err
		}
	}
	return commission.Record(ctx, store, p)
}
