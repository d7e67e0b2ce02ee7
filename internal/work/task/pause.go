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

// ends is zero for a fault that only a person can mend.
func (p Pause) ends() time.Time {
	switch {
	case p.ResetsAt.After(p.At.Time):
		return p.ResetsAt.Time
	case p.Kind == agent.Login || p.Kind == agent.Startup:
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

// Pause keeps every process from using a provider, which has failed under the lease.
func (l *Lease) Pause(ctx context.Context, provider string, f agent.Fault) error {
	_, err := l.update(ctx, func(x tx, _ *Task) {
		x.Exec("set_pause", x.repo, provider, f.Kind, f.Message, db.Time(&x.now), db.Time(&f.ResetsAt))
	})
	return err
}

// Paused returns the message of the pause that keeps the lease's holder from a provider, or "" if there is none.
func (l *Lease) Paused(ctx context.Context, provider string) (string, error) {
	return read(ctx, l.store, func(x tx) (string, error) {
		pause, _ := x.pauseOn(provider, l.claim.Since)
		return pause.Message, nil
	})
}

func (x tx) pauseOn(provider string, since time.Time) (_ Pause, paused bool) {
	for _, pause := range x.pauses() {
		if pause.Provider == provider && pause.holds(x.now, since) {
			return pause, true
		}
	}
	return Pause{}, false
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
