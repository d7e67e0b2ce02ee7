package app

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/fault"
	"github.com/dojo/dojo/internal/task"
	"github.com/dojo/dojo/internal/work"
)

// CodeNoAgent is the code of the error that says a task needs an agent, and there is none to use.
const CodeNoAgent = "no_agent"

// Fix runs the task of one finding to its end. A finding with no ID stands for the
// first of its type at its path. Unless the task is verified, an error comes beside it.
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
	for i, t := range slices.Concat(pending, earlier) {
		byPlace := f.ID == "" && (i < len(pending) || t.Type == types[0] && t.Path == f.Path)
		if byPlace || slices.ContainsFunc(t.Spec.Findings, func(own check.Finding) bool { return own.ID == f.ID }) {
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

// finish runs a task if it is pending, and makes an error of any end but a verified commit.
func (r *Repository) finish(ctx context.Context, t task.Task, chooser *Chooser) (task.Task, error) {
	code := string(t.Status)
	if t.Status == task.Pending {
		agentless := false
		choose := func(ctx context.Context) (agent.Adapter, string, error) {
			adapter, whyNone, err := chooser.Choose(ctx)
			agentless = adapter == nil
			return adapter, whyNone, err
		}
		result, err := r.Work(ctx, work.Options{IDs: []string{t.ID}, Agent: choose}, r.warnings)
		if at := slices.IndexFunc(result.Tasks, func(other task.Task) bool { return other.ID == t.ID }); at >= 0 {
			t = result.Tasks[at]
		}
		if err != nil {
			return t, err
		}
		if code = string(t.Status); t.Status == task.Pending && agentless {
			code = CodeNoAgent
		}
	}
	if t.Status == task.Completed {
		return t, nil
	}
	return t, fault.Refused(code, "%s", strings.TrimSuffix("task "+t.ID+" is "+string(t.Status)+": "+t.Reason, ": "))
}
