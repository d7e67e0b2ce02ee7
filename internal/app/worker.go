package app

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/dojo/dojo/internal/source/trigger"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/fleet"
)

// WorkerOptions say what a worker serves.
type WorkerOptions struct {
	// Repos are URLs, or paths of the operator's own clones. With none, it is the repository here.
	Repos []string
	// Agents are names. The first also takes the tasks of a run that names none.
	Agents   []string
	Parallel int
	// Ready is told the repositories' keys and the agents, once the worker takes tasks.
	Ready  func(repos, agents []string)
	Report func(attempt.Event)
}

// Worker takes tasks from the fleet until ctx ends, and then finishes those that it has begun.
func (a *App) Worker(ctx context.Context, opts WorkerOptions) (err error) {
	shared, err := a.database(ctx)
	if err != nil {
		return err
	}
	cfg, err := a.Config(ctx)
	if err != nil {
		return err
	}
	if len(opts.Agents) == 0 {
		opts.Agents = []string{cmp.Or(a.getenv("DOJO_AGENT"), cfg.Work.Agent, NoAgent)}
	}
	if len(opts.Repos) == 0 {
		if a.repository == nil {
			return fault.Input("usage", "say what to serve: give --repo URL, or start the worker in a clone")
		}
		opts.Repos = []string{a.Dir}
	}
	// The same trouble comes back with every ticket.
	sparingly := trigger.Sparingly(a.Warn, a.Now)
	w := &fleet.Worker{
		Shared: shared, Clones: map[string]fleet.Clone{}, Parallel: cmp.Or(opts.Parallel, cfg.Work.MaxConcurrentAgents, 1),
		Agents: slices.DeleteFunc(opts.Agents, func(name string) bool { return name == NoAgent }),
		Report: func(e attempt.Event) {
			if e.Kind == attempt.Warning && e.Task.ID == "" {
				sparingly(e.Text)
			} else {
				opts.Report(e)
			}
		},
	}
	w.Ready = func() { opts.Ready(slices.Sorted(maps.Keys(w.Clones)), w.Agents) }
	for _, address := range opts.Repos {
		c, openErr := a.openClone(ctx, address, w.Agents, w.Report)
		if openErr != nil {
			return openErr
		}
		defer func() { err = errors.Join(err, c.close(ctx)) }()
		w.Clones[c.key] = c
	}
	return w.Run(ctx)
}
