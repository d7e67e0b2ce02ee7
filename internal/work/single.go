package work

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

// CodeNoAgent is the code of the error that says a task needs an agent, and there is none to use.
const CodeNoAgent = "no_agent"

// Spawn runs the first task of an order to its end. It calls started as soon as
// the work is under way. If it cannot get under way, the error says why.
func (s *Service) Spawn(ctx context.Context, o Order, agents Chooser, started func(id string)) error {
	pending, err := s.ordered(ctx, o)
	if err != nil {
		return err
	}
	id := pending[0].ID
	// The first task to start may be one that it depends on.
	once := sync.OnceFunc(func() { started(id) })
	result, err := s.Run(ctx, Options{IDs: []string{id}, Started: func(string) { once() }}, agents)

	t, listed := result.task(id)
	if err != nil || !listed || len(result.Attempted) > 0 {
		return err
	}
	reason := t.Reason
	if len(result.Held) > 0 {
		reason = result.Held[0].Reason
	}
	return fault.Refused(codeThrottle, "task %s is %s, and cannot start now: %s", id, t.Status, reason)
}

// Fix runs the task of one finding to its end. A finding with no ID stands for the first
// of its type at or under its path. Unless the task is verified, an error comes beside it.
func (s *Service) Fix(ctx context.Context, f check.Finding, agents Chooser) (task.Task, error) {
	types, err := s.checks.Types([]string{strings.ToUpper(f.Type)}, task.Types()...)
	if err != nil {
		return task.Task{}, err
	}
	pending, refusal := s.pick(ctx, target{types: types, path: f.Path})
	if refusal != nil && !fault.HasClass(refusal, fault.ClassRefused) {
		return task.Task{}, refusal
	}
	earlier, err := s.dequeued(ctx)
	if err != nil {
		return task.Task{}, err
	}
	slices.Reverse(earlier)

	meant := func(own check.Finding) bool {
		if f.ID != "" {
			return own.ID == f.ID
		}
		return own.Type == types[0] && (f.Path == "" || tree.Match([]string{f.Path}, own.Path))
	}
	for _, t := range slices.Concat(pending, earlier) {
		if slices.ContainsFunc(t.Spec.Findings, meant) {
			return s.runUntilRepaired(ctx, t, meant, agents)
		}
	}
	if fault.HasCode(refusal, codeThrottle) {
		return task.Task{}, refusal
	}
	return task.Task{}, fault.Refused("empty",
		"HEAD has no such %s in %s: it is fixed already, or not yet committed", types[0], cmp.Or(f.Path, "the repository"))
}

// runUntilRepaired runs a task. A batch may repair only some of its findings, so if
// none of those that are meant is among them, it also runs the task that took the rest.
func (s *Service) runUntilRepaired(
	ctx context.Context, t task.Task, meant func(check.Finding) bool, agents Chooser,
) (task.Task, error) {
	t, err := s.runToEnd(ctx, t, agents)
	if err != nil || slices.ContainsFunc(t.Spec.Findings, meant) {
		return t, err
	}
	pending, err := s.store.List(ctx, task.Pending)
	for _, rest := range pending {
		if rest.Origin == task.FromRemainder && slices.Contains(rest.DependsOn, t.ID) {
			return s.runUntilRepaired(ctx, rest, meant, agents)
		}
	}
	return t, err
}

// Do adds a task and runs it to its end. With no agent, it adds none.
func (s *Service) Do(ctx context.Context, req Request, agents Chooser) (task.Task, error) {
	choice, err := agents.Choose(ctx)
	if err != nil {
		return task.Task{}, err
	}
	if choice.Adapter == nil {
		return task.Task{}, fault.Refused(CodeNoAgent, "the task was not added: %s", choice.WhyNone)
	}
	t, err := s.queue.Add(ctx, req)
	if err == nil && req.Issue != nil {
		err = req.requireTerms(t)
	}
	if err != nil {
		return t, err
	}
	return s.runToEnd(ctx, t, agents)
}

// Resume runs a task that exists to its end.
func (s *Service) Resume(ctx context.Context, id string, agents Chooser) (task.Task, error) {
	t, err := s.store.Get(ctx, id)
	if err != nil {
		return t, err
	}
	return s.runToEnd(ctx, t, agents)
}

// runToEnd runs a task if it is pending, and waits for it if another run holds it.
// It makes an error of any end but a verified commit.
func (s *Service) runToEnd(ctx context.Context, t task.Task, agents Chooser) (task.Task, error) {
	var result Result
	for {
		var err error
		if t, err = s.awaitRelease(ctx, t); err != nil {
			return t, err
		}
		if t.Status != task.Pending {
			break
		}
		result, err = s.Run(ctx, Options{IDs: []string{t.ID}}, agents)
		if after, listed := result.task(t.ID); listed {
			t = after
		}
		if err != nil {
			return t, err
		}
		// If it is leased now, another run took it first.
		if !t.Status.Leased() {
			break
		}
	}

	if t.Status == task.Completed || t.Status == task.Proposed {
		return t, nil
	}
	code := string(t.Status)
	if t.Status == task.Pending && result.lackedAgent {
		code = CodeNoAgent
	}
	text := fmt.Sprintf("task %s is %s: %s", t.ID, t.Status, t.Reason)
	return t, fault.Refused(code, "%s", strings.TrimSuffix(text, ": "))
}

// awaitRelease returns a task once no run holds it. That run may be another process's, and may have died.
func (s *Service) awaitRelease(ctx context.Context, t task.Task) (task.Task, error) {
	for t.Status.Leased() {
		if err := s.maintenance.RecoverSoon(ctx); err != nil {
			return t, err
		}
		now, err := s.store.Get(ctx, t.ID)
		if err != nil {
			return t, err
		}
		t = now
	}
	return t, nil
}
