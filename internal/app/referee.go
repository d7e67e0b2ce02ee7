package app

import (
	"context"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/config"
)

// Referee returns the referee, provided that the repository's commands are trusted.
func (r *Repository) Referee(ctx context.Context) (*referee.Referee, error) {
	cfg, err := r.Config()
	if err != nil {
		return nil, err
	}
	if err := r.Trust.Require(config.RepoFile, cfg.Commands); err != nil {
		return nil, err
	}
	_, untrusted, err := r.Capabilities(ctx)
	if err != nil {
		return nil, err
	}
	if len(untrusted) > 0 {
		return nil, r.Trust.Require(untrusted[0].Dir, untrusted[0].Grant())
	}
	r.judged = true
	return r.referee(cfg), nil
}

// referee has the capabilities if they have been loaded.
func (r *Repository) referee(cfg config.Config) *referee.Referee {
	return &referee.Referee{
		Repo: r.Git, Trees: r.Trees, Rules: enabledRules(cfg, r.extra...), Capabilities: r.checks, Config: cfg, Gates: gates(),
		Bench: &referee.Bench{Repo: r.Git, Workspaces: r.workspaces, Recipe: recipe(cfg)},
	}
}

// Verify judges what the revision head adds to base, under the settings of base. An empty head is the working tree.
func (r *Repository) Verify(ctx context.Context, base, head string, terms referee.Options) (receipt referee.Receipt, changed bool, err error) {
	if base, err = r.UseCommit(ctx, base); err != nil {
		return receipt, false, err
	}
	if head != "" {
		if head, err = r.Resolve(ctx, head); err != nil {
			return receipt, false, err
		}
	}
	judge, err := r.Referee(ctx)
	if err != nil {
		return receipt, false, err
	}
	return judge.Verify(ctx, base, head, terms)
}

func recipe(cfg config.Config) workspace.Recipe {
	return workspace.Recipe{
		Copy: cfg.Verify.Copy, Setup: cfg.Verify.Setup, Timeout: cfg.Verify.Timeout.Duration,
		Confine: cfg.Work.Confine, Writable: cfg.Work.Writable,
	}
}
