package fleet

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/task"
)

// longestTicket bounds a job, as River clears away only those that have a bound. A task that is cut short by it goes on under the next.
const longestTicket = 24 * time.Hour

// A Clone is a worker's own copy of a repository.
type Clone interface {
	// Desk returns what it takes to work under some terms. The caller releases it.
	Desk(ctx context.Context, terms Terms) (desk *Desk, release func(), err error)
}

// A Desk is a clone at a run's commit, under that commit's settings.
type Desk struct {
	*work.Service
	// Holder names the worker's process.
	Holder string
	Agent  work.Chooser
	// Lowered names the run's limits that the operator's settings are stricter on.
	Lowered []string
}

// A Worker takes the tasks of some repositories.
type Worker struct {
	Shared *task.Shared
	// Clones maps the repositories' keys to their clones.
	Clones map[string]Clone
	// Agents names those that it serves. With none, it makes only built-in fixes.
	Agents   []string
	Parallel int
	// Ready is called once it takes tasks, and Report is told what happens, from many goroutines.
	Ready  func()
	Report func(attempt.Event)

	line
	slots    chan struct{}
	draining <-chan struct{}
}

// Run works until ctx ends, and then finishes the tasks that it has begun.
func (w *Worker) Run(ctx context.Context) (err error) {
	w.slots, w.draining = make(chan struct{}, w.Parallel), ctx.Done()
	queues := map[string]river.QueueConfig{upkeepQueue: {MaxWorkers: 1}}
	agents := append([]string{NoAgent}, w.Agents...)
	if len(w.Agents) > 0 {
		agents = append(agents, "")
	}
	for repo := range w.Clones {
		for _, agent := range agents {
			queues[queue(repo, agent)] = river.QueueConfig{MaxWorkers: w.Parallel}
		}
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(w.take))
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, _ *river.Job[upkeep]) error { return w.mend(ctx, river.NewJobListParams()) }))
	w.line, err = connect(ctx, w.Shared, &river.Config{
		Queues: queues, Workers: workers, PeriodicJobs: []*river.PeriodicJob{upkeepJob()},
		FetchCooldown: 5 * time.Millisecond, FetchPollInterval: linger / 2,
		JobTimeout: longestTicket, CompletedJobRetentionPeriod: time.Hour, Logger: w.logger(),
	})
	if err != nil {
		return err
	}
	uninterrupted := context.WithoutCancel(ctx)
	if err := w.river.Start(uninterrupted); err != nil {
		return failed(err)
	}
	w.Ready()
	<-ctx.Done()
	return failed(w.river.Stop(uninterrupted))
}

// logger passes on River's errors, which are what shows that the database is away.
func (w *Worker) logger() *slog.Logger {
	return slog.New(slog.NewTextHandler(warnings(w.Report), &slog.HandlerOptions{
		Level: slog.LevelError,
		ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
			if a.Key != "err" && a.Key != "error" {
				return slog.Attr{}
			}
			return slog.Attr{Key: "error", Value: a.Value}
		},
	}))
}

type warnings func(attempt.Event)

func (report warnings) Write(line []byte) (int, error) {
	if text := strings.TrimSpace(string(line)); text != "" {
		report(attempt.Event{Kind: attempt.Warning, Text: "the database is in trouble, and the worker keeps trying: " + text})
	}
	return len(line), nil
}
