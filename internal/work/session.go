package work

import (
	"cmp"
	"context"
	"errors"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/land"
	"github.com/dojo/dojo/internal/work/task"
)

// A Session is a task that a connected agent has claimed, to do it itself.
type Session struct {
	Attempt *attempt.Connected

	holder      *workspace.Holder
	maintenance *land.Maintenance
}

// Claim leases to a connected agent the first task of an order that may start.
// The examiner may be nil. The caller closes the session.
func (s *Service) Claim(ctx context.Context, o Order, agentName string, examiner agent.Adapter) (*Session, error) {
	var crew attempt.Crew
	if examiner != nil {
		crew.Examiners = []agent.Adapter{examiner}
	}
	pending, err := s.ordered(ctx, o)
	if err != nil {
		return nil, err
	}
	holder, err := s.workspaces.Enter(ctx)
	if err != nil {
		return nil, err
	}
	connected, err := s.connectFirst(ctx, pending, task.Claim{Holder: holder.Name, Agent: agentName}, crew)
	if err != nil {
		return nil, errors.Join(err, holder.Close())
	}
	return &Session{Attempt: connected, holder: holder, maintenance: s.maintenance}, nil
}

// connectFirst begins an attempt on the first of some tasks that can have one.
// If none can, it says why the first cannot.
func (s *Service) connectFirst(
	ctx context.Context, pending []task.Task, claim task.Claim, crew attempt.Crew,
) (_ *attempt.Connected, err error) {
	if claim.Since, err = s.store.Now(ctx); err != nil {
		return nil, err
	}
	var refusal error
	for _, t := range pending {
		if err := s.runner.RequireTrust(ctx, t); err != nil {
			refusal = cmp.Or(refusal, err)
			continue
		}
		assigned, err := s.claimer.claimFor(ctx, t, claim, crew)
		if err != nil {
			return nil, err
		}
		if denial := assigned.Denial; denial != nil {
			refusal = cmp.Or(refusal, fault.Refused(codeThrottle, "task %s cannot start now: %s", t.ID, denial.Reason))
			continue
		}

		connected, err := s.runner.Connect(ctx, assigned.Lease, crew.Examiners)
		if err == nil && connected.Active() {
			return connected, nil
		}
		if err := errors.Join(err, connected.Close(ctx)); err != nil {
			return nil, err
		}
		ended := connected.Task
		refusal = cmp.Or(refusal, fault.Refused("status", "task %s is %s: %s", t.ID, ended.Status, ended.Reason))
	}
	return nil, refusal
}

// Close returns the task to the queue if it is unfinished, with its work so far, and removes the checkout.
func (s *Session) Close(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	err := errors.Join(s.Attempt.Close(ctx), s.holder.Close(), s.maintenance.Recover(ctx))
	s.maintenance.Tidy(ctx)
	return err
}
