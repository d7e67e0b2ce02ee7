package db

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the driver
)

// Memory is the path of a database that is never written to disk.
const Memory = ":memory:"

// Open opens the SQLite file at path, creating it if need be.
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
	d := &DB{pool: pool, queries: queries}
	if err := d.migrateFile(ctx, path, files); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *DB) migrateFile(ctx context.Context, path string, files fs.FS) error {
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
	provider, err := d.migrations(goose.DialectSQLite3, files)
	if err != nil {
		return err
	}
	return migrate(ctx, provider, path)
}
