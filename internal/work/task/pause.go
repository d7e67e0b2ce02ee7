package task

import (
	"context"
	"slices"
	"time"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/db"
)

// backoff is how long a provider is left alone after a fault that gives no time of its own.
const backoff = 5 * time.Minute

// A Pause keeps tasks from a provider that has failed.
type Pause struct {
	Provider string          `json:"provider"`
	Kind     agent.FaultKind `json:"kind"`
	Message  string          `json:"message"`
	At       Stamp           `json:"at"`
	ResetsAt Stamp           `json:"resets_at"`
}

// ends is zero for a login fault, which only a person can mend.
func (p Pause) ends() time.Time {
	switch {
	case p.ResetsAt.After(p.At.Time):
		return p.ResetsAt.Time
	case p.Kind == agent.Login:
		return time.Time{}
	}
	return p.At.Add(backoff)
}

// holds reports whether the pause binds a process that began at since. One
// begun after the fault tries again, as the person may have mended it, unless
// the provider has said when to come back.
func (p Pause) holds(now, since time.Time) bool {
	if since.After(p.At.Time) && !p.ResetsAt.After(p.At.Time) {
		return false
	}
	return p.ends().IsZero() || now.Before(p.ends())
}

// Pause keeps every process from claiming tasks for the lease's provider, which has failed.
func (l *Lease) Pause(ctx context.Context, f agent.Fault) error {
	_, err := l.update(ctx, func(x tx, t *Task) {
		x.Exec("set_pause", x.repo, t.Agent, f.Kind, f.Message, db.Time(&x.now), db.Time(&f.ResetsAt))
	})
	return err
}

// Resume lifts a provider's pause, and reports whether there was one.
func (s *Store) Resume(ctx context.Context, provider string) (paused bool, err error) {
	err = s.write(ctx, func(x tx) error {
		paused = x.Exec("delete_pause", x.repo, provider) > 0
		return nil
	})
	return paused, err
}

// Pauses returns the pauses that would bind a process that began now.
func (s *Store) Pauses(ctx context.Context) ([]Pause, error) {
	return read(ctx, s, func(x tx) ([]Pause, error) {
		return slices.DeleteFunc(x.pauses(), func(p Pause) bool { return !p.holds(x.now, x.now) }), nil
	})
}

func (x tx) pauses() []Pause {
	return db.Rows(x.Tx, func(p *Pause) []any {
		return []any{&p.Provider, &p.Kind, &p.Message, db.Time(&p.At.Time), db.Time(&p.ResetsAt.Time)}
	}, "pauses", x.repo)
}
