package app

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/task"
)

// warnings passes on the events that the person should see even when no run is shown.
func (r *Repository) warnings(e attempt.Event) {
	if e.Kind == attempt.Warning {
		r.app.Warn(strings.TrimSpace(e.Task.ID + " " + e.Text))
	}
}

// Spawn runs the first task of an order to its end, with the agent that
// [App.Chooser] picks without asking. It calls started as soon as the work is
// under way. If it cannot get under way, the error says why.
func (r *Repository) Spawn(ctx context.Context, o Order, agentName string, started func(id string)) error {
	service, target, err := r.target(ctx, o)
	if err != nil {
		return err
	}
	pending, err := service.Pick(ctx, target)
	if err != nil {
		return err
	}
	chooser, err := r.app.Chooser(ctx, agentName, nil)
	if err != nil {
		return err
	}
	id := pending[0].ID
	start := sync.OnceFunc(func() { started(id) })
	result, err := r.Work(ctx, work.Options{IDs: []string{id}, Agent: chooser.Choose}, func(e attempt.Event) {
		if r.warnings(e); e.Kind == attempt.Step {
			start()
		}
	})
	if at := slices.IndexFunc(result.Tasks, func(t task.Task) bool { return t.ID == id }); err == nil && at >= 0 && len(result.Attempted) == 0 {
		reason := result.Tasks[at].Reason
		if len(result.Held) > 0 {
			reason = result.Held[0].Reason
		}
		return fault.Refused("throttle", "task %s is %s, and cannot start now: %s", id, result.Tasks[at].Status, reason)
	}
	return err
}

// A Visit is a task that a connected agent does itself.
type Visit struct {
	*attempt.Guest
	repo   *Repository
	holder *workspace.Holder
	closed bool
}

// Claim leases the first task of an order that may start to a connected agent.
// It is safe for concurrent use. The caller closes the visit.
func (a *App) Claim(ctx context.Context, o Order, agentName string) (_ *Visit, err error) {
	v, fresh := &Visit{}, a.Fresh()
	if v.repo, err = fresh.Repository(ctx); err != nil {
		return nil, err
	}
	service, target, err := v.repo.target(ctx, o)
	if err == nil {
		v.holder, err = v.repo.workspaces.Enter(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, fresh.Close(ctx))
	}
	if v.Guest, err = service.Admit(ctx, target, v.holder.Name, agentName); err != nil {
		return nil, errors.Join(err, v.holder.Close(), fresh.Close(ctx))
	}
	return v, nil
}

// Close returns the task to the queue if it is unfinished, and leaves nothing behind but its work.
func (v *Visit) Close(ctx context.Context) error {
	if v.closed {
		return nil
	}
	ctx, v.closed = context.WithoutCancel(ctx), true
	lander := v.repo.lander()
	err := errors.Join(v.Guest.Close(ctx), v.holder.Close(), lander.Recover(ctx))
	lander.Tidy(ctx)
	return errors.Join(err, v.repo.app.Close(ctx))
}

// OwnTask returns the task whose agent started this process, or "". Some CLIs
// hand on no environment, so standing in the task's checkout counts too.
func (a *App) OwnTask(ctx context.Context) string {
	if id := a.getenv("DOJO_TASK"); id != "" {
		return id
	}
	r, err := a.Repository(ctx)
	if err != nil {
		return ""
	}
	id, _ := task.ParseRef("/" + strings.TrimPrefix(filepath.Base(r.Git.Root), r.workspaces.Mark("")))
	return id
}

// underWay returns a running task, and its runner under the settings that it
// was claimed with, which its agent cannot touch.
func (r *Repository) underWay(ctx context.Context, id string) (*attempt.Runner, task.Task, error) {
	store, err := r.Tasks(ctx)
	if err != nil {
		return nil, task.Task{}, err
	}
	t, err := store.Get(ctx, id)
	if err != nil {
		return nil, t, err
	}
	if t.Status != task.Running || !r.workspaces.Has(t.Ref("")) {
		return nil, t, fault.Input("status", "task %s is %s, and no agent is at work on it in this clone", t.ID, t.Status)
	}
	cfg, err := store.ClaimedUnder(ctx, t.ID)
	if err != nil {
		return nil, t, err
	}
	r.config = &cfg
	judge, err := r.Referee(ctx)
	return &attempt.Runner{Referee: judge, Store: store, Workspaces: r.workspaces}, t, err
}

// Preview judges the work so far on a running task, and records nothing.
func (r *Repository) Preview(ctx context.Context, id string) (referee.Receipt, error) {
	runner, t, err := r.underWay(ctx, id)
	if err != nil {
		return referee.Receipt{}, err
	}
	commit, err := runner.Peek(ctx, t)
	if err != nil {
		return referee.Receipt{}, err
	}
	return runner.Judge(ctx, t.Base, commit, t.Spec.Options())
}

// CheckWork checks the work so far on a running task. It reads a snapshot,
// since git must not be run on the word of a checkout that an agent controls.
func (r *Repository) CheckWork(ctx context.Context, id string, types, paths []string) (check.Report, error) {
	runner, t, err := r.underWay(ctx, id)
	if err != nil {
		return check.Report{}, err
	}
	if types, err = r.Types(ctx, types); err != nil {
		return check.Report{}, err
	}
	commit, err := runner.Peek(ctx, t)
	if err != nil {
		return check.Report{}, err
	}
	files, err := r.Trees.Commit(ctx, commit)
	if err != nil {
		return check.Report{}, err
	}
	for _, path := range paths {
		if err := mustMatch(files, path); err != nil {
			return check.Report{}, err
		}
	}
	rules := slices.DeleteFunc(runner.Rules, func(rule check.Rule) bool { return len(types) > 0 && !slices.Contains(types, rule.Type) })
	opts := check.Options{Paths: paths, Ignore: r.config.Check.Ignore, Thresholds: r.config.Check.Thresholds}
	scan, err := r.checks.Scan(ctx, files, rules, r.checks.ForScan(types), opts)
	return scan.Report, err
}
