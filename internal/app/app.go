// Package app builds dojo's services from its settings, each only when it is
// asked for, and holds the lists of rules, gates and agent adapters.
package app

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/dojo/dojo/internal/config"
	"github.com/dojo/dojo/internal/fault"
	"github.com/dojo/dojo/internal/proc"
	"github.com/dojo/dojo/internal/status"
)

// An App is dojo as seen from one directory. It is for one goroutine; the services it builds are for many.
type App struct {
	// Dir is the directory to act in, and Env the whole environment.
	Dir string
	Env []string
	Now func() time.Time
	// Warn is told what the user should know that is no reason to stop.
	Warn func(string)

	repository *Repository
}

// Close releases whatever the services hold, and removes the checkouts that they kept for reuse.
func (a *App) Close(ctx context.Context) error {
	if a.repository == nil {
		return nil
	}
	return a.repository.close(context.WithoutCancel(ctx))
}

func (a *App) getenv(name string) string { return proc.Getenv(a.Env, name) }

func (a *App) dirs() (config.Dirs, error) { return config.FindDirs(a.getenv("DOJO_HOME")) }

// load lays a repository's settings file over the user's.
func (a *App) load(repoFile config.File) (config.Config, error) {
	dirs, err := a.dirs()
	if err != nil {
		return config.Config{}, err
	}
	userFile, err := config.Read(os.Open, dirs.UserFile())
	if err != nil {
		return config.Config{}, err
	}
	cfg, err := config.Load(userFile, repoFile)
	if err != nil {
		return config.Config{}, err
	}
	return cfg, checkPostures(cfg)
}

// Config returns the settings in force here, which outside a repository are the user's alone.
func (a *App) Config(ctx context.Context) (config.Config, error) {
	r, err := a.Repository(ctx)
	if NotARepository(err) {
		return a.load(config.File{})
	} else if err != nil {
		return config.Config{}, err
	}
	return r.Config()
}

// NotARepository reports whether err says that the directory is in no repository.
func NotARepository(err error) bool {
	e, ok := errors.AsType[*fault.Error](err)
	return ok && e.Code == "repository"
}

// Status returns the overview, with whichever parts exist here.
func (a *App) Status(ctx context.Context) (status.Overview, error) {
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
