package dojo

import (
	"context"
	"path"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/land"
	"github.com/dojo/dojo/internal/work/task"
)

// A Request is a task in the caller's own words.
type Request struct {
	// Title says what to do.
	Title string
	// Acceptance is a shell command that fails until it is done. It runs as given, with no need of `dojo trust`.
	Acceptance string
	// Paths are globs, from the repository's root, of what may change. With none, anything unprotected may.
	Paths []string
	// AllowTestChanges lets the task change what existing tests expect.
	AllowTestChanges bool
}

// A Task is one unit of work, which ends in at most one commit.
type Task struct {
	ID, Title string
	// Status is "completed" once the change is verified. Otherwise it is
	// one such as "failed", "blocked" or "pending", and Reason says why.
	Status, Reason string
	// Agent is who did the work: "builtin" if no agent was needed.
	Agent string
	// Branch and Commit hold a verified change until it is accepted.
	Branch, Commit string
	// CostUSD is nil if the agent reports none.
	CostUSD *float64
	// Receipt is the latest verdict, or nil before the first.
	Receipt *Receipt
}

// A Receipt is the referee's record of what it saw.
type Receipt struct {
	// Passed means that no gate failed.
	Passed bool
	// Base and Head are the commits that were compared.
	Base, Head string
	Gates      []Gate
	// Doubts are the reasons for a person to read even a change that passed, such as code that no command tested.
	Doubts []string
}

// A Gate is one test in a receipt.
type Gate struct {
	Name string
	// Result is "pass", "fail" or "skip", and Detail the evidence. A skipped gate proved nothing.
	Result, Detail string
}

// Fix runs the task of a finding from the commit at HEAD, and returns when it has ended.
// The task also covers the like findings in that file. f may come from [Repository.Check],
// or be only a Type and a Path. If its change already waits, Fix returns that task
// again, and if another call or process is running it, Fix waits for that.
//
// The error is nil only if the change is verified. It then waits on its own
// branch, and the working tree is as it was. A task that ended otherwise comes
// beside an [ErrRefused]. One whose context ends goes back to the queue.
func (r *Repository) Fix(ctx context.Context, f Finding) (Task, error) {
	if f.Path != "" {
		f.Path = path.Clean(f.Path)
	}
	return r.task(ctx, func(service *work.Service, agents *agent.Chooser) (task.Task, error) {
		return service.Fix(ctx, check.Finding{ID: f.ID, Type: f.Type, Path: f.Path}, agents)
	})
}

// Run adds a task and has the agent do it. Its results are as for [Repository.Fix].
func (r *Repository) Run(ctx context.Context, req Request) (Task, error) {
	return r.task(ctx, func(service *work.Service, agents *agent.Chooser) (task.Task, error) {
		return service.Do(ctx, work.Request{
			Title: req.Title, Acceptance: req.Acceptance, Paths: req.Paths, AllowTestChanges: req.AllowTestChanges,
		}, agents)
	})
}

// Accept lands a completed task on the current branch, after any that it depends on.
// If the branch has moved, the referee judges the result first. It is the
// only call that changes the working tree, and it keeps uncommitted edits.
func (r *Repository) Accept(ctx context.Context, taskID string) error {
	return r.use(ctx, func(repo *app.Repository, _ *agent.Chooser) error {
		lander, err := repo.Lander(ctx)
		if err == nil {
			_, err = lander.Accept(ctx, land.Options{IDs: []string{taskID}})
		}
		return err
	})
}

func (r *Repository) task(ctx context.Context, run func(*work.Service, *agent.Chooser) (task.Task, error)) (Task, error) {
	var t task.Task
	err := r.use(ctx, func(repo *app.Repository, agents *agent.Chooser) error {
		service, err := repo.Work(ctx, attempt.Warnings(r.template.Warn))
		if err != nil {
			return err
		}
		t, err = run(service, agents)
		return err
	})
	result := Task{
		ID: t.ID, Title: t.Title, Status: string(t.Status), Reason: t.Reason,
		Agent: t.Agent, Branch: t.Branch, Commit: t.Commit, CostUSD: t.CostUSD,
	}
	if t.Receipt == nil {
		return result, err
	}
	result.Receipt = &Receipt{Passed: t.Receipt.Passed, Base: t.Receipt.Base, Head: t.Receipt.Head, Doubts: t.Receipt.Warnings}
	for _, v := range t.Receipt.Gates {
		result.Receipt.Gates = append(result.Receipt.Gates, Gate{Name: v.Name, Result: string(v.Result), Detail: v.Detail})
	}
	if t.Receipt.Doubt != "" {
		result.Receipt.Doubts = append(result.Receipt.Doubts, t.Receipt.Doubt)
	}
	if t.Receipt.Untested {
		result.Receipt.Doubts = append(result.Receipt.Doubts, "it changes code and was not tested")
	}
	return result, err
}
