package work

import (
	"cmp"
	"context"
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
	// Origin is where the run's tasks start.
	Origin() attempt.Origin
	// HasAgent reports whether the run may use an agent.
	HasAgent() bool
	// Wanted says what a worker has to serve, as the flags of its command.
	Wanted() string
	// Carry makes sure that each pending task is queued for a worker.
	// A task that was returned is queued again if it is passed again.
	Carry(ctx context.Context, pending []task.Task) (Replies, error)
	// Withdraw takes back the tasks that no worker has started.
	Withdraw(ctx context.Context) error
}

// Replies are what the workers have said of the tasks that they have not started, by id.
type Replies struct {
	// Returned tasks have come back.
	Returned map[string]Return
	// Declined tasks are still queued, though one worker has given a reason that it cannot take them.
	Declined map[string]string
}

// A Return says why the workers did not start a task. Err is set if that was a failure.
type Return struct {
	Denial *task.Denial
	Err    error
}

const (
	// followPoll is how often a run looks at what the workers have done.
	followPoll = 250 * time.Millisecond
	// longestPoll is the most that a slow round stretches that to.
	longestPoll = 5 * time.Second
	// noWorkerDelay is how long tasks wait before a run says that no worker has come.
	noWorkerDelay = 5 * time.Second
)

// A follower hands a run's tasks to a fleet, and reports on them.
type follower struct {
	run   *run
	fleet Fleet

	// unfinished holds the run's unfinished tasks as they were last seen. It is nil at first.
	unfinished map[string]task.Task
	// handed holds the tasks that count against --max.
	handed map[string]bool
	// outdated holds the tasks that an accept has sent back since the run began. They need a newer commit than the run's.
	outdated map[string]bool
	// anyEnded means that a task has ended since the returned ones were last offered.
	anyEnded bool
	// failure is the first error that other tasks would meet too.
	failure error
	// said holds the texts that have been reported.
	said map[string]bool
}

func newFollower(r *run, fleet Fleet) *follower {
	return &follower{run: r, fleet: fleet, handed: map[string]bool{}, outdated: map[string]bool{}, said: map[string]bool{}}
}

// loop follows the tasks until none can go on, or ctx ends.
func (f *follower) loop(ctx context.Context) error {
	now := f.run.now
	began := now()
	for {
		roundBegan := now()
		running, queued, err := f.round(ctx)
		if err != nil {
			return err
		}
		f.run.surveyed = true
		switch {
		case running > 0:
			// Wait for the workers.
		case queued > 0:
			silent := len(f.run.attempted) == 0 && len(f.said) == 0
			if silent && now().Sub(began) > noWorkerDelay {
				f.say(attempt.Milestone, "waiting for a free worker like `dojo worker "+f.fleet.Wanted()+"`")
			}
		case f.run.pastDeadline(), f.failure != nil, !f.anyEnded && !f.run.worthWaiting():
			return cmp.Or(f.fleet.Withdraw(ctx), f.failure, f.run.providerFault(), f.run.feed.fault())
		case f.anyEnded:
			// What held them back may have gone with the tasks that have ended.
			f.anyEnded = false
			clear(f.run.denials)
			continue
		}

		// A long queue is read less often.
		pause := min(max(followPoll, 4*now().Sub(roundBegan)), longestPoll)
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause):
		}
	}
}

// say reports a text, the first time.
func (f *follower) say(kind attempt.EventKind, text string) {
	if !f.said[text] {
		f.said[text] = true
		f.run.report(attempt.Event{Kind: kind, Text: text})
	}
}

// round brings the queue up to date, and counts the run's tasks that a worker has, and those queued for one.
func (f *follower) round(ctx context.Context) (running, queued int, err error) {
	tasks, err := f.refresh(ctx)
	if err != nil {
		return 0, 0, err
	}
	var toCarry []task.Task
	for _, t := range tasks {
		if t.Status.Leased() {
			running++
		} else if f.handOver(t) {
			toCarry = append(toCarry, t)
		}
	}
	// After a failure that other tasks would meet too, only those under way go on.
	if f.failure != nil {
		return running, 0, f.fleet.Withdraw(ctx)
	}

	replies, err := f.fleet.Carry(ctx, toCarry)
	for _, t := range toCarry {
		if back, returned := replies.Returned[t.ID]; returned {
			f.run.deny(t.ID, back.Denial)
			f.failure = cmp.Or(f.failure, back.Err)
		} else if !t.Waiting {
			queued++
		}
		if reason := replies.Declined[t.ID]; reason != "" {
			f.say(attempt.Warning, reason)
		}
	}
	return running, queued, err
}

// refresh brings the queue up to date, and returns the run's unfinished tasks in the order to try them.
func (f *follower) refresh(ctx context.Context) ([]task.Task, error) {
	if err := f.run.reap(ctx); err != nil {
		return nil, err
	}
	questions, err := f.run.replenish(ctx)
	if err == nil && f.fleet.HasAgent() {
		err = f.run.reopen(ctx, questions)
	}
	if err != nil {
		return nil, err
	}

	tasks, err := f.run.store.List(ctx, task.Pending, task.Claimed, task.Running)
	if err != nil {
		return nil, err
	}
	tasks = f.run.selection.filter(tasks)
	if err := f.observe(ctx, tasks); err != nil {
		return nil, err
	}
	prioritize(tasks)
	return tasks, nil
}

// handOver reports whether a pending task goes to the fleet, and otherwise notes any new reason that it does not.
func (f *follower) handOver(t task.Task) bool {
	switch {
	case f.run.denials[t.ID] != nil || f.run.pastDeadline():
		// It has its reason already, or needs none.
	case f.outdated[t.ID] || task.Contains(f.run.feed.ahead, t.ID):
		f.run.denials[t.ID] = denyOutdated()
	case f.run.atMax(len(f.handed)) && !f.handed[t.ID]:
		f.run.denials[t.ID] = f.run.denyOverMax()
	case f.run.opts.Max > 0 && t.Waiting:
		// It must not use up the place of a task that could run now.
	default:
		f.handed[t.ID] = true
		return true
	}
	return false
}

// observe reports how the run's tasks have changed, given those that are now unfinished.
func (f *follower) observe(ctx context.Context, unfinished []task.Task) error {
	before := f.unfinished
	ended := maps.Clone(f.unfinished)
	f.unfinished = map[string]task.Task{}
	for _, t := range unfinished {
		f.unfinished[t.ID] = t
		f.run.seen[t.ID] = true
		delete(ended, t.ID)
	}
	finished, err := f.run.store.Some(ctx, slices.Collect(maps.Keys(ended)))

	for _, t := range slices.Concat(unfinished, finished) {
		was, known := before[t.ID]
		newlyConflicted := t.Status == task.Pending && t.Conflicted() && !was.Conflicted()
		if before != nil && newlyConflicted {
			f.outdated[t.ID] = true
		}
		f.reportChange(t, was, known)
	}
	return err
}

// reportChange reports what has happened to a task since it was last seen, as was. If it is not known, was is the zero task.
func (f *follower) reportChange(t, was task.Task, known bool) {
	taken := t.Lease != was.Lease && (known || t.Status.Leased())
	if taken {
		f.run.report(attempt.Event{Kind: attempt.Step, Task: t, Text: t.Agent + " on " + t.Host()})
		f.run.tookOn(t.ID)
	}
	if !t.Status.Leased() && (taken || was.Status.Leased()) {
		f.anyEnded = true
		f.run.report(attempt.Event{Kind: attempt.Ended, Task: t})
	}

	newReason := known && t.Reason != "" && t.Reason != was.Reason
	if newReason && t.Status == task.Pending && !t.Waiting {
		f.say(attempt.Warning, t.Reason)
	}
}
