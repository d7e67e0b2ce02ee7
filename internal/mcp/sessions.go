package mcp

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/attempt"
)

// sessions are the tasks that a connection has claimed. One that has ended stays, so that its verdict can be asked for again.
type sessions struct {
	mu     sync.Mutex
	byTask map[string]*session
}

// A session is one claimed task, with the app that serves it. It takes one call at a time.
type session struct {
	mu     sync.Mutex
	app    *app.App
	work   *work.Session
	closed bool
}

// openSession claims the first task of an order that may start, with an app of its own.
func openSession(ctx context.Context, template *app.App, order work.Order, agentName string) (_ *session, err error) {
	a := template.Fresh()
	defer func() {
		if err != nil {
			err = errors.Join(err, a.Close(ctx))
		}
	}()
	r, err := a.Repository(ctx)
	if err != nil {
		return nil, err
	}
	service, err := r.Work(ctx, attempt.Warnings(a.Warn))
	if err != nil {
		return nil, err
	}
	chooser, err := r.Chooser(ctx, app.AgentFlags{Agent: agent.None})
	if err != nil {
		return nil, err
	}
	examiner, err := chooser.Examiner(ctx)
	if err != nil {
		return nil, err
	}
	claimed, err := service.Claim(ctx, order, agentName, examiner)
	if err != nil {
		return nil, err
	}
	return &session{app: a, work: claimed}, nil
}

// do takes a step, and closes the session if that ended the attempt.
func (s *session) do(ctx context.Context, step func(*attempt.Connected) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := step(s.work.Attempt)
	if !s.work.Attempt.Active() {
		err = errors.Join(err, s.close(ctx))
	}
	return err
}

// close ends the session, the first time. The caller holds its lock.
func (s *session) close(ctx context.Context) error {
	if s.closed {
		return nil
	}
	s.closed = true
	return errors.Join(s.work.Close(ctx), s.app.Close(ctx))
}

func (all *sessions) add(s *session) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byTask == nil {
		all.byTask = map[string]*session{}
	}
	all.byTask[s.work.Attempt.Task.ID] = s
}

func (all *sessions) forget(id string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	delete(all.byTask, id)
}

func (all *sessions) matching(prefix string) map[string]*session {
	all.mu.Lock()
	defer all.mu.Unlock()
	found := maps.Clone(all.byTask)
	maps.DeleteFunc(found, func(id string, _ *session) bool { return !strings.HasPrefix(id, strings.ToLower(prefix)) })
	return found
}

// with takes a step in the one session whose task's id has a prefix.
func (all *sessions) with(ctx context.Context, prefix string, step func(*attempt.Connected) error) error {
	found := all.matching(prefix)
	ids := slices.Sorted(maps.Keys(found))
	switch len(ids) {
	case 0:
		return fault.Input("id", "this connection holds no task %.40s: get one with task_claim", prefix)
	case 1:
		return found[ids[0]].do(ctx, step)
	}
	return fault.Input("id", "give task_id, as this connection has claimed %s", strings.Join(ids, " and "))
}

// prune forgets the sessions that have ended, or whose leases have.
func (all *sessions) prune(ctx context.Context) (err error) {
	for id, s := range all.matching("") {
		err = errors.Join(err, s.do(ctx, func(a *attempt.Connected) error {
			if err := a.Look(context.WithoutCancel(ctx)); err != nil {
				return err
			}
			if !a.Active() {
				all.forget(id)
			}
			return nil
		}))
	}
	return err
}

func (all *sessions) close(ctx context.Context) (err error) {
	for _, s := range all.matching("") {
		s.mu.Lock()
		err = errors.Join(err, s.close(ctx))
		s.mu.Unlock()
	}
	return err
}
