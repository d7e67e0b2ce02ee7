package app

import (
	"context"
	"errors"

	"github.com/dojo/dojo/internal/app/status"
	"github.com/dojo/dojo/internal/plan/project"
)

// Status returns the overview of the repository here and of a project, the active one if id is "". Either may be missing.
func (a *App) Status(ctx context.Context, id string) (status.Overview, error) {
	overview, err := a.repositoryStatus(ctx)
	if err != nil {
		return overview, err
	}
	store, err := a.Projects(ctx)
	if err != nil {
		return overview, err
	}
	switch p, err := store.View(ctx, id); {
	case err == nil:
		overview.Add(p, id != "", p.Home() != nil && (a.repository == nil || !p.In(a.repository.Git)))
	case !errors.Is(err, project.ErrNoActive):
		return overview, err
	}
	return overview, nil
}

func (a *App) repositoryStatus(ctx context.Context) (status.Overview, error) {
	r, err := a.Repository(ctx)
	if NotARepository(err) {
		return status.Overview{Next: "dojo demo"}, nil
	} else if err != nil {
		return status.Overview{}, err
	}
	cfg, err := r.Config()
	if err != nil {
		return status.Overview{}, err
	}
	store, err := r.Tasks(ctx)
	if err != nil {
		return status.Overview{}, err
	}
	return status.Of(ctx, r.Git, store, r.Trust.Trusted(cfg.Commands))
}
