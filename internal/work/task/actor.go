package task

import (
	"context"
	"fmt"
	"slices"

	"github.com/dojo/dojo/internal/sys/db"
)

// An ActorStatus is what an actor is doing.
type ActorStatus string

// The statuses of an actor. They are derived from its lease.
const (
	ActorReady   ActorStatus = "ready"
	ActorRunning ActorStatus = "running"
	ActorStuck   ActorStatus = "stuck"
	ActorDead    ActorStatus = "dead"
)

// An Actor is a named slot for an agent in one posture. It holds one task at a time.
type Actor struct {
	ID      string      `json:"id"`
	Posture string      `json:"posture"`
	Status  ActorStatus `json:"status"`
	Task    string      `json:"task"`
	Cwd     string      `json:"cwd"`
	// Energy starts at 0.5. Each verified attempt moves it a fifth of the way
	// to 1, and each refused one a fifth of the way to 0.
	Energy        float64 `json:"energy"`
	LastHeartbeat Stamp   `json:"last_heartbeat"`
	LastAction    string  `json:"last_action"`

	dead bool
}

// enlist returns the id of the posture's first free actor, and records that actor as at work.
func (x tx) enlist(posture string, running []Task) string {
	for n := 1; ; n++ {
		id := fmt.Sprintf("%s-%d", posture, n)
		if !slices.ContainsFunc(running, func(t Task) bool { return t.Actor == id }) {
			x.Exec("enlist_actor", x.repo, id, posture, db.Time(&x.now))
			return id
		}
	}
}

// Actors returns every actor that has worked in the repository.
func (s *Store) Actors(ctx context.Context) ([]Actor, error) {
	return read(ctx, s, func(x tx) ([]Actor, error) {
		actors := db.Rows(x.Tx, func(a *Actor) []any {
			return []any{&a.ID, &a.Posture, &a.Energy, &a.dead, &a.Cwd, &a.LastAction, db.Time(&a.LastHeartbeat.Time)}
		}, "actors", x.repo)
		running := x.list(Claimed, Running)
		for i := range actors {
			a := &actors[i]
			at := slices.IndexFunc(running, func(t Task) bool { return t.Actor == a.ID })
			switch {
			case a.dead || at >= 0 && x.silent(running[at], deadBeats):
				a.Status = ActorDead
			case at < 0:
				a.Status = ActorReady
			case x.silent(running[at], stuckBeats):
				a.Status = ActorStuck
			default:
				a.Status = ActorRunning
			}
			if at >= 0 {
				a.Task = running[at].ID
			}
		}
		return actors, nil
	})
}
