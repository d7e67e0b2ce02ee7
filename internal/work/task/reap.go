package task

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/dojo/dojo/internal/repo/workspace"
)

// After so many missed heartbeats a holder is overdue, is stuck, and counts as dead.
const (
	overdueBeats = 2
	stuckBeats   = 5
	deadBeats    = 10
)

// Salvage records as a task's draft what was found in a dead lease's checkout, and what that
// leaves out, unless the task has moved on or has a finished draft.
func (s *Store) Salvage(ctx context.Context, id string, lease int, commit string, left workspace.LeftOut) (kept bool, err error) {
	err = s.write(ctx, func(x tx) error {
		t := x.get(id)
		kept = t.Lease == lease && !t.DraftReady && (t.Status.Leased() || t.Status == Pending)
		if kept {
			t.Draft, t.Account.LeftOut = commit, left
			x.save(t)
		}
		return nil
	})
	return kept, err
}

// LeaseTimeout is how long the task's lease lasts without a heartbeat.
func (t Task) LeaseTimeout() time.Duration {
	return time.Duration(deadBeats*t.heartbeatMS) * time.Millisecond
}

// Heartbeat is when the holder of the task's latest lease last showed that it was alive.
func (t Task) Heartbeat() time.Time { return t.heartbeatAt }

// silent reports whether the holder of a task has missed so many heartbeats.
// Those that fell while the database was down are not held against it.
func (x tx) silent(t Task, beats int64) bool {
	return min(x.now.Sub(t.heartbeatAt), x.now.Sub(x.Up)).Milliseconds() > beats*t.heartbeatMS
}

// Holders names the processes that hold a lease.
func (s *Store) Holders(ctx context.Context) ([]string, error) {
	leased, err := s.List(ctx, Claimed, Running)
	var holders []string
	for _, t := range leased {
		if !slices.Contains(holders, t.Process()) {
			holders = append(holders, t.Process())
		}
	}
	return holders, err
}

// Reap releases the tasks whose holders are dead: silent for too long, or among those known to be gone.
func (s *Store) Reap(ctx context.Context, gone ...string) (released []Task, err error) {
	dead := func(x tx) []Task {
		alive := func(t Task) bool { return !x.silent(t, deadBeats) && !slices.Contains(gone, t.Process()) }
		return slices.DeleteFunc(x.list(Claimed, Running), alive)
	}

	// Nearly always there are none, and then no writer has to be waited for.
	found, err := read(ctx, s, func(x tx) ([]Task, error) { return dead(x), nil })
	if err != nil || len(found) == 0 {
		return nil, err
	}

	// If the machine has just woken, a silent holder is about to beat.
	onlySilent := func(t Task) bool { return !slices.Contains(gone, t.Process()) }
	if slices.ContainsFunc(found, onlySilent) {
		time.Sleep(3 * lookInterval)
	}

	err = s.write(ctx, func(x tx) error {
		released = nil
		for _, t := range dead(x) {
			t.Status, t.Reason = Pending, "the process that ran it died or went silent"
			x.endRuns(t.ID, Verdict{Outcome: Lost, Detail: t.Reason})
			x.Exec("bury_actor", x.repo, t.Actor)
			t.lostLeases++
			if t.lostLeases >= maxSetbacks {
				t.Status, t.Reason = Blocked, fmt.Sprintf("%s, %d times", t.Reason, t.lostLeases)
			}
			released = append(released, x.save(t))
		}
		return nil
	})
	return released, err
}
