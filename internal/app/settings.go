package app

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
)

// ConfigFile reads the settings file in the user's working tree, committed or not.
func (r *Repository) ConfigFile() (config.File, error) {
	return config.Read(func(name string) (*os.File, error) { return os.OpenInRoot(r.Git.Root, name) }, config.RepoFile)
}

// Config returns the settings in force in the user's working tree.
func (r *Repository) Config() (config.Config, error) {
	if r.config == nil {
		file, err := r.ConfigFile()
		if err != nil {
			return config.Config{}, err
		}
		if err := r.Use(file); err != nil {
			return config.Config{}, err
		}
	}
	return *r.config, nil
}

// Use puts a settings file in force, in place of the working tree's.
func (r *Repository) Use(file config.File) error {
	cfg, err := r.app.load(file)
	if err != nil {
		return err
	}
	for _, warning := range slices.Concat(cfg.Warnings, r.misspelt(cfg)) {
		r.app.Warn(warning)
	}
	for i, path := range cfg.Work.Writable {
		if rest, ok := strings.CutPrefix(path, "~/"); ok {
			cfg.Work.Writable[i] = filepath.Join(r.app.getenv("HOME"), rest)
		} else if !filepath.IsAbs(path) {
			return fault.Input("config", "in your own config.toml, work.writable: %q must start with / or ~/", path)
		}
	}
	r.config, r.checks = &cfg, nil
	return nil
}

// UseCommit puts in force the settings of the commit that rev names, and returns that commit.
func (r *Repository) UseCommit(ctx context.Context, rev string) (string, error) {
	commit, err := r.Resolve(ctx, rev)
	if err != nil {
		return "", err
	}
	t, err := r.Trees.Commit(ctx, commit)
	if err != nil {
		return "", err
	}
	content, err := t.Read(ctx, config.RepoFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fault.Input("config", "%w", err)
	}
	r.settingsTree, r.Trust.Flags = t, "--base "+rev
	return commit, r.Use(config.File{Name: config.RepoFile + " at " + rev, Content: content})
}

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
	return cfg, errors.Join(checkPostures(cfg, repoFile, userFile), checkThresholds(cfg, repoFile, userFile))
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
