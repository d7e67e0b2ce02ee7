package app

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/dojo/dojo/internal/repo/tree"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/capability"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
)

// Config returns the settings in force here, which outside a repository are the user's alone.
func (a *App) Config(ctx context.Context) (config.Config, error) {
	r, err := a.repositoryIfAny(ctx)
	switch {
	case err != nil:
		return config.Config{}, err
	case r == nil:
		return a.load(config.File{})
	}
	return r.Config()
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
	return cfg, errors.Join(
		agent.ValidatePostures(cfg.Types, repoFile, userFile),
		check.ValidateThresholds(cfg.Check, AllRules(), repoFile, userFile),
	)
}

// ConfigFile reads the settings file in the user's working tree, committed or not.
func (r *Repository) ConfigFile() (config.File, error) {
	return config.Read(func(name string) (*os.File, error) { return os.OpenInRoot(r.Git.Root, name) }, config.RepoFile)
}

// Config returns the repository's settings.
func (r *Repository) Config() (config.Config, error) {
	if r.config == nil {
		file, err := r.ConfigFile()
		if err != nil {
			return config.Config{}, err
		}
		cfg, err := r.load(file)
		if err != nil {
			return config.Config{}, err
		}
		r.config = &cfg
	}
	return *r.config, nil
}

// load is like [App.load], and warns of what is amiss in the settings.
func (r *Repository) load(file config.File) (config.Config, error) {
	cfg, err := r.app.load(file)
	if err != nil {
		return config.Config{}, err
	}
	for _, warning := range slices.Concat(cfg.Warnings, r.unknownTypes(cfg)) {
		r.app.Warn(warning)
	}
	return cfg.ExpandPaths(r.app.getenv("HOME"))
}

// unknownTypes warns of settings for a type that nothing reports. Types are open, so that is no error.
// It is silent in a repository with capabilities, since any name may be one of theirs.
func (r *Repository) unknownTypes(cfg config.Config) (warnings []string) {
	for _, dir := range capability.Dirs() {
		if _, err := os.Stat(filepath.Join(r.Git.Root, dir)); err == nil {
			return nil
		}
	}
	for _, name := range slices.Concat(cfg.Check.Disable, slices.Sorted(maps.Keys(cfg.Types))) {
		if _, err := Types([]string{name}, check.TypesOf(r.app.ExtraRules)...); err != nil {
			warnings = append(warnings, "in the settings, "+err.Error())
		}
	}
	return warnings
}

// withConfig returns the same clone under other settings.
func (r *Repository) withConfig(cfg config.Config) *Repository {
	return &Repository{Git: r.Git, Trees: r.Trees, Trust: r.Trust, app: r.app, clone: r.clone, commit: r.commit, config: &cfg}
}

// With returns the same clone under a settings file, in place of the working tree's.
func (r *Repository) With(file config.File) (*Repository, error) {
	cfg, err := r.load(file)
	if err != nil {
		return nil, err
	}
	return r.withConfig(cfg), nil
}

// At returns the same clone under the settings and capabilities of the commit that rev names, and that commit.
func (r *Repository) At(ctx context.Context, rev string) (at *Repository, commit string, err error) {
	if commit, err = r.Git.RequireCommit(ctx, rev); err != nil {
		return nil, "", err
	}
	files, err := r.Trees.Commit(ctx, commit)
	if err != nil {
		return nil, "", err
	}
	file, err := committedConfigFile(ctx, files, rev)
	if err != nil {
		return nil, "", err
	}
	if at, err = r.With(file); err != nil {
		return nil, "", err
	}
	at.commit, at.Trust.Flags = files, "--base "+rev
	return at, commit, nil
}

// committedConfigFile reads the settings file of a commit, which the user calls rev. It is empty if the commit has none.
func committedConfigFile(ctx context.Context, files *tree.Tree, rev string) (config.File, error) {
	content, err := files.Read(ctx, config.RepoFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return config.File{}, fault.Input("config", "%w", err)
	}
	return config.File{Name: config.RepoFile + " at " + rev, Content: content}, nil
}
