package db

import (
	"context"
	"database/sql"
	"errors"
	"reflect"
	"strings"
	"time"
)

// patience is how long a transaction is tried for while PostgreSQL is away.
const patience = 10 * time.Minute

// A lostError is a transaction whose connection broke.
type lostError struct {
	error
	// inDoubt is the transaction's id if that happened at its commit.
	inDoubt string
}

func (e *lostError) Unwrap() error { return e.error }

// persist runs a transaction until it has certainly taken effect once, or failed for a reason of its own.
func (d *DB) persist(ctx context.Context, try func() error) error {
	err := try()
	for deadline, pause := time.Now().Add(patience), 50*time.Millisecond; ; pause = min(2*pause, time.Second) {
		lost, ok := errors.AsType[*lostError](err)
		if !ok || time.Now().After(deadline) {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause):
		}
		if lost.inDoubt == "" {
			err = try()
			continue
		}
		// An id that a crash kept from the log is "in the future", and did not commit.
		var status sql.NullString
		const query = "SELECT CASE WHEN $1::text::xid8 < pg_current_xact_id() THEN pg_xact_status($1::text::xid8) END"
		if d.pool.QueryRowContext(ctx, query, lost.inDoubt).Scan(&status) != nil || status.String == "in progress" {
			continue
		} else if status.String == "committed" {
			return nil
		}
		err = try()
	}
}

// Patiently runs something that uses Server directly, and again if it fails while PostgreSQL is or was just away.
func (d *DB) Patiently(ctx context.Context, do func() error) error {
	tries := 0
	return d.persist(ctx, func() error {
		err := do()
		if err == nil {
			return nil
		}
		// Each connection that the pool held through a restart fails once.
		if d.Server.Ping(ctx) == nil {
			tries++
			if tries > 2 {
				return err
			}
			d.Server.Reset()
		}
		return &lostError{error: err}
	})
}

// enter reads the server's clock, and first waits for the other writers in a scope if there is one.
func (t *Tx) enter(scope string) {
	const clock = "SELECT clock_timestamp(), pg_postmaster_start_time()"
	if scope == "" {
		t.err = t.tx.QueryRowContext(t.ctx, clock).Scan(&t.Now, &t.Up)
	} else {
		const turn = clock + ", pg_current_xact_id()::text FROM pg_advisory_xact_lock(hashtextextended($1, 0))"
		t.err = t.tx.QueryRowContext(t.ctx, turn, scope).Scan(&t.Now, &t.Up, &t.id)
	}
}

// Storable replaces what PostgreSQL refuses in text, which a command's output may well hold.
func Storable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\ufffd"), "\ufffd")
}

func makeStorable(args []any) {
	for i, arg := range args {
		if value := reflect.ValueOf(arg); value.Kind() == reflect.String {
			args[i] = Storable(value.String())
		}
	}
}
