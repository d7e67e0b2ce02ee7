package app

import (
	"context"
	"path/filepath"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/think"
	"github.com/dojo/dojo/internal/think/packet"
	"github.com/dojo/dojo/internal/think/supervisor"
)

// Sessions returns the store of thinking sessions.
func (a *App) Sessions() (packet.Store, error) {
	dirs, err := a.dirs()
	return packet.Store{Dir: filepath.Join(dirs.Data, "sessions")}, err
}

// Partner returns the thinking partner, on the models of [App.Models].
func (a *App) Partner(ctx context.Context, agentFlag string, ask agent.Asker) (think.Partner, error) {
	store, err := a.Sessions()
	if err != nil {
		return think.Partner{}, err
	}
	models, err := a.Models(ctx, agentFlag, ask)
	return think.Partner{Models: models, Store: store, Now: a.Now}, err
}

// Supervisor returns the router, whose librarian reads the user's projects and this repository's.
func (a *App) Supervisor(ctx context.Context) (supervisor.Supervisor, error) {
	store, err := a.Sessions()
	if err != nil {
		return supervisor.Supervisor{}, err
	}
	librarian := supervisor.Librarian{Sessions: store, Folders: []string{filepath.Join(filepath.Dir(store.Dir), "projects")}}
	cfg, err := a.Config(ctx)
	if err != nil {
		return supervisor.Supervisor{}, err
	}
	if cfg.ProjectsDir != "" { // only a repository's settings can have one
		librarian.Folders = append(librarian.Folders, filepath.Join(a.repository.Git.Root, cfg.ProjectsDir))
	}
	return supervisor.Supervisor{Librarian: librarian, Warn: a.Warn}, nil
}
