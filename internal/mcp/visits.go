package mcp

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/sys/fault"
)

// visits are the tasks that a connection has claimed. One that has ended stays, so that its verdict can be asked for again.
type visits struct {
	mu     sync.Mutex
	byTask map[string]*visit
}

// A visit takes one call at a time.
type visit struct {
	mu sync.Mutex
	*app.Visit
}

func (all *visits) add(v *app.Visit) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byTask == nil {
		all.byTask = map[string]*visit{}
	}
	all.byTask[v.Task.ID] = &visit{Visit: v}
}

func (all *visits) matching(prefix string) map[string]*visit {
	all.mu.Lock()
	defer all.mu.Unlock()
	found := maps.Clone(all.byTask)
	maps.DeleteFunc(found, func(id string, _ *visit) bool { return !strings.HasPrefix(id, strings.ToLower(prefix)) })
	return found
}

// with takes a step in the one visit whose task's id has a prefix.
func (all *visits) with(ctx context.Context, prefix string, step func(*app.Visit) error) error {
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

// do takes a step, and closes the visit if that ended it.
func (v *visit) do(ctx context.Context, step func(*app.Visit) error) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	err := step(v.Visit)
	if !v.Active() {
		err = errors.Join(err, v.Close(ctx))
	}
	return err
}

// prune forgets the visits that have ended, or whose leases have.
func (all *visits) prune(ctx context.Context) (err error) {
	for id, v := range all.matching("") {
		err = errors.Join(err, v.do(ctx, func(v *app.Visit) error {
			if err := v.Look(context.WithoutCancel(ctx)); err != nil || v.Active() {
				return err
			}
			all.mu.Lock()
			defer all.mu.Unlock()
			delete(all.byTask, id)
			return nil
		}))
	}
	return err
}

func (all *visits) close(ctx context.Context) (err error) {
	for _, v := range all.matching("") {
		err = errors.Join(err, v.do(ctx, func(v *app.Visit) error { return v.Close(ctx) }))
	}
	return err
}
