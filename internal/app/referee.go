package app

import (
	"context"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/sys/config"
)

func (r *Repository) lab(cfg config.Config) *lab.Lab {
	return lab.New(lab.Deps{Repo: r.Git, Trees: r.Trees, Workspaces: r.clone.workspaces, Toolchains: Toolchains(), Config: cfg})
}

// trustedParts are the parts that run a repository's commands, and the settings that they follow.
type trustedParts struct {
	config config.Config
	checks *check.Set
	lab    *lab.Lab
}

// trustedParts builds those parts, provided that the commands and every capability are trusted.
func (r *Repository) trustedParts(ctx context.Context) (trustedParts, error) {
	cfg, err := r.Config()
	if err != nil {
		return trustedParts{}, err
	}
	if err := r.Trust.Require(config.RepoFile, cfg.Commands); err != nil {
		return trustedParts{}, err
	}
	own, err := r.Capabilities(ctx)
	if err != nil {
		return trustedParts{}, err
	}
	if err := own.RequireTrust(); err != nil {
		return trustedParts{}, err
	}
	checks, err := r.Checks(ctx)
	if err != nil {
		return trustedParts{}, err
	}
	return trustedParts{config: cfg, checks: checks, lab: r.lab(cfg)}, nil
}

func (r *Repository) referee(t trustedParts) *referee.Referee {
	return referee.New(referee.Deps{
		Repo: r.Git, Trees: r.Trees, Workspaces: r.clone.workspaces,
		Checks: t.checks, Lab: t.lab, Toolchains: Toolchains(), Verify: t.config.Verify, Gates: gates(),
	})
}

// Referee returns the referee, provided that the repository's commands are trusted.
func (r *Repository) Referee(ctx context.Context) (*referee.Referee, error) {
	t, err := r.trustedParts(ctx)
	if err != nil {
		return nil, err
	}
	return r.referee(t), nil
}

// RefereeAt returns the referee under the settings of the commit that base names, and that commit.
// A change that it judges from there cannot loosen its own gates.
func (r *Repository) RefereeAt(ctx context.Context, base string) (*referee.Referee, string, error) {
	at, commit, err := r.At(ctx, base)
	if err != nil {
		return nil, "", err
	}
	judge, err := at.Referee(ctx)
	return judge, commit, err
}

// Grants lists what needs the user's trust here, each to be granted as a whole: the commands
// in the settings, each capability, and the tasks' acceptance commands that are not yet trusted.
func (r *Repository) Grants(ctx context.Context) (grants [][]string, err error) {
	cfg, err := r.Config()
	if err != nil {
		return nil, err
	}
	if len(cfg.Commands) > 0 {
		grants = append(grants, cfg.Commands)
	}
	declared, err := r.Declared(ctx)
	if err != nil {
		return nil, err
	}
	for _, c := range declared {
		grants = append(grants, c.Grant())
	}
	tasks, err := r.openTasks(ctx, toRead)
	if err != nil {
		return nil, err
	}
	ofTasks, err := r.queue(cfg, tasks).Untrusted(ctx, r.Trust)
	return append(grants, ofTasks...), err
}
