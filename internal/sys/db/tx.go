package db

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	fastjson "github.com/segmentio/encoding/json"
)

// A Tx is a transaction. After its first failure every call does nothing, and
// the failure is what [DB.Write] or [DB.Read] returns, so the code between them
// reads as a sequence of steps.
type Tx struct {
	// Now is the server's time, and Up when it last started. SQLite has neither.
	Now, Up time.Time

	ctx context.Context //nolint:containedctx // a transaction lives within one call
	tx  *sql.Tx
	db  *DB
	id  string
	err error
	// prepared holds SQLite's statements by their text. They are closed with the transaction.
	prepared map[string]*sql.Stmt
}

// Write runs do in a transaction that no other writer in the same scope
// overlaps, and commits unless something failed. If the connection to
// PostgreSQL breaks, do is run again, and only its last run takes effect.
func (d *DB) Write(ctx context.Context, scope string, do func(*Tx) error) error {
	opts := &sql.TxOptions{}
	if d.Server != nil {
		// Any stricter level would take its snapshot before the wait for the other writers.
		opts.Isolation = sql.LevelReadCommitted
	}
	return d.run(ctx, opts, "dojo "+scope, do)
}

// Read runs do on one consistent view of the database, also more than once.
func (d *DB) Read(ctx context.Context, do func(*Tx) error) error {
	opts := &sql.TxOptions{ReadOnly: true}
	if d.Server != nil {
		opts.Isolation = sql.LevelRepeatableRead
	}
	return d.run(ctx, opts, "", do)
}

func (d *DB) run(ctx context.Context, opts *sql.TxOptions, scope string, do func(*Tx) error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	// Transactions are short. Seeing one through means that its caller always knows the outcome.
	try := func() error { return d.try(context.WithoutCancel(ctx), opts, scope, do) }
	if d.Server == nil {
		err := try()
		return cmp.Or(d.asDamage(err), err)
	}
	return d.persist(ctx, try)
}

func (d *DB) try(ctx context.Context, opts *sql.TxOptions, scope string, do func(*Tx) error) error {
	begun, err := d.pool.BeginTx(ctx, opts)
	if err != nil {
		return &lostError{error: failed(err)}
	}
	tx := &Tx{ctx: ctx, tx: begun, db: d, prepared: map[string]*sql.Stmt{}}
	if d.Server != nil {
		tx.enter(scope)
	}
	err = do(tx)
	if tx.err != nil {
		err = failed(tx.err)
	}
	if err != nil {
		if broken := begun.Rollback(); broken != nil {
			return &lostError{error: errors.Join(err, broken)}
		}
		return err
	}
	if err := begun.Commit(); err != nil {
		return &lostError{failed(err), tx.id}
	}
	return nil
}

func (t *Tx) step(name string, args []any, do func(query string) error) {
	if t.err != nil {
		return
	}
	if t.db.Server != nil {
		makeStorable(args)
	}
	query, ok := t.db.queries[name]
	if !ok {
		t.err = fmt.Errorf("there is no query named %s", name)
	} else if err := do(query); err != nil {
		t.err = fmt.Errorf("%s: %w", name, err)
	}
}

// Exec runs a named statement and returns the number of rows it changed.
func (t *Tx) Exec(name string, args ...any) (changed int64) {
	t.step(name, args, func(query string) error {
		result, err := t.tx.ExecContext(t.ctx, query, args...)
		if err == nil {
			changed, err = result.RowsAffected()
		}
		return err
	})
	return changed
}

// Rows runs a named query and returns a value for each row. fields lists the
// parts of a value that the columns go to.
func Rows[T any](t *Tx, fields func(*T) []any, name string, args ...any) []T {
	values := []T{}
	t.step(name, args, func(query string) error {
		rows, err := t.query(query, args)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			var value T
			if err := rows.Scan(fields(&value)...); err != nil {
				return err
			}
			values = append(values, value)
		}
		return rows.Err()
	})
	return values
}

// query has SQLite parse a query once in a transaction, which takes longer than running it. PostgreSQL's driver sees to that itself.
func (t *Tx) query(text string, args []any) (*sql.Rows, error) {
	if t.db.Server != nil {
		return t.tx.QueryContext(t.ctx, text, args...)
	}
	if t.prepared[text] == nil {
		// The driver keeps a statement only if nothing follows it.
		statement, err := t.tx.PrepareContext(t.ctx, strings.TrimSpace(text)) //nolint:sqlclosecheck // the transaction closes it
		if err != nil {
			return nil, err
		}
		t.prepared[text] = statement
	}
	return t.prepared[text].QueryContext(t.ctx, args...)
}

// Column runs a named query of one column.
func Column[T any](t *Tx, name string, args ...any) []T {
	return Rows(t, func(v *T) []any { return []any{v} }, name, args...)
}

// Value runs a named query of one value, which is zero if there is no row.
func Value[T any](t *Tx, name string, args ...any) (value T) {
	if values := Column[T](t, name, args...); len(values) > 0 {
		return values[0]
	}
	return value
}

// A Field is a Go value as a column, both to write and to read.
type Field interface {
	driver.Valuer
	sql.Scanner
}

// JSON keeps *value in a text column.
func JSON[T any](value *T) Field { return jsonField[T]{value} }

type jsonField[T any] struct{ value *T }

func (f jsonField[T]) Value() (driver.Value, error) {
	text, err := json.Marshal(f.value)
	return string(text), err
}

func (f jsonField[T]) Scan(src any) error {
	var text sql.NullString
	if err := text.Scan(src); err != nil {
		return err
	}
	// The standard decoder takes four times as long, which is a third of the time to list many tasks.
	return fastjson.Unmarshal([]byte(text.String), f.value)
}

// Time keeps *t in an integer column as Unix milliseconds, with 0 for the zero time.
func Time(t *time.Time) Field { return timeField{t} }

type timeField struct{ t *time.Time }

func (f timeField) Value() (driver.Value, error) {
	if f.t.IsZero() {
		return int64(0), nil
	}
	return f.t.UnixMilli(), nil
}

func (f timeField) Scan(src any) error {
	var ms sql.NullInt64
	err := ms.Scan(src)
	*f.t = time.Time{}
	if ms.Int64 != 0 {
		*f.t = time.UnixMilli(ms.Int64).UTC()
	}
	return err
}
