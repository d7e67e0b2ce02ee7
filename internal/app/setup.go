package app

import (
	"context"
	"errors"

	"github.com/dojo/dojo/internal/sys/config"

	"github.com/dojo/dojo/internal/app/doctor"
	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lab/setup"
	"github.com/dojo/dojo/internal/repo/workspace"
)

// Detect returns the verify commands that suit the working tree.
func (r *Repository) Detect(ctx context.Context) (setup.Plan, error) {
	files, err := r.Trees.Working(ctx)
	if err != nil {
		return setup.Plan{}, err
	}
	return setup.Detect(ctx, files, Toolchains(), r.app.Env)
}

// Prover returns the prover of verify commands, provided that the repository's are trusted.
func (r *Repository) Prover(ctx context.Context, report func(string)) (*setup.Prover, error) {
	t, err := r.trustedParts(ctx)
	if err != nil {
		return nil, err
	}
	newLab := func(commands []string) *lab.Lab {
		cfg := t.config
		cfg.Verify.Setup = commands
		return r.withConfig(cfg).lab(cfg)
	}
	return setup.NewProver(setup.ProverDeps{Trees: r.Trees, Env: r.app.Env, NewLab: newLab, Report: report}), nil
}

// SetupOffer returns the record of whether `dojo work` has offered to set this clone up.
func (r *Repository) SetupOffer() setup.Offer {
	return setup.Offer{File: r.clone.workspaces.Path("setup-offered")}
}

// SetupState says where a repository has verify commands.
type SetupState struct{ InWorkingTree, InCommit bool }

// SetupState looks for verify commands in the working tree and in a commit. It is for hints,
// so it warns of nothing, and settings that cannot be read count as having none.
func (r *Repository) SetupState(ctx context.Context, commit string) SetupState {
	hasCommands := func(file config.File, err error) bool {
		if err != nil {
			return false
		}
		cfg, err := r.app.load(file)
		return err == nil && len(cfg.Verify.Commands) > 0
	}
	state := SetupState{InWorkingTree: hasCommands(r.ConfigFile())}
	if files, err := r.Trees.Commit(ctx, commit); err == nil {
		state.InCommit = hasCommands(committedConfigFile(ctx, files, commit))
	}
	return state
}

// Warm lists the checkouts that are kept between runs, in this repository and in the user's others.
func (r *Repository) Warm() []workspace.Warm { return r.clone.workspaces.Warm() }

// Clean removes this repository's warm checkouts, or those of all, and returns the ones that it removed.
func (r *Repository) Clean(all bool) (removed []workspace.Warm, err error) {
	removed = []workspace.Warm{}
	for _, w := range r.Warm() {
		if all || w.Here {
			err = errors.Join(err, r.clone.workspaces.Evict(w))
			removed = append(removed, w)
		}
	}
	return removed, err
}

// Doctor looks at what dojo needs on this machine and, if there is one here, in the repository.
func (a *App) Doctor(ctx context.Context) doctor.Report {
	subject := doctor.Subject{Env: a.childEnv(), Toolchains: Toolchains()}
	r, repoErr := a.Repository(ctx)
	if repoErr != nil {
		subject.NoRepository = repoErr
	} else {
		subject.Repository = &doctor.Repository{Git: r.Git, Workspaces: r.clone.workspaces, Trust: r.Trust}
		subject.Repository.Plan, _ = r.Detect(ctx) // without a plan, the report only names fewer programs
		if !a.sharesTasks() {
			_, err := r.openTasks(ctx, toRead)
			subject.Repository.BadTasks = a.WithSurvivors(ctx, err)
		}
	}
	subject.Config, subject.BadConfig = a.Config(ctx)
	if subject.BadConfig == nil {
		subject.Agents = a.roster(subject.Config).Providers(ctx)
	}
	return doctor.Examine(ctx, subject)
}
