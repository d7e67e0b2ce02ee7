package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/task"
)

// A Fleet has other machines run the tasks of one run.
type Fleet interface {
	// Run names the run in what it spends.
	Run() string
	// HasAgent reports whether the run may use an agent.
	HasAgent() bool
	// Wanted says what a worker has to serve, as the flags of its command.
	Wanted() string
	// Carry sees to it that each pending task is on its way to a worker, and
	// returns those that came back unstarted. One that is given again sets out again.
	Carry(ctx context.Context, pending []task.Task) (returned map[string]Return, err error)
	// Withdraw takes back the tasks that no worker has started.
	Withdraw(ctx context.Context) error
}

// A Return says why the workers did not start a task. Err is set if that was a failure.
type Return struct {
	Denial task.Denial
	Err    error
}

const (
	// followPoll is how often a run looks at what the workers have done.
	followPoll = 250 * time.Millisecond
	// unattended is how long tasks wait before a run says that no worker has come.
	unattended = 5 * time.Second
)

// A follower is a run whose tasks the fleet takes.
type follower struct {
	*dispatcher
	// open holds the run's unfinished tasks as they were last seen. It is nil at first.
	open map[string]task.Task
	// handed holds the tasks that count against --max.
	handed map[string]bool
	// outdated holds the tasks that a person could not land since the run began.
	outdated map[string]bool
	// moved means that a task has ended since the returned ones were last offered.
	moved   bool
	failure error
	said    map[string]bool
}

// follow hands tasks to the fleet and reports on them until none can go on. If it
// is interrupted, the fleet goes on with what it has.
func (d *dispatcher) follow(ctx context.Context) error {
	f := &follower{dispatcher: d, outdated: map[string]bool{}, handed: map[string]bool{}, said: map[string]bool{}}
	d.denials = map[string]*task.Denial{}
	for began := d.Now(); ; {
		start := d.Now()
		running, travelling, err := f.round(ctx)
		switch {
		case err != nil:
			return err
		case running > 0:
		case travelling > 0:
			if len(d.attempted)+len(f.said) == 0 && d.Now().Sub(began) > unattended {
				f.say(attempt.Milestone, "waiting for a free worker like `dojo worker "+d.opts.Fleet.Wanted()+"`")
			}
		case f.late() || f.failure != nil || !f.moved && !d.worthWaiting():
			return cmp.Or(d.opts.Fleet.Withdraw(ctx), f.failure, d.providerFault(), d.fault)
		case f.moved:
			// What held them back may have gone with the tasks that have ended.
			f.moved = false
			clear(d.denials)
			continue
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(min(max(followPoll, 4*d.Now().Sub(start)), unattended)): // a long queue is read less often
		}
	}
}

func (f *follower) late() bool { return !f.opts.Until.IsZero() && f.Now().After(f.opts.Until) }

func (f *follower) say(kind attempt.EventKind, text string) {
	if !f.said[text] {
		f.said[text] = true
		f.Report(attempt.Event{Kind: kind, Text: text})
	}
}

// round brings the queue up to date, and counts the run's tasks that are with a worker or on their way to one.
func (f *follower) round(ctx context.Context) (running, travelling int, err error) {
	if err := errors.Join(f.reap(ctx), f.replenish(ctx)); err != nil {
		return 0, 0, err
	}
	tasks, err := f.Store.List(ctx, task.Pending, task.Claimed, task.Running)
	if err != nil {
		return 0, 0, err
	}
	tasks = slices.DeleteFunc(tasks, func(t task.Task) bool { return !f.selects(t) })
	if err := f.observe(ctx, tasks); err != nil {
		return 0, 0, err
	}
	prioritize(tasks)
	var pending []task.Task
	for _, t := range tasks {
		switch {
		case t.Status.Leased():
			running++
		case f.denials[t.ID] != nil || f.late():
		case f.outdated[t.ID] || slices.Contains(f.ahead, t.ID):
			f.denials[t.ID] = needsNewer()
		case f.opts.Max > 0 && len(f.handed) >= f.opts.Max && !f.handed[t.ID]:
			f.denials[t.ID] = &task.Denial{Reason: fmt.Sprintf("this run has reached --max %d", f.opts.Max), Final: true}
		case f.opts.Max == 0 || !t.Waiting:
			f.handed[t.ID], pending = true, append(pending, t)
		}
	}
	// After a failure that other tasks would meet too, only those under way go on.
	if f.failure != nil {
		return running, 0, f.opts.Fleet.Withdraw(ctx)
	}
	returned, err := f.opts.Fleet.Carry(ctx, pending)
	for _, t := range pending {
		if back, ok := returned[t.ID]; ok {
			f.denials[t.ID], f.failure = &back.Denial, cmp.Or(f.failure, back.Err)
		} else if !t.Waiting {
			travelling++
		}
	}
	return running, travelling, err
}

// observe reports how the run's tasks have changed, given those that are now unfinished.
func (f *follower) observe(ctx context.Context, now []task.Task) error {
	before, ended := f.open, maps.Clone(f.open)
	f.open = map[string]task.Task{}
	for _, t := range now {
		f.open[t.ID], f.seen[t.ID] = t, true
		delete(ended, t.ID)
	}
	finished, err := f.Store.Some(ctx, slices.Collect(maps.Keys(ended)))
	for _, t := range slices.Concat(now, finished) {
		was, known := before[t.ID]
		if before != nil && t.Status == task.Pending && t.Conflicted() && (!known || !was.Conflicted()) {
			f.outdated[t.ID] = true
		}
		taken := t.Lease != was.Lease && (known || t.Status.Leased())
		if taken {
			f.Report(attempt.Event{Kind: attempt.Step, Task: t, Text: t.Agent + " on " + t.Host()})
			if !slices.Contains(f.attempted, t.ID) {
				f.attempted = append(f.attempted, t.ID)
			}
		}
		if !t.Status.Leased() && (taken || was.Status.Leased()) {
			f.moved = true
			f.Report(attempt.Event{Kind: attempt.Ended, Task: t})
		}
		// A worker may have been turning the task down since before this run.
		if t.Status == task.Pending && !t.Waiting && t.Reason != was.Reason && t.Reason != "" && (known || t.Declined()) {
			f.say(attempt.Warning, t.Reason)
		}
	}
	return err
}
