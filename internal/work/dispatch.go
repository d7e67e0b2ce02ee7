package work

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/trust"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/task"
)

// pollInterval is how often a run looks for what other processes and people have changed.
const pollInterval = 2 * time.Second

// A dispatcher does a run's tasks in this process. Only the goroutine that calls loop touches it.
type dispatcher struct {
	run      *run
	claimer  *Claimer
	runner   *attempt.Runner
	trust    trust.Store
	agent    *runAgent
	holder   string
	parallel int

	// running counts the tasks under way, and fixing those of them that the built-in fixer does.
	running, fixing int
	ended           chan ending
	// untrusted holds the acceptance commands that kept tasks from starting in the latest round.
	untrusted []string
	// brokenRules names the rules that gave no result during a task, and ruleFault is the first such error.
	// It stops only the tasks that need those rules.
	brokenRules map[string]bool
	ruleFault   error
}

// An ending is sent when a task's lease has ended, with the task as it then stands.
type ending struct {
	task    task.Task
	builtin bool
	err     error
}

func (s *Service) newDispatcher(r *run, holder string, agents Chooser) *dispatcher {
	return &dispatcher{
		run: r, claimer: s.claimer, runner: s.runner, trust: s.trust, holder: holder,
		agent:    &runAgent{chooser: agents, budgeted: r.opts.BudgetUSD > 0, report: s.report},
		parallel: cmp.Or(r.opts.Parallel, s.config.Work.MaxConcurrentAgents),
		ended:    make(chan ending), brokenRules: map[string]bool{},
	}
}

// loop starts what it can, and again whenever a task ends. After an error it
// starts nothing more, and returns when the running tasks have ended.
func (d *dispatcher) loop(parent context.Context) error {
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	if until := d.run.opts.Until; !until.IsZero() {
		timer := time.AfterFunc(until.Sub(d.run.now()), cancel)
		defer timer.Stop()
	}

	var failure error
	for {
		if d.run.pastDeadline() {
			cancel()
		}
		if failure == nil && ctx.Err() == nil {
			// An error that comes after the context has ended is due to that, and is no failure.
			err := d.round(ctx)
			if ctx.Err() == nil {
				failure = err
				d.run.surveyed = d.run.surveyed || err == nil
			}
		}
		stopping := failure != nil || ctx.Err() != nil
		if d.running == 0 && (stopping || !d.run.worthWaiting()) {
			return cmp.Or(context.Cause(parent), failure, d.obstacle())
		}

		var tick <-chan time.Time
		var interrupted <-chan struct{}
		if !stopping {
			tick, interrupted = time.After(pollInterval), ctx.Done()
		}
		select {
		case <-tick:
		case <-interrupted:
		case e := <-d.ended:
			failure = cmp.Or(failure, d.noteEnd(e))
		}
	}
}

// obstacle returns an error for what has kept some tasks from starting, if the person has to put that right.
func (d *dispatcher) obstacle() error {
	return cmp.Or(d.trust.Require("the queue", d.untrusted), d.run.providerFault(), d.run.feed.fault(), d.ruleFault)
}

// noteEnd takes note that a task has ended. It returns the task's error if other tasks would meet that too.
func (d *dispatcher) noteEnd(e ending) error {
	d.running--
	if e.builtin {
		d.fixing--
	}
	d.run.report(attempt.Event{Kind: attempt.Ended, Task: e.task})

	call, reported := e.task.Spec.Reporter()
	if reported && fault.HasCode(e.err, check.CodeNoResult) {
		d.brokenRules[call.Check] = true
		d.ruleFault = cmp.Or(d.ruleFault, e.err)
		return nil
	}
	return e.err
}

// round brings the queue up to date and starts every task that may start.
func (d *dispatcher) round(ctx context.Context) error {
	if err := d.run.reap(ctx); err != nil {
		return err
	}
	// Each claim makes room in the queue, so filling and claiming alternate until neither does anything.
	for {
		if err := d.replenish(ctx); err != nil {
			return err
		}
		before := d.running
		if err := d.startAll(ctx); err != nil {
			return err
		}
		if d.running == before || len(d.run.feed.latest.Held) == 0 {
			return nil
		}
	}
}

// replenish brings the queue up to date, and makes the selected questions pending if there is an agent to ask.
func (d *dispatcher) replenish(ctx context.Context) error {
	questions, err := d.run.replenish(ctx)
	if err != nil || len(questions) == 0 {
		return err
	}
	// With no agent to ask, they stay questions for the person.
	choice, err := d.agent.Choose(ctx)
	if err != nil || choice.Adapter == nil {
		return err
	}
	return d.run.reopen(ctx, questions)
}

// startAll starts the pending tasks that may start, and records why each of the others may not.
func (d *dispatcher) startAll(ctx context.Context) error {
	pending, err := d.run.selection.pending(ctx, d.run.store)
	if err != nil {
		return err
	}
	for _, t := range pending {
		d.run.seen[t.ID] = true
	}
	clear(d.run.denials)
	d.untrusted = nil

	// forAgents is the latest denial that holds for every task which needs an agent.
	var forAgents *task.Denial
	for _, t := range pending {
		denial := d.denyUnrunnable(t)
		switch {
		case denial != nil, t.Waiting, !d.hasRoomFor(t):
			// It cannot start in this round.
		case forAgents != nil && !t.Fixable:
			denial = forAgents
		default:
			if denial, err = d.start(ctx, t); err != nil {
				return err
			}
		}
		if denial == nil {
			continue
		}
		d.run.deny(t.ID, denial)
		if denial.Kind.HoldsAgents() {
			forAgents = denial
		}
	}
	return nil
}

// denyUnrunnable denies a task that this run cannot do, whatever the store would say.
func (d *dispatcher) denyUnrunnable(t task.Task) *task.Denial {
	call, _ := t.Spec.Reporter()
	isNewToRun := !t.Waiting && !slices.Contains(d.run.attempted, t.ID)
	switch {
	case !d.trust.Trusted(t.Spec.Trust()):
		d.untrusted = append(d.untrusted, t.Spec.Trust()...)
		return task.Deny(task.Unrunnable, "its acceptance command needs `dojo trust`")
	case d.brokenRules[call.Check] || d.run.feed.scan.Faults[call.Check] != "":
		return task.Deny(task.Unrunnable, "the check %s gives no result: see `dojo capabilities`", call.Check)
	case task.Contains(d.run.feed.ahead, t.ID):
		return denyOutdated()
	case isNewToRun && d.run.atMax(len(d.run.attempted)):
		return d.run.denyOverMax()
	}
	return nil
}

// hasRoomFor reports whether a slot is free for a task. Agents wait until the built-in fixes are done.
func (d *dispatcher) hasRoomFor(t task.Task) bool {
	return d.running < d.parallel && (t.Fixable || d.fixing == 0)
}

// start claims a task and runs it in a goroutine of its own, or returns why it cannot be claimed.
func (d *dispatcher) start(ctx context.Context, t task.Task) (*task.Denial, error) {
	claim := task.Claim{Holder: d.holder, Since: d.run.since, BudgetUSD: d.run.opts.BudgetUSD}
	assigned, err := d.claimer.Claim(ctx, t, claim, d.agent)
	if assigned.Lease == nil {
		return assigned.Denial, err
	}

	builtin := assigned.Crew.Agent == nil
	d.running++
	if builtin {
		d.fixing++
	}
	d.run.tookOn(t.ID)
	if started := d.run.opts.Started; started != nil {
		started(t.ID)
	}
	go func() {
		ended, err := d.runner.Do(ctx, assigned.Lease, assigned.Crew)
		d.ended <- ending{task: ended, builtin: builtin, err: err}
	}()
	return nil, nil
}
