package fleet

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/task"
)

// longestTicket bounds a job, as River clears away only those that have a bound.
// A task that is cut short by it goes on under the next.
const longestTicket = 24 * time.Hour

// WorkerDeps are what [Serve] uses.
type WorkerDeps struct {
	Shared *task.Shared
	Clones []*Clone
	// Agents names those that it serves. With none, it makes only built-in fixes.
	Agents   []string
	Parallel int
	// Ready is told the repositories' keys, once it takes tasks.
	Ready func(repos []string)
	// Report is told what happens, from many goroutines.
	Report func(attempt.Event)
	// Warn is told of trouble that is no one task's, which comes back with every ticket.
	Warn func(string)
}

// A worker takes the tasks of some repositories.
type worker struct {
	conn connection
	// clones are by their repositories' keys.
	clones map[string]*Clone
	report func(attempt.Event)
	warn   func(string)
	// slots holds a token for each task under way.
	slots chan struct{}
	// draining is closed once the worker takes no more tasks.
	draining <-chan struct{}
}

// Serve takes tasks until ctx ends, and then finishes those that it has begun.
func Serve(ctx context.Context, deps WorkerDeps) error {
	clones := map[string]*Clone{}
	for _, clone := range deps.Clones {
		clones[clone.key()] = clone
	}
	repos := slices.Sorted(maps.Keys(clones))

	workers := river.NewWorkers()
	conn, err := connect(ctx, deps.Shared, &river.Config{
		Queues: queues(repos, deps.Agents, deps.Parallel), Workers: workers, PeriodicJobs: []*river.PeriodicJob{upkeepJob()},
		FetchCooldown: 5 * time.Millisecond, FetchPollInterval: linger / 2,
		JobTimeout: longestTicket, CompletedJobRetentionPeriod: time.Hour, Logger: logger(deps.Warn),
	})
	if err != nil {
		return err
	}
	w := &worker{
		conn: conn, clones: clones, report: deps.Report, warn: deps.Warn,
		slots: make(chan struct{}, deps.Parallel), draining: ctx.Done(),
	}
	river.AddWorker(workers, river.WorkFunc(w.take))
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, _ *river.Job[upkeep]) error {
		return conn.replaceAbandoned(ctx, river.NewJobListParams())
	}))

	uninterrupted := context.WithoutCancel(ctx)
	if err := conn.river.Start(uninterrupted); err != nil {
		return queueError(err)
	}
	deps.Ready(repos)
	<-ctx.Done()
	return queueError(conn.river.Stop(uninterrupted))
}

// queues returns those that a worker with some agents takes tickets from.
func queues(repos, agents []string, parallel int) map[string]river.QueueConfig {
	served := append([]string{agent.None}, agents...)
	if len(agents) > 0 {
		served = append(served, "") // a run that names no agent takes any
	}
	all := map[string]river.QueueConfig{upkeepQueue: {MaxWorkers: 1}}
	for _, repo := range repos {
		for _, name := range served {
			all[queue(repo, name)] = river.QueueConfig{MaxWorkers: parallel}
		}
	}
	return all
}

// Preferences returns a run's choice of agents, on a worker that serves some and has its own settings.
// Its operator pays, so the run can pick only from those that they have named.
func (terms Terms) Preferences(served []string, own config.Cast) (agent.Preferences, error) {
	w := agent.Preferences{Named: own, Model: terms.Model, Agreed: served}
	switch {
	case slices.Contains(served, terms.Agent):
		w.Named.Agent = terms.Agent
	case terms.Agent == "" && len(served) > 0:
		w.Named.Agent = served[0]
	default:
		return agent.Preferences{Named: config.Cast{Agent: agent.None}}, nil
	}

	wanted := terms.Limits.Cast
	unserved := func(name string) bool { return !slices.Contains(served, name) }
	w.Named.Fallback = append(slices.DeleteFunc(slices.Clone(wanted.Fallback), unserved), own.Fallback...)
	switch wanted.Examiner {
	case "", own.Examiner:
		// The worker's own stands.
	case agent.None:
		w.Named.Examiner = agent.None
	default:
		if unserved(wanted.Examiner) {
			return w, fault.Input(agent.CodeUnusable,
				"the run's examiner is %s: start the worker with that among its agents", wanted.Examiner)
		}
		w.Named.Examiner = wanted.Examiner
	}
	return w, nil
}

// logger passes on River's errors, which are what shows that the database is away.
func logger(warn func(string)) *slog.Logger {
	return slog.New(slog.NewTextHandler(warnings(warn), &slog.HandlerOptions{
		Level: slog.LevelError,
		ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
			if a.Key != "err" && a.Key != "error" {
				return slog.Attr{}
			}
			return slog.Attr{Key: "error", Value: a.Value}
		},
	}))
}

// warnings is a writer that makes a warning of each line of a log.
type warnings func(string)

func (warn warnings) Write(line []byte) (int, error) {
	if text := strings.TrimSpace(string(line)); text != "" {
		warn("the database is in trouble, and the worker keeps trying: " + text)
	}
	return len(line), nil
}
