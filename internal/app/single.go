package app

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/task"
)

// CodeNoAgent is the code of the error that says a task needs an agent, and there is none to use.
const CodeNoAgent = "no_agent"

// Fix runs the task of one finding to its end. A finding with no ID stands for the
// first of its type at or under its path. Unless the task is verified, an error comes beside it.
func (r *Repository) Fix(ctx context.Context, f check.Finding, chooser *Chooser) (task.Task, error) {
	types := []string{strings.ToUpper(f.Type)}
	if !slices.Contains(r.extraTypes(), types[0]) {
		if _, err := r.Types(ctx, types); err != nil {
			return task.Task{}, err
		}
	}
	if err := r.mayWork(ctx); err != nil {
		return task.Task{}, err
	}
	service, err := r.worker(ctx, true, r.warnings)
	if err != nil {
		return task.Task{}, err
	}
	pending, refusal := service.Pick(ctx, work.Target{Types: types, Path: f.Path})
	if class, _ := fault.Of(refusal); refusal != nil && class != fault.ClassRefused {
		return task.Task{}, refusal
	}
	earlier, err := service.Store.List(ctx, task.Claimed, task.Running, task.Completed, task.Failed, task.Blocked, task.Rejected, task.Cancelled)
	if err != nil {
		return task.Task{}, err
	}
	slices.Reverse(earlier)
	meant := func(own check.Finding) bool {
		return own.ID == f.ID || f.ID == "" && own.Type == types[0] && (f.Path == "" || tree.Match([]string{f.Path}, own.Path))
	}
	for _, t := range slices.Concat(pending, earlier) {
		if slices.ContainsFunc(t.Spec.Findings, meant) {
			return r.finish(ctx, t, chooser)
		}
	}
	if _, code := fault.Of(refusal); code == "throttle" {
		return task.Task{}, refusal
	}
	return task.Task{}, fault.Refused("empty", "HEAD has no such %s in %s: it is fixed already, or not yet committed", types[0], cmp.Or(f.Path, "the repository"))
}

// Do adds a task and runs it to its end. With no agent, or nothing trusted to judge it, it adds none.
func (r *Repository) Do(ctx context.Context, req work.Request, chooser *Chooser) (task.Task, error) {
	if err := r.mayWork(ctx); err != nil {
		return task.Task{}, err
	}
	if adapter, whyNone, err := chooser.Choose(ctx); err != nil {
		return task.Task{}, err
	} else if adapter == nil {
		return task.Task{}, fault.Refused(CodeNoAgent, "the task was not added: %s", whyNone)
	}
	t, err := r.Add(ctx, req)
	if err != nil {
		return t, err
	}
	return r.finish(ctx, t, chooser)
}

// finish runs a task if it is pending, waits for it if another run holds it, and makes an error of any end but a verified commit.
func (r *Repository) finish(ctx context.Context, t task.Task, chooser *Chooser) (_ task.Task, err error) {
	agentless := false
	choose := func(ctx context.Context) (agent.Adapter, string, error) {
		adapter, whyNone, err := chooser.Choose(ctx)
		agentless = adapter == nil
		return adapter, whyNone, err
	}
	for err == nil && (t.Status == task.Pending || t.Status.Leased()) {
		if t.Status.Leased() {
			t, err = r.lookAgain(ctx, t)
			continue
		}
		var result work.Result
		result, err = r.Work(ctx, work.Options{IDs: []string{t.ID}, Agent: choose}, r.warnings)
		if at := slices.IndexFunc(result.Tasks, func(other task.Task) bool { return other.ID == t.ID }); at >= 0 {
			t = result.Tasks[at]
		}
		if !t.Status.Leased() {
			break
		}
	}
	if err != nil || t.Status == task.Completed {
		return t, err
	}
	code := string(t.Status)
	if t.Status == task.Pending && agentless {
		code = CodeNoAgent
	}
	return t, fault.Refused(code, "%s", strings.TrimSuffix("task "+t.ID+" is "+string(t.Status)+": "+t.Reason, ": "))
}

// lookAgain returns a task that another run holds as it is a moment later. That run may be another process's, and may have died.
func (r *Repository) lookAgain(ctx context.Context, t task.Task) (task.Task, error) {
	select {
	case <-ctx.Done():
		return t, context.Cause(ctx)
	case <-time.After(250 * time.Millisecond):
	}
	if err := r.lander().Recover(ctx); err != nil {
		return t, err
	}
	now, err := r.store.Get(ctx, t.ID)
	if err != nil {
		return t, err
	}
	return now, nil
}
