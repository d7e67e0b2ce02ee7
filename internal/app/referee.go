package app

import (
	"context"
	"os"
	"path/filepath"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/change"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/work/exam"
)

// lab returns the repository's lab, given its settings. There is one, so that what a check has run is not run again for a verdict.
func (r *Repository) lab(cfg config.Config) *lab.Lab {
	if r.laboratory == nil {
		r.laboratory = lab.New(lab.Deps{Repo: r.Git, Trees: r.Trees, Workspaces: r.clone.workspaces, Toolchains: Toolchains(), Config: cfg})
	}
	return r.laboratory
}

// trustedParts are the parts that run a repository's commands, and the settings that they follow.
type trustedParts struct {
	config config.Config
	checks *check.Set
	lab    *lab.Lab
}

// trustedParts builds those parts, provided that the commands and every capability are trusted.
func (r *Repository) trustedParts(ctx context.Context) (trustedParts, error) {
	r.app.restrictFolders()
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
		Checks: t.checks, Lab: t.lab, Toolchains: Toolchains(), Verify: t.config.Verify, Gates: r.gates(),
	})
}

// gates are stricter on a worker, which pushes whatever passes them.
func (r *Repository) gates() []referee.Gate {
	gates := Gates()
	if r.app.worker != nil {
		gates[0] = change.PushingGate()
	}
	return gates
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
	if _, err := os.Stat(filepath.Join(r.Git.Root, config.RepoFile)); err == nil && !at.commit.Has(config.RepoFile) {
		r.app.Warn(config.RepoFile + " is not committed at " + base + ", so its commands do not count here")
	}
	judge, err := at.Referee(ctx)
	return judge, commit, err
}

// Examiner returns the named agent and the writer of exams, under the settings of the commit that base names.
func (r *Repository) Examiner(ctx context.Context, base, name string, ask agent.Asker) (agent.Adapter, *exam.Writer, error) {
	at, _, err := r.At(ctx, base)
	if err != nil {
		return nil, nil, err
	}
	parts, err := at.trustedParts(ctx)
	if err != nil {
		return nil, nil, err
	}
	chooser, err := r.app.chooser(parts.config, agent.Preferences{Named: config.Cast{Examiner: name}}, ask)
	if err != nil {
		return nil, nil, err
	}
	examiner, err := chooser.Examiner(ctx)
	return examiner, exam.NewWriter(parts.lab, parts.config), err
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
	ofTasks, err := r.queue(cfg, tasks).Untrusted(ctx)
	return append(grants, ofTasks...), err
}
