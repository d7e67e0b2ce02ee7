package work

import (
	"cmp"
	"context"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

// codeThrottle is the code of the error for work that exists, and may not start now.
const codeThrottle = "throttle"

// An Order is work as a connected agent names it: a task's id, or a type and a
// path. A template's name may stand for either the id or the type. The zero
// order is any defect or added task.
type Order struct {
	ID, Type string
	// Path is as it was typed in the folder Dir.
	Path, Dir string
}

// A target is what an order means: one task, or the findings of some types under a path.
type target struct {
	id    string
	types []string
	path  string
	// custom means that no rule reports the one type, which has only its template in the settings.
	custom bool
}

// ordered returns the pending tasks that an order asks for: see [Service.pick].
func (s *Service) ordered(ctx context.Context, o Order) ([]task.Task, error) {
	want, err := s.named(ctx, o)
	if err != nil {
		return nil, err
	}
	if o.Path != "" {
		if want.path, err = s.repo.Relative(o.Dir, o.Path); err != nil {
			return nil, err
		}
	}
	if o.Path != "" && !want.custom {
		head, err := s.trees.Head(ctx)
		if err != nil {
			return nil, err
		}
		if err := head.Require(want.path); err != nil {
			return nil, err
		}
	}
	return s.pick(ctx, want)
}

// named returns what an order's id and type mean.
func (s *Service) named(ctx context.Context, o Order) (target, error) {
	if o.ID == "" && o.Type == "" {
		return target{}, nil
	}
	if o.ID == "" {
		return s.template(o.Type)
	}
	t, lookupErr := s.store.Get(ctx, o.ID)
	isTask := lookupErr == nil
	switch {
	case isTask && o.Type == "" && o.Path == "":
		return target{id: t.ID}, nil
	case isTask || o.Type != "":
		return target{}, fault.Input("usage", "give either a task's id, or a type and a path")
	}
	want, err := s.template(o.ID)
	if err != nil {
		return target{}, lookupErr
	}
	return want, nil
}

// template returns the types that a template's name stands for. The name is a type, with or without
// the prefix that `task graph` writes, or what a rule calls its template, like TASK_create_doc.
func (s *Service) template(name string) (target, error) {
	name = strings.TrimPrefix(strings.TrimPrefix(name, "template:"), "narrative:task:")
	if types := s.checks.TypesWithTemplate(name); len(types) > 0 {
		return target{types: types}, nil
	}
	types, err := s.checks.Types([]string{name}, task.Types()...)
	if err != nil && s.config.Type(name).Instructions != "" {
		return target{types: []string{strings.ToUpper(name)}, custom: true}, nil
	}
	return target{types: types}, err
}

// pick returns the pending tasks of a target, in the order to try them, after
// queueing its findings at HEAD. If there is none, the error says why.
func (s *Service) pick(ctx context.Context, want target) ([]task.Task, error) {
	if want.id != "" {
		t, err := s.store.Get(ctx, want.id)
		if err == nil && t.Status != task.Pending {
			err = task.WrongStatus(t, "started", task.Pending)
		}
		return []task.Task{t}, err
	}

	selected := selection{types: want.types, path: want.path, checks: s.checks, interactive: true}
	f := &feed{queue: s.queue, checks: s.checks, selection: selected}
	if !want.custom {
		if _, err := f.refill(ctx); err != nil {
			return nil, err
		}
	}
	pending, err := selected.pending(ctx, s.store)
	if err != nil || len(pending) > 0 {
		return pending, err
	}
	if held := f.latest.Held; len(held) > 0 {
		return nil, fault.Refused(codeThrottle, "the findings have to wait: %s", held[0].Reason)
	}

	others, err := s.dequeued(ctx)
	if err != nil {
		return nil, err
	}
	others = selected.filter(others)
	if len(others) > 0 && len(want.types) > 0 {
		t := others[0]
		return nil, fault.Refused("status",
			"that is task %s, which is %s, and what comes next is up to the person", t.ID, t.Status)
	}
	if want.custom {
		title := check.Fill(want.types[0]+" in {path}", want.path)
		t, err := s.queue.addAtHead(ctx, task.Task{Type: want.types[0], Path: want.path, Title: title})
		return []task.Task{t}, err
	}
	return nil, fault.Refused("empty", "there is no work to start: no task is pending, and HEAD has no new %s in %s",
		cmp.Or(strings.Join(want.types, " or "), "defect"), check.Fill("{path}", want.path))
}

// dequeued lists the tasks that have left the queue and still own their findings, oldest first.
func (s *Service) dequeued(ctx context.Context) ([]task.Task, error) {
	return s.store.List(ctx,
		task.Claimed, task.Running, task.Completed, task.Proposed, task.Failed, task.Blocked, task.Rejected, task.Cancelled)
}
