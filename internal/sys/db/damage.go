package db

import (
	"errors"
	"fmt"
	"os"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/dojo/dojo/internal/sys/fault"
)

// A DamagedError is a SQLite file that cannot be read as a database.
type DamagedError struct {
	Path string
	Err  error
}

func (e *DamagedError) Error() string {
	return fmt.Sprintf("the database %s is damaged (%v).\nPut back a copy of it, or move it aside to start with no tasks: mv %q %q",
		e.Path, e.Err, e.Path, e.Path+".damaged")
}

func (e *DamagedError) Unwrap() error { return e.Err }

// asDamage returns a [DamagedError] if err is SQLite's word that the file is corrupt, and otherwise nil.
func (d *DB) asDamage(err error) error {
	const primary = 0xff
	e, ok := errors.AsType[*sqlite.Error](err)
	if !ok || e.Code()&primary != sqlite3.SQLITE_CORRUPT && e.Code()&primary != sqlite3.SQLITE_NOTADB {
		return nil
	}
	return fault.Outside("database", "%w", &DamagedError{d.path, e})
}

// Exists reports whether there is a database at path. SQLite takes a file of one byte or none for a new one.
func Exists(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() > 1
}

// Existed reports whether a database has ever been opened at path.
func Existed(path string) bool {
	info, err := os.Stat(lockFile(path))
	return err == nil && info.Size() > 0
}

func lockFile(path string) string { return path + ".lock" }

// noteExistence leaves a mark in the lock file, which outlasts the database.
func noteExistence(path string) {
	if !Existed(path) {
		_ = os.WriteFile(lockFile(path), []byte("opened\n"), 0o600) // without it, a loss is told by the branches alone
	}
}

// setLogAside saves the write-ahead log of a database that is gone, which SQLite would delete on making a new one.
func setLogAside(path string) error {
	if info, err := os.Stat(path + "-wal"); err == nil && info.Size() > 0 && !Exists(path) {
		return errors.Join(os.Rename(path+"-wal", path+".damaged-wal"), os.RemoveAll(path+"-shm"))
	}
	return nil
}
