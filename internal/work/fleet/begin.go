package fleet

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/task"
)

// RunDeps are what [Begin] uses.
type RunDeps struct {
	Shared *task.Shared
	Repo   *git.Repo
	Remote *git.Remote
	Limits config.Work
	Now    func() time.Time
}

// Begin starts a run whose tasks start from HEAD, which the remote has to have.
// With no agent among the preferences, it takes whichever a worker has.
func Begin(ctx context.Context, deps RunDeps, opts work.Options, preferences agent.Preferences) (*Run, error) {
	if err := config.ValidateModel(preferences.Model); err != nil {
		return nil, fault.Input("usage", "%w", err)
	}
	terms := Terms{
		Repo: deps.Remote.Key, Run: "run-" + rand.Text(),
		Agent: preferences.Named.Agent, Model: preferences.Model, Limits: deps.Limits, BudgetUSD: opts.BudgetUSD,
	}
	terms.Limits.Cast = preferences.Named
	terms.Limits.Writable = nil // these are paths on this machine
	if opts.Parallel > 0 {
		terms.Limits.MaxConcurrentAgents = min(terms.Limits.MaxConcurrentAgents, opts.Parallel)
	}

	// Workers go by the database's clock, which need not agree with this machine's.
	var err error
	if terms.Since, err = deps.Shared.Store(terms.Repo).Now(ctx); err != nil {
		return nil, err
	}
	if !opts.Until.IsZero() {
		terms.Until = terms.Since.Add(opts.Until.Sub(deps.Now()))
	}

	if terms.Origin, err = attempt.Head(ctx, deps.Repo); err != nil {
		return nil, err
	}
	if err := requirePushed(ctx, deps.Repo, deps.Remote, terms.Origin); err != nil {
		return nil, err
	}
	conn, err := connect(ctx, deps.Shared, &river.Config{})
	if err != nil {
		return nil, err
	}
	return &Run{conn: conn, terms: terms, jobs: map[string]int64{}}, nil
}

func requirePushed(ctx context.Context, repo *git.Repo, remote *git.Remote, o attempt.Origin) error {
	branches, err := remote.Branches(ctx, "refs/heads/")
	if err != nil || branches[o.Branch] == o.Commit {
		return err
	}
	if err := remote.Fetch(ctx, "refs/heads/"); err != nil {
		return err
	}
	holders, err := repo.Line(ctx, "for-each-ref", "--count=1", "--contains", o.Commit, remote.Tracking(""))
	if err != nil || holders != "" {
		return err
	}
	push := strings.TrimSpace("git push " + remote.Name + " " + strings.TrimPrefix(o.Branch, "refs/heads/"))
	return fault.Input("unpushed", "the workers start from your HEAD, %s, which %s does not have: run `%s` first",
		git.Short(o.Commit), remote.Name, push)
}
