// Package dbtest runs a real PostgreSQL server on loopback for a test.
package dbtest

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/dojo/dojo/internal/sys/testenv"
)

// Password is that of the user in a server's URL.
const Password = "tests/only@pass"

// A Server lasts until its test ends.
type Server struct {
	// URL names an empty database.
	URL string

	tb       testing.TB
	bin, dir string
	owner    *syscall.Credential
}

// Start starts a server whose settings, each "name = value", are otherwise the defaults.
func Start(tb testing.TB, settings ...string) *Server {
	tb.Helper()
	s := &Server{tb: tb}
	// Debian keeps the server's programs off the PATH.
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		s.bin = filepath.Dir(found[len(found)-1])
	} else {
		s.bin = filepath.Dir(testenv.Require(tb, "initdb"))
	}
	// The test's own temporary directory is closed to the server's user.
	dir, err := os.MkdirTemp("", "dojo-postgres-") //nolint:usetesting // as above
	s.check(err)
	s.dir = dir
	tb.Cleanup(func() { _ = os.RemoveAll(dir) })
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		nobody, err := user.Lookup("nobody")
		s.check(err)
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		s.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		s.check(os.Chown(dir, uid, gid))
	}
	s.check(os.WriteFile(filepath.Join(dir, "password"), []byte(Password), 0o644))
	s.check(s.run("initdb", "--username=tester", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--no-sync",
		"--locale=C", "--locale-provider=icu", "--icu-locale=en-u-ka-shifted"))

	listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	s.check(err)
	s.check(listener.Close())
	conf := fmt.Sprintf("listen_addresses = '127.0.0.1'\nport = %d\nunix_socket_directories = ''\n", listener.Addr().(*net.TCPAddr).Port)
	for _, setting := range settings {
		conf += setting + "\n"
	}
	s.check(os.WriteFile(filepath.Join(dir, "data", "postgresql.auto.conf"), []byte(conf), 0o600))
	s.URL = (&url.URL{Scheme: "postgres", User: url.UserPassword("tester", Password), Host: listener.Addr().String(), Path: "postgres"}).String()
	tb.Cleanup(func() { _ = s.run("pg_ctl", "stop", "--mode=immediate") }) // it may be down already
	s.Resume()
	return s
}

// Crash stops the server as a loss of power to its processes would.
func (s *Server) Crash() { s.check(s.run("pg_ctl", "stop", "--mode=immediate")) }

// Resume starts the server, and returns when it takes connections.
func (s *Server) Resume() { s.check(s.run("pg_ctl", "start", "--log=log", "--timeout=300")) }

func (s *Server) run(program string, args ...string) error {
	cmd := exec.Command(filepath.Join(s.bin, program), args...) //nolint:noctx // it also runs after the test's context has ended
	cmd.Dir, cmd.Env = s.dir, []string{"PGDATA=" + filepath.Join(s.dir, "data"), "PATH=/usr/bin:/bin", "LC_ALL=C"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: s.owner}
	if out, err := cmd.CombinedOutput(); err != nil {
		log, _ := os.ReadFile(filepath.Join(s.dir, "log"))
		return fmt.Errorf("%s %s: %w\n%s%s", program, args[0], err, out, log)
	}
	return nil
}

func (s *Server) check(err error) {
	s.tb.Helper()
	if err != nil {
		s.tb.Fatal(err)
	}
}
