// Package plan is the project workflow, from scout to retro: project files, skills, the
// tools and chat commands that change them, and commissioning. It ends where a track
// becomes a task. Doing tasks does not belong here, and nor does the thinking partner.
package plan

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/plan/workflow"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/think/packet"
)

// A Planner starts projects, and moves between them.
type Planner struct {
	projects project.Store
	sessions packet.Store
	// repo is nil outside a repository.
	repo *git.Repo
}

// NewPlanner returns a planner in a repository, which may be nil.
func NewPlanner(projects project.Store, sessions packet.Store, repo *git.Repo) *Planner {
	return &Planner{projects: projects, sessions: sessions, repo: repo}
}

// Init makes a project in the repository, if there is one, from a thinking session, if one is named.
func (pl *Planner) Init(ctx context.Context, name, description, from string) (*project.Project, error) {
	var thinking *packet.Packet
	if from != "" {
		session, err := pl.sessions.Get(from)
		if err != nil {
			return nil, err
		}
		thinking = &session.Packet
		description = cmp.Or(description, project.Clip(thinking.Session.Title, project.MaxText))
	}
	return pl.projects.Create(ctx, name, description, func(p *project.Project) error {
		if pl.repo != nil && p.Home() == nil {
			p.Bind(pl.repo)
		}
		if thinking == nil {
			return nil
		}
		return workflow.Adopt(p, *thinking)
	})
}

// Switch makes a project the active one. If to is not nil, it also gives the project to that repository.
func (pl *Planner) Switch(ctx context.Context, name string, to *git.Repo) (*project.Project, error) {
	if to != nil && name != "" {
		_, err := pl.projects.Update(ctx, name, func(p *project.Project) error {
			p.Bind(to)
			p.Log("command:switch", "Moved to the repository "+p.Home().Root)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	if _, err := pl.projects.Switch(ctx, name); err != nil {
		return nil, err
	}
	return pl.projects.View(ctx, name)
}

// InRepository returns a store like the given one, whose projects are in a folder of a repository.
func InRepository(store project.Store, repo *git.Repo, folder string) (project.Store, error) {
	// A repository must not lead dojo's writes elsewhere, by a symbolic link either.
	root, err := os.OpenRoot(repo.Root)
	if err != nil {
		return project.Store{}, err
	}
	defer root.Close()
	_, err = root.Stat(folder)
	escapes := err != nil && !errors.Is(err, fs.ErrNotExist)
	first, _, _ := strings.Cut(filepath.ToSlash(filepath.Clean(folder)), "/")
	if escapes || strings.EqualFold(first, ".git") {
		return project.Store{}, fault.Input("config",
			"%s: projects_dir must be a folder inside the repository, and %q is not", config.RepoFile, folder)
	}
	store.Within = repo
	store.Dir = filepath.Join(repo.Root, folder)
	return store, nil
}
