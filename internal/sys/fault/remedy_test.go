package fault_test

import (
	"database/sql"
	"io/fs"
	"net"
	"strings"
	"syscall"
	"testing"

	_ "modernc.org/sqlite"

	"github.com/dojo/dojo/internal/sys/fault"
)

func TestAFolderThatCannotBeWrittenGetsItsRemedy(t *testing.T) {
	for errno, want := range map[syscall.Errno]string{syscall.EACCES: "chmod", syscall.EPERM: "chmod", syscall.EROFS: "mount it for writing"} {
		err := fault.WithRemedy(fault.Outside("database", "the database failed: %w", &fs.PathError{Op: "mkdir", Path: ".git/dojo", Err: errno}))
		if _, code := fault.Of(err); code != "database" || !strings.Contains(err.Error(), ".git/dojo") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %s: %v, want %q", code, err, want)
		}
	}
	port := &net.OpError{Op: "listen", Err: syscall.EACCES}
	if err := fault.WithRemedy(port); err.Error() != port.Error() {
		t.Errorf("a port is no file: %v", err)
	}
}

func TestAReadOnlyDatabaseGetsTheSameRemedy(t *testing.T) {
	pool, err := sql.Open("sqlite", "file::memory:?_pragma=query_only(1)")
	if err != nil {
		t.Fatal(err)
	}
	defer pool.Close()
	if _, err = pool.ExecContext(t.Context(), "CREATE TABLE t (a)"); err == nil || !strings.Contains(fault.WithRemedy(err).Error(), "chmod") {
		t.Errorf("got %v", err)
	}
}
