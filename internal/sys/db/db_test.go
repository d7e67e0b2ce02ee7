package db_test

import (
	"path/filepath"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/dojo/dojo/internal/sys/db"
	"github.com/dojo/dojo/internal/sys/fault"
)

func schema(versions int) fstest.MapFS {
	files := fstest.MapFS{
		"migrations/1_first.sql": {Data: []byte("-- +goose Up\nCREATE TABLE things (n INTEGER UNIQUE);")},
		"queries/things.sql":     {Data: []byte("-- name: add\nINSERT INTO things (n) VALUES ($1);\n-- name: count\nSELECT COUNT(*) FROM things;")},
	}
	if versions > 1 {
		files["migrations/2_second.sql"] = &fstest.MapFile{Data: []byte("-- +goose Up\nALTER TABLE things ADD COLUMN name TEXT;")}
	}
	return files
}

// add opens the database, adds the numbers in one transaction, and returns how many it then holds.
func add(t *testing.T, path string, versions int, numbers ...int) (count int, err error) {
	d, err := db.Open(t.Context(), path, schema(versions))
	if err != nil {
		return 0, err
	}
	defer d.Close()
	err = d.Write(t.Context(), "things", func(tx *db.Tx) error {
		for _, n := range numbers {
			tx.Exec("add", n)
		}
		count = db.Value[int](tx, "count")
		return nil
	})
	return count, err
}

func TestOlderFormatsAreMigratedAndNewerOnesRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	var openers sync.WaitGroup
	for n := range 8 {
		openers.Go(func() {
			if _, err := add(t, path, 1, n); err != nil {
				t.Error(err)
			}
		})
	}
	openers.Wait()
	if count, err := add(t, path, 2); count != 8 || err != nil {
		t.Fatalf("after migrating there are %d rows: %v", count, err)
	}
	if _, err := add(t, path, 1); err == nil {
		t.Fatal("a newer format was opened")
	} else if _, code := fault.Of(err); code != "version" {
		t.Fatal(err)
	}
}

func TestAFailedStepUndoesTheTransaction(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	if _, err := add(t, path, 1, 1, 1, 2); err == nil {
		t.Fatal("the duplicate went unnoticed")
	}
	if count, err := add(t, path, 1); count != 0 || err != nil {
		t.Fatalf("%d rows stayed: %v", count, err)
	}
}
