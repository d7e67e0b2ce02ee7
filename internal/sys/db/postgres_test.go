package db_test

import (
	"bytes"
	"io"
	"net"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/dojo/dojo/internal/sys/db"
	"github.com/dojo/dojo/internal/sys/db/dbtest"
	"github.com/dojo/dojo/internal/sys/fault"
)

// next adds the next number, which goes wrong if writers overlap or a write happens twice.
func next(t *testing.T, d *db.DB, meanwhile func()) (count int) {
	err := d.Write(t.Context(), "things", func(tx *db.Tx) error {
		count = db.Value[int](tx, "count") + 1
		meanwhile()
		tx.Exec("add", count)
		return nil
	})
	if err != nil {
		t.Error(err)
	}
	return count
}

func connect(t *testing.T, address string) *db.DB {
	d, err := db.Connect(t.Context(), address, schema(2))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = d.Close() })
	return d
}

func TestManyProcessesMayMigrateAndWriteAtOnce(t *testing.T) {
	t.Parallel()
	server := dbtest.Start(t, "fsync = off", "default_transaction_isolation = 'repeatable read'")
	var openers sync.WaitGroup
	for range 8 {
		openers.Go(func() {
			d, err := db.Connect(t.Context(), server.URL, schema(2))
			if err != nil {
				t.Error(err)
				return
			}
			defer d.Close()
			next(t, d, func() {})
		})
	}
	openers.Wait()
	if count := next(t, connect(t, server.URL), func() {}); count != 9 {
		t.Errorf("there are %d rows", count)
	}
	if _, err := db.Connect(t.Context(), server.URL, schema(1)); err == nil || !strings.Contains(err.Error(), "install a newer dojo") {
		t.Errorf("a newer format gave %v", err)
	}
}

func TestAWriteOutlastsACrashOfTheServer(t *testing.T) {
	t.Parallel()
	server := dbtest.Start(t, "fsync = off")
	d := connect(t, server.URL)
	next(t, d, sync.OnceFunc(func() { server.Crash(); server.Resume() }))
	if count := next(t, d, func() {}); count != 2 {
		t.Errorf("there are %d rows", count)
	}
}

func TestAWriterThatIsPausedHoldsNobodyUp(t *testing.T) {
	t.Parallel()
	d := connect(t, dbtest.Start(t, "fsync = off").URL+"?idle_in_transaction_session_timeout=1s")
	if count := next(t, d, sync.OnceFunc(func() { next(t, d, func() {}) })); count != 2 {
		t.Errorf("there are %d rows", count)
	}
}

func TestAWriteWhoseCommitGetsNoAnswerHappensOnce(t *testing.T) {
	t.Parallel()
	address, _ := url.Parse(dbtest.Start(t, "fsync = off").URL + "?sslmode=disable")
	for i, arrives := range []bool{true, false} {
		var cut atomic.Bool
		through := *address
		through.Host = relay(t, address.Host, &cut, arrives)
		d := connect(t, through.String())
		cut.Store(true)
		if first, second := next(t, d, func() {}), next(t, d, func() {}); first != 2*i+1 || second != 2*i+2 || cut.Load() {
			t.Errorf("when the commit's arrival is %v, the rows are %d and %d", arrives, first, second)
		}
	}
}

// relay stands before a server. While cut is set, it breaks one connection at a commit, just before or after that arrives.
func relay(t *testing.T, server string, cut *atomic.Bool, arrives bool) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	pass := func(client net.Conn) {
		defer client.Close()
		behind, err := new(net.Dialer).DialContext(t.Context(), "tcp", server)
		if err != nil {
			return
		}
		defer behind.Close()
		go func() { _, _ = io.Copy(client, behind) }()
		for buffer := make([]byte, 1<<16); ; {
			n, err := client.Read(buffer)
			if bytes.HasSuffix(buffer[:n], []byte("commit\x00")) && cut.CompareAndSwap(true, false) {
				if _ = client.Close(); !arrives {
					return
				}
			}
			if _, _ = behind.Write(buffer[:n]); err != nil {
				return
			}
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go pass(client)
		}
	}()
	return listener.Addr().String()
}

func TestNoErrorShowsThePassword(t *testing.T) {
	t.Parallel()
	server, _ := url.Parse(dbtest.Start(t, "fsync = off").URL)
	_, port, _ := net.SplitHostPort(server.Host)
	for address, class := range map[string]fault.Class{
		"postgres://tester:hunter2@HOST/postgres":                fault.ClassOutside,
		"postgres://HOST/postgres?user=tester&password=hunter2":  fault.ClassOutside,
		"postgres://tester:hunter2@HOST/postgres?sslmode=maybe":  fault.ClassInput,
		"postgres://HOST/db?password=hunter2&pool_max_conns=x":   fault.ClassInput,
		"postgres://tester:hunter2%zz@HOST/postgres":             fault.ClassInput,
		"postgres://tester:pa/hunter2@HOST/postgres":             fault.ClassInput,
		"postgres://127.0.0.1:" + port + "/hunter2@HOST/db":      fault.ClassInput,
		"postgres://tester:a@" + server.Host + "/hunter2@HOST/d": fault.ClassInput,
		"mysql://tester:hunter2@HOST/postgres":                   fault.ClassInput,
		"user=tester password=hunter2":                           fault.ClassInput,
	} {
		_, err := db.Connect(t.Context(), strings.ReplaceAll(address, "HOST", server.Host), schema(1))
		if got, _ := fault.Of(err); err == nil || got != class || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), db.URLVariable) {
			t.Errorf("%s: %v", address, err)
		}
	}
}
