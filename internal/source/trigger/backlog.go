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
	// settle is the silence after which changes get their full firing, and overdue the longest that they wait for it.
	settle, overdue = 500 * time.Millisecond, 5 * time.Second
	// again is how long findings that the throttle held back wait to be offered once more.
	again = 10 * time.Minute
)

// A backlog holds the events that wait for a full firing. It grows with the
// number of files, and not with the number of times that they change.
type backlog struct {
	*Watcher
	settled *time.Timer
	// queued says that there may be tasks to run, and room that some have left the queue.
	queued, room chan struct{}

	mu      sync.Mutex
	changed changes
	moved   moves
	since   time.Time

	// The rest belongs to drain.
	triggers  []capability.Trigger
	listed    time.Time
	shown     map[string]string // the owners of findings, by id
	held      map[string]Event  // by trigger
	heldSince time.Time
}

func newBacklog(w *Watcher) *backlog {
	return &backlog{
		Watcher: w, settled: time.NewTimer(settle), queued: make(chan struct{}, 1), room: make(chan struct{}, 1),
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
	b.settled.Reset(min(settle, overdue-time.Since(b.since)))
}

func (b *backlog) take() []Event {
	b.mu.Lock()
	defer b.mu.Unlock()
	events := b.changed.events()
	if b.moved.committed {
		events = append(events, Event{capability.Trigger{Name: PostCommit}, b.moved.touched})
	}
	b.changed, b.moved, b.since = changes{}, moves{}, time.Time{}
	return events
}

// drain fires one event at a time until the context ends.
func (b *backlog) drain(ctx context.Context) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	events := []Event{{Trigger: capability.Trigger{Name: startup}}, {Trigger: capability.Trigger{Name: capability.AfterScan}}}
	for ctx.Err() == nil {
		for _, e := range events {
			b.fire(ctx, e)
		}
		b.keepTime(ctx)
		events = nil
		select {
		case <-ctx.Done():
		case <-b.settled.C:
			events = b.take()
		case <-b.room:
			events = slices.Collect(maps.Values(b.held))
		case <-ticker.C:
			if b.Now().Sub(b.heldSince) > again {
				events = slices.Collect(maps.Values(b.held))
			}
		}
	}
}

func (b *backlog) keepTime(ctx context.Context) {
	if time.Since(b.listed) > seldom {
		triggers, err := b.Triggers(ctx)
		b.warn(ctx, err)
		b.triggers, b.listed = slices.DeleteFunc(triggers, func(t capability.Trigger) bool { return scheduleOf(t) == nil }), time.Now()
	}
	b.warn(ctx, fireDue(ctx, b.Clone, b.triggers, b.Now(), func(t capability.Trigger) { b.fire(ctx, Event{Trigger: t}) }))
}

func (b *backlog) fire(ctx context.Context, e Event) {
	if slices.ContainsFunc(e.Files, func(path string) bool {
		return tree.Match([]string{config.RepoFile, capability.Dir, capability.PythonDir}, path)
	}) {
		b.listed = time.Time{}
	}
	key := e.String()
	earlier, waits := b.held[key]
	if waits {
		e.Files = union(e.Files, earlier.Files)
	}
	delete(b.held, key)
	result, err := b.Fire(ctx, e)
	if b.warn(ctx, err); err != nil || ctx.Err() != nil {
		return
	}
	b.warn(ctx, result.Fault)
	if slices.ContainsFunc(result.Held, func(h task.Hold) bool { return h.Findings > 0 }) {
		b.held[key], b.heldSince = e, b.Now()
	}
	if e.Name == capability.AfterScan || len(result.Tasks) > 0 {
		nudge(b.queued)
	}
	b.Fired(b.news(e, result))
}

// news drops the findings that an earlier firing or a glance has shown. One that goes away and comes back is news again.
func (b *backlog) news(e Event, result Result) Result {
	present := ids(result.scan.Findings)
	maps.DeleteFunc(b.shown, func(id, owner string) bool {
		asked := owner == "" && len(result.scan.Builtin) > 0 || slices.ContainsFunc(result.scan.Calls, func(c capability.Call) bool { return c.Check == owner })
		return asked && !present[id]
	})
	result.Findings = slices.DeleteFunc(result.Findings, func(f check.Finding) bool {
		_, shown := b.shown[f.ID]
		b.shown[f.ID] = capability.Owner(f)
		return shown || e.saved() && capability.Owner(f) == "" && slices.Contains(e.Files, f.Path)
	})
	return result
}
