// Package db opens dojo's database, brings its schema up to date and runs
// named queries on it.
package db

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the driver

	"github.com/dojo/dojo/internal/fault"
)

// Memory is the path of a database that is never written to disk.
const Memory = ":memory:"

// A DB is an open database. It is safe for concurrent use, also by many processes.
type DB struct {
	pool    *sql.DB
	queries map[string]string
}

// Open opens the SQLite file at path, creating it if need be. In files,
// migrations/ holds goose migrations, and queries/ holds statements that each
// follow a line "-- name: NAME". One may begin with {NAME} to extend an earlier one.
func Open(ctx context.Context, path string, files fs.FS) (*DB, error) {
	queries, err := readQueries(files)
	if err != nil {
		return nil, err
	}
	// Taking the write lock as a transaction begins is what lets busy_timeout
	// queue writers; upgrading a read lock later would fail at once.
	dsn := url.URL{Scheme: "file", Opaque: (&url.URL{Path: path}).EscapedPath(), RawQuery: "_txlock=immediate" +
		"&_pragma=busy_timeout(30000)&_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)&_pragma=foreign_keys(1)"}
	if path == Memory {
		dsn.Opaque = Memory
	}
	pool, err := sql.Open("sqlite", dsn.String())
	if err != nil {
		return nil, failed(err)
	}
	pool.SetMaxOpenConns(1)
	if err := migrate(ctx, pool, path, files); err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	return &DB{pool, queries}, nil
}

// Close closes the database.
func (d *DB) Close() error { return d.pool.Close() }

func migrate(ctx context.Context, pool *sql.DB, path string, files fs.FS) error {
	if path != Memory {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return failed(err)
		}
		// SQLite does not queue processes that switch a new file to WAL together.
		lock := flock.New(path + ".lock")
		if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
			return failed(err)
		}
		defer lock.Close()
	}
	migrations, err := fs.Sub(files, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, pool, migrations, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	current, latest, err := provider.GetVersions(ctx)
	if err == nil && current < latest {
		_, err = provider.Up(ctx)
	}
	switch {
	case err != nil:
		return fault.Outside("database", "cannot open the database %s: %w", path, err)
	case current > latest:
		return fault.Input("version", "%s has format %d, and this dojo knows formats up to %d: install a newer dojo", path, current, latest)
	}
	return nil
}

func readQueries(files fs.FS) (map[string]string, error) {
	names, err := fs.Glob(files, "queries/*.sql")
	if err != nil {
		return nil, err
	}
	queries := map[string]string{}
	for _, name := range names {
		text, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		for _, block := range strings.Split(string(text), "-- name: ")[1:] {
			title, query, _ := strings.Cut(block, "\n")
			if part, rest, ok := strings.Cut(query, "}"); ok && part[0] == '{' {
				query = queries[part[1:]] + rest
			}
			queries[strings.TrimSpace(title)] = query
		}
	}
	return queries, nil
}

func failed(err error) error {
	return fault.Outside("database", "the database failed: %w", err)
}
