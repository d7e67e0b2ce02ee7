package app

import (
	"context"

	"github.com/dojo/dojo/internal/repo/forge"
	"github.com/dojo/dojo/internal/source/issues"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/work/pull"
)

func (r *Repository) forgeFinder(cfg config.Config) *forge.Finder {
	return forge.NewFinder(r.Git, cfg.Forges, r.clone.workspaces.Path("forge"), r.app.Now)
}

func (r *Repository) pulls(cfg config.Config, opened *openStore) *pull.Service {
	return pull.NewService(pull.Deps{
		Repo: r.Git, Store: opened.store, Finder: r.forgeFinder(cfg), Masker: r.lab(cfg).Masker, Warn: r.app.Warn,
	})
}

// Pulls returns the service that follows pull requests. It runs none of the repository's commands, and so needs no trust.
func (r *Repository) Pulls(ctx context.Context) (*pull.Service, error) {
	cfg, err := r.Config()
	if err != nil {
		return nil, err
	}
	opened, err := r.openTasks(ctx, toRead)
	if err != nil {
		return nil, err
	}
	return r.pulls(cfg, opened), nil
}

// Issues returns the service that makes tasks of issues.
func (r *Repository) Issues(ctx context.Context) (*issues.Service, error) {
	cfg, err := r.Config()
	if err != nil {
		return nil, err
	}
	queue, err := r.Queue(ctx)
	if err != nil {
		return nil, err
	}
	return issues.NewService(issues.Deps{
		Repo: r.Git, Finder: r.forgeFinder(cfg), Queue: queue, Masker: r.lab(cfg).Masker(), Warn: r.app.Warn,
	}), nil
}

// Labels returns the list of the labels whose issues a watcher takes.
func (r *Repository) Labels() issues.Labels { return issues.Labels(r.clone.workspaces.Path("labels")) }
