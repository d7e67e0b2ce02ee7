package db

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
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
	d := &DB{path: path, pool: pool, queries: queries}
	if err := d.migrateFile(ctx, path, files); err != nil {
		return nil, errors.Join(cmp.Or(d.asDamage(err), err), d.Close())
	}
	return d, nil
}

// ReadOnAllCores lets transactions on a SQLite file run side by side, for a short-lived process that reads much.
// Otherwise a process has one connection, which stays with the same file even if that is moved aside.
func (d *DB) ReadOnAllCores() {
	if d.Server == nil && d.path != Memory {
		d.pool.SetMaxOpenConns(runtime.GOMAXPROCS(0))
		d.pool.SetMaxIdleConns(runtime.GOMAXPROCS(0))
	}
}

func (d *DB) migrateFile(ctx context.Context, path string, files fs.FS) error {
	if path != Memory {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return failed(err)
		}
		// SQLite does not queue processes that switch a new file to WAL together.
		lock := flock.New(lockFile(path))
		if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
			return failed(err)
		}
		defer lock.Close()
		if err := errors.Join(setLogAside(path), createPrivate(path)); err != nil {
			return failed(err)
		}
	}
	provider, err := d.migrations(goose.DialectSQLite3, files)
	if err != nil {
		return err
	}
	if err := migrate(ctx, provider, path); err != nil || path == Memory {
		return err
	}
	noteExistence(path)
	return nil
}

// createPrivate makes an empty database for the user alone. SQLite gives its journals the same mode.
// It never opens one that exists, since closing that would release this process's locks on it.
func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}
