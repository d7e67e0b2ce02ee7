package trigger

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/capability"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/work/task"
)

const (
	// settleDelay is how long files must stay unchanged before their events are fired.
	settleDelay = 500 * time.Millisecond
	// maxSettleDelay is the longest that events wait while files keep changing.
	maxSettleDelay = 5 * time.Second
	// reofferDelay is how long findings that the throttle held back wait to be offered once more.
	reofferDelay = 10 * time.Minute
)

// A backlog holds the events that wait for a full firing. It grows with the
// number of files, and not with the number of times that they change.
type backlog struct {
	watcher *Watcher
	settled *time.Timer
	// queued says that there may be tasks to run, and room that some have left the queue.
	queued, room chan struct{}

	mu      sync.Mutex
	changed changes
	moved   moves
	since   time.Time // when the oldest of those came

	// Only the goroutine that runs drain uses the fields below.
	triggers  []check.Trigger   // those with a schedule
	listed    time.Time         // when triggers was read
	shown     map[string]string // the rules of findings, by id
	held      map[string]Event  // the events whose findings the throttle held back, by trigger
	heldSince time.Time
}

func newBacklog(w *Watcher) *backlog {
	return &backlog{
		watcher: w, settled: time.NewTimer(settleDelay), queued: make(chan struct{}, 1), room: make(chan struct{}, 1),
		changed: changes{}, shown: map[string]string{}, held: map[string]Event{},
	}
}

func (b *backlog) add(found changes, moved moves) {
	if len(found) == 0 && !moved.committed {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for path, kind := range found {
		b.changed.add(path, kind)
	}
	b.moved = moves{committed: b.moved.committed || moved.committed, touched: union(b.moved.touched, moved.touched)}
	if b.since.IsZero() {
		b.since = time.Now()
	}
	b.settled.Reset(min(settleDelay, maxSettleDelay-time.Since(b.since)))
}

func (b *backlog) take() []Event {
	b.mu.Lock()
	defer b.mu.Unlock()
	events := b.changed.events()
	if b.moved.committed {
		events = append(events, Event{check.Trigger{Name: check.PostCommit}, b.moved.touched})
	}
	b.changed = changes{}
	b.moved = moves{}
	b.since = time.Time{}
	return events
}

// drain fires one event at a time until the context ends.
func (b *backlog) drain(ctx context.Context) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	events := []Event{{Trigger: check.Trigger{Name: check.Startup}}, {Trigger: check.Trigger{Name: check.AfterScan}}}
	for ctx.Err() == nil {
		for _, e := range events {
			b.fire(ctx, e)
		}
		b.fireSchedules(ctx)
		events = nil
		select {
		case <-ctx.Done():
		case <-b.settled.C:
			events = b.take()
		case <-b.room:
			events = slices.Collect(maps.Values(b.held))
		case <-ticker.C:
			if b.watcher.now().Sub(b.heldSince) > reofferDelay {
				events = slices.Collect(maps.Values(b.held))
			}
		}
	}
}

// fireSchedules fires the cron triggers that are due.
func (b *backlog) fireSchedules(ctx context.Context) {
	if time.Since(b.listed) > slowPoll {
		triggers, err := b.watcher.checks.Triggers(ctx)
		b.watcher.warnOf(ctx, err)
		b.triggers = slices.DeleteFunc(triggers, func(t check.Trigger) bool { return scheduleOf(t) == nil })
		b.listed = time.Now()
	}
	fire := func(t check.Trigger) { b.fire(ctx, Event{Trigger: t}) }
	b.watcher.warnOf(ctx, fireDue(ctx, b.watcher.workspaces, b.triggers, b.watcher.now(), fire))
}

func (b *backlog) fire(ctx context.Context, e Event) {
	settings := append(capability.Dirs(), config.RepoFile)
	if slices.ContainsFunc(e.Files, func(path string) bool { return tree.Match(settings, path) }) {
		b.listed = time.Time{}
	}
	key := e.String()
	earlier, waits := b.held[key]
	if waits {
		e.Files = union(e.Files, earlier.Files)
	}
	delete(b.held, key)
	result, err := b.watcher.checks.Fire(ctx, e)
	b.watcher.warnOf(ctx, err)
	if err != nil || ctx.Err() != nil {
		return
	}
	b.watcher.warnOf(ctx, result.Fault)
	if slices.ContainsFunc(result.Held, func(h task.Hold) bool { return h.Findings > 0 }) {
		b.held[key] = e
		b.heldSince = b.watcher.now()
	}
	if e.Name == check.AfterScan || len(result.Tasks) > 0 {
		wake(b.queued)
	}
	b.watcher.display.Fired(b.dropShown(e, result))
}

// dropShown removes the findings that have been shown, by an earlier firing or when their
// file was saved. One that goes away and comes back is shown again.
func (b *backlog) dropShown(e Event, result Result) Result {
	scan := result.scan
	present := check.IDs(scan.Findings)
	maps.DeleteFunc(b.shown, func(id, rule string) bool {
		asked := slices.ContainsFunc(scan.Calls, func(c check.Call) bool { return c.Check == rule })
		return asked && !present[id]
	})
	isOld := func(f check.Finding) bool {
		_, shown := b.shown[f.ID]
		b.shown[f.ID] = f.Rule
		rule, _ := scan.Source(f)
		shownOnSave := e.saved() && !rule.Costly && slices.Contains(e.Files, f.Path)
		return shown || shownOnSave
	}
	result.Findings = slices.DeleteFunc(result.Findings, isOld)
	result.Advice = slices.DeleteFunc(result.Advice, isOld)
	return result
}
