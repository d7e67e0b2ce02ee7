package work

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/task"
)

// A Target names work: one task, or the findings of some types under a path. The zero target is any defect or added task.
type Target struct {
	ID    string
	Types []string
	Path  string
	// Custom means that no check reports the one type, which has only its template in the settings.
	Custom bool
}

// Pick returns the pending tasks of a target, in the order to try them, after
// queueing its findings at HEAD. If there is none, the error says why.
func (s *Service) Pick(ctx context.Context, target Target) ([]task.Task, error) {
	if target.ID != "" {
		t, err := s.Store.Get(ctx, target.ID)
		if err == nil && t.Status != task.Pending {
			err = task.WrongStatus(t, "started", task.Pending)
		}
		return []task.Task{t}, err
	}
	d := &dispatcher{Service: s, opts: Options{Types: target.Types, Path: target.Path}}
	var queued task.Queued
	if !target.Custom {
		var err error
		if queued, err = d.refill(ctx); err != nil {
			return nil, err
		}
	}
	if pending, err := d.pending(ctx); err != nil || len(pending) > 0 {
		return pending, err
	}
	if len(queued.Held) > 0 {
		return nil, fault.Refused("throttle", "the findings have to wait: %s", queued.Held[0].Reason)
	}
	others, err := s.Store.List(ctx, task.Claimed, task.Running, task.Completed, task.Failed, task.Blocked, task.Rejected, task.Cancelled)
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(others, d.selects); at >= 0 && len(target.Types) > 0 {
		return nil, fault.Refused("status", "that is task %s, which is %s, and what comes next is up to the person", others[at].ID, others[at].Status)
	}
	if target.Custom {
		t, err := s.add(ctx, task.Task{Type: target.Types[0], Path: target.Path, Title: fill(target.Types[0]+" in {path}", target.Path)})
		return []task.Task{t}, err
	}
	return nil, fault.Refused("empty", "there is no work to start: no task is pending, and HEAD has no new %s in %s",
		cmp.Or(strings.Join(target.Types, " or "), "defect"), fill("{path}", target.Path))
}

// Admit leases the first task of a target that may start to an agent that does
// the work itself. The holder outlives the guest, which the caller closes.
func (s *Service) Admit(ctx context.Context, target Target, holder, agentName string) (*attempt.Guest, error) {
	pending, err := s.Pick(ctx, target)
	if err != nil {
		return nil, err
	}
	now, err := s.Store.Now(ctx)
	if err != nil {
		return nil, err
	}
	var refusal error
	for _, t := range pending {
		if err := s.Trusts(ctx, t); err != nil {
			refusal = cmp.Or(refusal, err)
			continue
		}
		var lease *task.Lease
		denial := s.unjudgeable(t)
		if denial == nil {
			lease, denial, err = s.Store.Claim(ctx, t.ID, task.Claim{Holder: holder, Since: now, Agent: agentName, Config: s.Config})
		}
		if err != nil {
			return nil, err
		} else if denial != nil {
			refusal = cmp.Or(refusal, fault.Refused("throttle", "task %s cannot start now: %s", t.ID, denial.Reason))
			continue
		}
		guest, err := s.Runner.Admit(ctx, lease)
		if err == nil && guest.Active() {
			return guest, nil
		}
		if err = errors.Join(err, guest.Close(ctx)); err != nil {
			return nil, err
		}
		refusal = cmp.Or(refusal, fault.Refused("status", "task %s is %s: %s", t.ID, guest.Task.Status, guest.Task.Reason))
	}
	return nil, refusal
}
