package work

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/capability"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/task"
)

// poll is how often a run looks for what other processes and people have changed.
const poll = 2 * time.Second

// A dispatcher is one run. Only the goroutine that calls loop touches it.
type dispatcher struct {
	*Service
	opts   Options
	holder string
	since  time.Time

	checked string // the commit that report is about
	report  capability.Scan
	// fault is of a check, and stops only the tasks that are parked for needing it.
	fault  error
	parked map[string]bool
	held   []task.Hold
	// waiting and ahead are as in [task.Queued].
	waiting []check.Finding
	ahead   []string

	adapter agent.Adapter
	whyNone string
	chosen  bool

	running, fixing int
	done            chan outcome
	// denials says why each pending task was not started in the latest round.
	denials   map[string]*task.Denial
	untrusted []string
	seen      map[string]bool
	attempted []string
	awaited   string
}

type outcome struct {
	task    task.Task
	builtin bool
	err     error
}

// loop starts what it can, and again whenever a task ends. After an error it
// starts nothing more, and returns when the running tasks have ended.
func (d *dispatcher) loop(parent context.Context) (failure error) {
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	if !d.opts.Until.IsZero() {
		defer time.AfterFunc(d.opts.Until.Sub(d.Now()), cancel).Stop()
	}
	d.done, d.parked = make(chan outcome), map[string]bool{}
	for {
		if failure == nil && ctx.Err() == nil {
			if err := d.round(ctx); ctx.Err() == nil {
				failure = err
			}
		}
		stopping := failure != nil || ctx.Err() != nil
		if d.running == 0 && (stopping || !d.worthWaiting()) {
			return cmp.Or(context.Cause(parent), failure, d.Trust.Require("the queue", d.untrusted), d.providerFault(), d.fault)
		}
		var tick <-chan time.Time
		var ended <-chan struct{}
		if !stopping {
			tick, ended = time.After(poll), ctx.Done()
		}
		select {
		case <-tick:
		case <-ended:
		case o := <-d.done:
			if d.running--; o.builtin {
				d.fixing--
			}
			d.Report(attempt.Event{Kind: attempt.Ended, Task: o.task})
			if _, code := fault.Of(o.err); code == "capability" && o.task.Spec.Call != nil {
				d.fault, d.parked[o.task.Spec.Call.Check] = cmp.Or(d.fault, o.err), true
			} else {
				failure = cmp.Or(failure, o.err)
			}
		}
	}
}

// round brings the queue up to date and starts every task that may start.
func (d *dispatcher) round(ctx context.Context) error {
	if err := d.reap(ctx); err != nil {
		return err
	}
	// Each claim makes room in the queue, so filling and claiming alternate until neither does anything.
	for again := true; again; {
		if err := d.replenish(ctx); err != nil {
			return err
		}
		pending, err := d.pending(ctx)
		if err != nil {
			return err
		}
		for _, t := range pending {
			d.seen[t.ID] = true
		}
		before := d.running
		if err := d.startAll(ctx, pending); err != nil {
			return err
		}
		again = d.running > before && len(d.held) > 0
	}
	return nil
}

func (d *dispatcher) reap(ctx context.Context) error {
	released, err := d.Store.Reap(ctx, d.Workspaces.Gone)
	for _, t := range released {
		d.Report(attempt.Event{Kind: attempt.Warning, Task: t, Text: t.Reason})
	}
	return err
}

func (d *dispatcher) startAll(ctx context.Context, pending []task.Task) error {
	d.denials, d.untrusted = map[string]*task.Denial{}, nil
	var general *task.Denial
	for _, t := range pending {
		var denial *task.Denial
		var err error
		switch {
		case !d.Trust.Trusted(t.Spec.Trust()):
			denial, d.untrusted = &task.Denial{Reason: "its acceptance command needs `dojo trust`", Final: true}, append(d.untrusted, t.Spec.Trust()...)
		case t.Spec.Call != nil && (d.parked[t.Spec.Call.Check] || d.report.Faults[t.Spec.Call.Check] != ""):
			denial = &task.Denial{Reason: "the check " + t.Spec.Call.Check + " gives no result: see `dojo capabilities`", Final: true}
		case slices.Contains(d.ahead, t.ID):
			denial = needsNewer()
		case t.Waiting:
		case d.opts.Max > 0 && len(d.attempted) >= d.opts.Max && !slices.Contains(d.attempted, t.ID):
			denial = &task.Denial{Reason: fmt.Sprintf("this run has reached --max %d", d.opts.Max), Final: true}
		case d.running >= cmp.Or(d.opts.Parallel, d.Config.Work.MaxConcurrentAgents), !t.Fixable && d.fixing > 0:
		case !t.Fixable && general != nil:
			denial = general
		default:
			denial, err = d.start(ctx, t)
		}
		if err != nil {
			return err
		}
		if denial != nil && denial.General {
			general = denial
		}
		d.denials[t.ID] = denial
	}
	return nil
}

func (d *dispatcher) start(ctx context.Context, t task.Task) (*task.Denial, error) {
	lease, denial, err := d.Lease(ctx, t, task.Claim{Holder: d.holder, Since: d.since, BudgetUSD: d.opts.BudgetUSD}, d.choose)
	if lease == nil {
		return denial, err
	}
	builtin := lease.Task.Agent == task.Builtin
	if !slices.Contains(d.attempted, t.ID) {
		d.attempted = append(d.attempted, t.ID)
	}
	if d.running++; builtin {
		d.fixing++
	}
	go func(adapter agent.Adapter) {
		ended, err := d.Do(ctx, lease, adapter)
		d.done <- outcome{ended, builtin, err}
	}(d.adapter)
	return nil, nil
}

// choose finds the agent, the first time that one is needed.
func (d *dispatcher) choose(ctx context.Context) (_ agent.Adapter, whyNone string, err error) {
	if d.chosen {
		return d.adapter, d.whyNone, nil
	}
	d.chosen = true
	d.adapter, d.whyNone, err = d.opts.Agent(ctx)
	if d.adapter != nil && d.opts.BudgetUSD > 0 && !d.adapter.ReportsCost() {
		d.Report(attempt.Event{Kind: attempt.Warning, Text: d.adapter.Name() +
			" reports no cost, so --budget cannot hold it; work.tokens_per_task, work.tokens_per_day and work.timeout do"})
	}
	return d.adapter, d.whyNone, err
}

func (d *dispatcher) hasAgent(ctx context.Context) (bool, error) {
	if d.opts.Fleet != nil {
		return d.opts.Fleet.HasAgent(), nil
	}
	adapter, _, err := d.choose(ctx)
	return adapter != nil, err
}
