package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/fleet"
)

// Fleet returns what hands the tasks of a run to the workers. They start from HEAD, which the remote has to have.
func (r *Repository) Fleet(ctx context.Context, opts work.Options, agentName string) (work.Fleet, error) {
	shared, err := r.app.database(ctx)
	if err != nil {
		return nil, err
	}
	service, err := r.worker(ctx, true, nil)
	if err != nil {
		return nil, err
	}
	terms := fleet.Terms{
		Repo: r.workspaces.Remote.Key, Run: "run-" + rand.Text(), Agent: cmp.Or(agentName, r.app.getenv("DOJO_AGENT"), service.Config.Work.Agent),
		Limits: service.Config.Work, BudgetUSD: opts.BudgetUSD,
	}
	if terms.Limits.Writable = nil; opts.Parallel > 0 {
		terms.Limits.MaxConcurrentAgents = min(terms.Limits.MaxConcurrentAgents, opts.Parallel)
	}
	if terms.Since, err = service.Store.Now(ctx); err != nil {
		return nil, err
	}
	if !opts.Until.IsZero() {
		terms.Until = terms.Since.Add(opts.Until.Sub(r.app.Now()))
	}
	if terms.Origin, err = service.Origin(ctx); err != nil {
		return nil, err
	}
	if err := r.mustBePushed(ctx, terms.Origin); err != nil {
		return nil, err
	}
	r.pinned = &terms.Origin
	return fleet.Begin(ctx, shared, terms)
}

func (r *Repository) mustBePushed(ctx context.Context, o attempt.Origin) error {
	remote := r.workspaces.Remote
	branches, err := remote.Branches(ctx, "refs/heads/")
	if err != nil || branches[o.Branch] == o.Commit {
		return err
	}
	if err := remote.Fetch(ctx, "refs/heads/"); err != nil {
		return err
	}
	holders, err := r.Git.Line(ctx, "for-each-ref", "--count=1", "--contains", o.Commit, remote.Tracking(""))
	if err == nil && holders == "" {
		return fault.Input("unpushed", "the workers start from your HEAD, %s, which %s does not have: run `%s` first", git.Short(o.Commit), remote.Name,
			strings.TrimSpace("git push "+remote.Name+" "+strings.TrimPrefix(o.Branch, "refs/heads/")))
	}
	return err
}
