package app

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/dojo/dojo/internal/app/status"
	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/plan/workflow"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
)

// Projects returns the store of projects: the repository's if it sets projects_dir, else the user's.
func (a *App) Projects(ctx context.Context) (project.Store, error) {
	dirs, err := a.dirs()
	if err != nil {
		return project.Store{}, err
	}
	store := project.Store{Dir: dirs.Data, Now: a.Now, Warn: a.Warn, Progress: a.progress}
	cfg, err := a.Config(ctx)
	if err != nil || cfg.ProjectsDir == "" {
		return store, err
	}
	store.Within = a.repository.Git
	store.Dir = filepath.Join(store.Within.Root, cfg.ProjectsDir)
	// A repository must not lead dojo's writes elsewhere, by a symbolic link either.
	root, err := os.OpenRoot(store.Within.Root)
	if err != nil {
		return store, err
	}
	defer root.Close()
	first, _, _ := strings.Cut(filepath.ToSlash(filepath.Clean(cfg.ProjectsDir)), "/")
	if _, err := root.Stat(cfg.ProjectsDir); err != nil && !os.IsNotExist(err) || strings.EqualFold(first, ".git") {
		return store, fault.Input("config", "%s: projects_dir must be a folder inside the repository, and %q is not", config.RepoFile, cfg.ProjectsDir)
	}
	return store, nil
}

// InitProject makes a project in the repository here, if there is one, from a thinking session, if one is named.
func (a *App) InitProject(ctx context.Context, name, description, from string) (*project.Project, error) {
	store, err := a.Projects(ctx)
	if err != nil {
		return nil, err
	}
	adopt := func(*project.Project) error { return nil }
	if from != "" {
		sessions, err := a.Sessions()
		if err != nil {
			return nil, err
		}
		session, err := sessions.Get(from)
		if err != nil {
			return nil, err
		}
		description = cmp.Or(description, project.Clip(session.Packet.Session.Title, project.MaxText))
		adopt = func(p *project.Project) error { return workflow.Adopt(p, session.Packet) }
	}
	return store.Create(ctx, name, description, func(p *project.Project) error {
		if a.repository != nil && p.Home() == nil {
			p.Bind(a.repository.Git)
		}
		return adopt(p)
	})
}

// SwitchProject makes a project the active one and, if here is set, gives it to the repository here.
func (a *App) SwitchProject(ctx context.Context, name string, here bool) (*project.Project, error) {
	store, err := a.Projects(ctx)
	if err == nil && here {
		if _, err = a.Repository(ctx); err == nil && name != "" {
			_, err = store.Update(ctx, name, func(p *project.Project) error {
				p.Bind(a.repository.Git)
				p.Log("command:switch", "Moved to the repository "+p.Home().Root)
				return nil
			})
		}
	}
	if err != nil {
		return nil, err
	}
	return store.Switch(ctx, name)
}

// Home returns the app in a project's repository. That is a itself if p is nil, has none, or belongs here.
func (a *App) Home(ctx context.Context, p *project.Project) (*App, error) {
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
			return nil, fault.Input("elsewhere", "the repository of %[1]s is no longer at %[2]s: go to it and run `dojo switch %[1]s --here`", p.ID, root)
		}
		if a.others == nil {
			a.others = map[string]*App{}
		}
		a.others[root] = other
	}
	return a.others[root], nil
}

func (a *App) progress(ctx context.Context, p *project.Project) (map[string]project.Status, error) {
	home, err := a.Home(ctx, p)
	if err != nil {
		return nil, err
	}
	r, err := home.Repository(ctx)
	if err != nil {
		return nil, err
	}
	tasks, err := r.Tasks(ctx)
	if err != nil {
		return nil, err
	}
	statuses, err := status.Progress(ctx, tasks, p.Tracks)
	if err == nil && len(statuses) == 0 {
		err = errors.New("they were commissioned in another clone, or with DOJO_DATABASE_URL set otherwise")
	}
	return statuses, err
}
