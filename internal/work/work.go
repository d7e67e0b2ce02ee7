// Package work is dojo's main job: it queues the findings at HEAD and
// dispatches tasks until nothing more can run.
package work

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/task"
)

// Options choose the work and bound it. The zero value runs every defect and every added task.
type Options struct {
	// IDs, if any, are the only tasks to run, with those they depend on.
	IDs []string
	// Types select problem types, advice included. Depth selects rules by their reach.
	Types []string
	Depth check.Depth
	// Path limits the work to a file or folder.
	Path string

	// Max is the most tasks to take on, and Parallel the most at once.
	Max, Parallel int
	// BudgetUSD caps the run's spend.
	BudgetUSD float64
	// Until makes the run wait out throttles and quotas, and stop at that time.
	Until time.Time
	// DryRun works out what would run, and stores nothing.
	DryRun bool

	// Agent is called at most once, when a task first needs an agent.
	Agent Chooser
	// Fleet, if set, runs the tasks on other machines.
	Fleet Fleet
}

// A Chooser returns either the agent or, in a sentence, why there is none and how to get one.
type Chooser func(context.Context) (adapter agent.Adapter, whyNone string, err error)

// A Result is what a run did and what it left.
type Result struct {
	// Tasks are those that the run created, took on, retired or left pending.
	Tasks []task.Task `json:"tasks"`
	// Held says why work remains.
	Held    []task.Hold     `json:"held"`
	Skipped []check.Skipped `json:"skipped"`
	Spent   task.Spend      `json:"spent"`

	// Attempted holds the ids of the tasks that the run took on.
	Attempted []string `json:"-"`
	// Counts covers all the repository's tasks.
	Counts map[task.Status]int `json:"-"`
	// Files counts the files examined.
	Files int `json:"-"`
}

// Refused reports whether a task that the run took on ended failed or blocked.
func (r Result) Refused() bool {
	return slices.ContainsFunc(r.Tasks, func(t task.Task) bool {
		return (t.Status == task.Failed || t.Status == task.Blocked) && slices.Contains(r.Attempted, t.ID)
	})
}

// A Service does the work of one repository.
type Service struct {
	*attempt.Runner
	Now func() time.Time
}

// Run does the work. It returns what it did even beside an error.
func (s *Service) Run(ctx context.Context, opts Options) (Result, error) {
	if _, err := s.Repo.Head(ctx); err != nil {
		return Result{}, err
	}
	since, err := s.Store.Now(ctx)
	if err != nil {
		return Result{}, err
	}
	d := &dispatcher{Service: s, opts: opts, since: since, seen: map[string]bool{}}
	if err := d.resolveIDs(ctx); err != nil {
		return Result{}, err
	}
	if opts.DryRun {
		return d.rehearse(ctx)
	}
	if opts.Fleet != nil {
		d.holder = opts.Fleet.Run()
		err = d.follow(ctx)
	} else {
		holder, enterErr := s.Workspaces.Enter(ctx)
		if enterErr != nil {
			return Result{}, enterErr
		}
		defer holder.Close()
		d.holder = holder.Name
		err = d.loop(ctx)
	}
	result, reportErr := d.result(context.WithoutCancel(ctx))
	return result, errors.Join(err, reportErr)
}

// resolveIDs replaces the named tasks with their full ids and those of their dependencies.
func (d *dispatcher) resolveIDs(ctx context.Context) error {
	ids, err := d.Store.Expand(ctx, d.opts.IDs, task.Pending)
	if err != nil {
		return err
	}
	var named []string
	for _, id := range ids {
		t, err := d.Store.Get(ctx, id)
		if err != nil {
			return err
		}
		if !unasked(t) && slices.Contains([]task.Status{task.Failed, task.Blocked, task.Rejected, task.Cancelled}, t.Status) {
			return fault.Input("status", "task %s is %s: reopen it with `dojo task retry %s`", t.ID, t.Status, t.ID)
		}
		named, d.seen[t.ID] = append(named, t.ID), true
	}
	for d.opts.IDs = nil; len(named) > 0; named = named[1:] {
		if slices.Contains(d.opts.IDs, named[0]) {
			continue
		}
		t, err := d.Store.Get(ctx, named[0])
		if err != nil {
			return err
		}
		d.opts.IDs, named = append(d.opts.IDs, t.ID), append(named, t.DependsOn...)
	}
	return nil
}

// rehearse lists what a run would start with. A task that does not exist yet has no id.
func (d *dispatcher) rehearse(ctx context.Context) (Result, error) {
	queued, err := d.refill(ctx)
	if err != nil {
		return Result{}, err
	}
	tasks, err := d.pending(ctx)
	tasks = slices.DeleteFunc(tasks, func(t task.Task) bool {
		return slices.ContainsFunc(queued.Obsolete, func(gone task.Task) bool { return gone.ID == t.ID })
	})
	for _, t := range queued.Created {
		t.ID, t.DependsOn, t.Reason = "", []string{}, ""
		tasks = append(tasks, t)
	}
	prioritize(tasks)
	if d.opts.Max > 0 {
		tasks = tasks[:min(len(tasks), d.opts.Max)]
	}
	for i, t := range tasks {
		if t.Fixable {
			tasks[i].Agent = task.Builtin
		}
	}
	return Result{Tasks: tasks, Held: append([]task.Hold{}, queued.Held...), Skipped: append([]check.Skipped{}, d.report.Skipped...), Files: d.report.Files}, err
}

func (d *dispatcher) result(ctx context.Context) (Result, error) {
	result := Result{
		Held: append([]task.Hold{}, d.held...), Skipped: append([]check.Skipped{}, d.report.Skipped...),
		Attempted: d.attempted, Files: d.report.Files,
	}
	var err error
	if result.Tasks, err = d.Store.Some(ctx, slices.Collect(maps.Keys(d.seen))); err != nil {
		return Result{}, err
	}
	for i, t := range result.Tasks {
		if denial := d.denials[t.ID]; denial != nil && t.Status == task.Pending && !t.Waiting {
			if t.Reason == "" {
				result.Tasks[i].Reason = denial.Reason
			}
			if !slices.ContainsFunc(result.Held, func(h task.Hold) bool { return h.Reason == denial.Reason }) {
				result.Held = append(result.Held, task.Hold{Reason: denial.Reason, Until: task.Stamp{Time: denial.Until}})
			}
		}
	}
	if result.Counts, err = d.Store.Counts(ctx); err != nil {
		return result, err
	}
	result.Spent, err = d.Store.SpentBy(ctx, d.holder, d.since)
	return result, err
}
