package sandbox_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/sys/sandbox"
	"github.com/dojo/dojo/internal/sys/testenv"
)

func server(t *testing.T) (address string) {
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "served ", r.Host) }))
	t.Cleanup(s.Close)
	return s.Listener.Addr().String()
}

// behindProxy gives the user a proxy that wants a password, and answers for every host itself.
func behindProxy(t *testing.T, w *world) {
	origin := server(t)
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Proxy-Authorization") != "Basic bWU6ZHVtbXk=":
			w.WriteHeader(http.StatusProxyAuthRequired)
		case r.Method != http.MethodConnect:
			fmt.Fprint(w, "served ", r.Host)
		default:
			outer, _ := new(net.Dialer).DialContext(r.Context(), "tcp", origin)
			inner, _, _ := http.NewResponseController(w).Hijack()
			defer inner.Close()
			fmt.Fprint(inner, "HTTP/1.1 200 OK\r\n\r\n")
			go func() { _, _ = io.Copy(outer, inner); _ = outer.Close() }()
			_, _ = io.Copy(inner, outer)
		}
	}))
	t.Cleanup(s.Close)
	w.policy.UserEnv = append(w.policy.UserEnv, "all_proxy=http://me:dummy@"+s.Listener.Addr().String())
}

func fetches(w *world, args string) bool {
	testenv.Require(w, "curl")
	out, _ := w.run("curl -fsS " + args)
	return strings.HasPrefix(out, "served ")
}

func TestOnlyNamedPortsOfThisMachineAreOpen(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sandbox.Namespaces)
	named, other := server(t), server(t)
	w.policy.Hosts, w.policy.AnyHost = []string{named}, true
	for args, want := range map[string]bool{
		named: true, strings.Replace(named, "127.0.0.1", "localhost", 1): true, "--noproxy '' " + named: true,
		other: false, "--noproxy '' " + other: false, "--noproxy '' --proxytunnel " + other: false,
	} {
		if fetches(w, args) != want {
			t.Errorf("%s: want %t", args, want)
		}
	}

	w.policy.Traffic = &sandbox.Traffic{}
	out, _ := w.run("curl -sS " + other)
	_, port, _ := net.SplitHostPort(other)
	if got := w.policy.Refusals(out, "verify"); len(got) != 1 || !strings.Contains(got[0], "`ports = ["+port+"]` under [verify]") {
		t.Errorf("got %q for %q", got, out)
	}
	if out, ok := w.run(`python3 -c 'import socket; socket.create_server(("127.0.0.1", ` + port + `))'`); !ok {
		t.Errorf("a port that the user holds cannot be bound: %s", out)
	}
}

func TestOnlyNamedHostsAreReached(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sandbox.Namespaces)
	behindProxy(t, w)
	w.policy.Hosts = []string{"named.test", "*.family.test", "db.test:5432"}
	w.policy.MoreHosts = func(context.Context) []string { return []string{"late.test"} }
	// The last way is that of a program which knows no proxy.
	for _, way := range []string{"", "--proxytunnel ", "--noproxy '*' "} {
		for host, want := range map[string]bool{
			"named.test": true, "NAMED.test:443": true, "a.family.test": true, "db.test:5432": true, "late.test": true,
			"other.test": false, "db.test": false, "notfamily.test": false, "named.test.other.test": false,
		} {
			if fetches(w, way+"http://"+host) != want {
				t.Errorf("%s%s: want %t", way, host, want)
			}
		}
	}
	const line = "the sandbox refused the host other.test; to allow it, add `hosts = [\"other.test\"]` under [verify]"
	if got := w.policy.Refusals("", "verify"); !slices.Contains(got, line) || !slices.Contains(w.policy.Traffic.Reached(), "db.test:5432") {
		t.Errorf("got %q, and reached %q", got, w.policy.Traffic.Reached())
	}
	if out, _ := w.run("env"); strings.Contains(out, "dummy") {
		t.Errorf("the password of the user's proxy shows: %s", out)
	}
}

func TestTheUsersSocketsAndProcessesAreOutOfReach(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sandbox.Namespaces)
	w.policy.Read = append(w.policy.Read, w.path("system"))
	socket := filepath.Join(w.root, "system/s")
	listener, err := new(net.ListenConfig).Listen(t.Context(), "unix", socket)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	connect := `python3 -c 'import socket; socket.socket(socket.AF_UNIX).connect("` + socket + `")'`
	if _, ok := w.run(connect); ok {
		t.Error("a socket in a readable folder answers")
	}
	if out, ok := w.run("cat /proc/$(ps -o ppid= -p $PPID | tr -d ' ')/environ"); ok {
		t.Errorf("dojo's environment can be read: %.50q", out)
	}
	w.policy.Write = append(w.policy.Write, socket)
	if out, ok := w.run(connect); !ok {
		t.Errorf("a socket that is writable does not answer: %s", out)
	}
}

func TestAnyHostLeavesOutAllOfLoopback(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sandbox.Namespaces)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.2:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		_ = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "served ") }))
	}()
	address := listener.Addr().String()
	w.policy.AnyHost = true
	if fetches(w, address) || fetches(w, "--proxytunnel "+address) {
		t.Error("it is reached without being named")
	}
	w.policy.Hosts = []string{address}
	if !fetches(w, address) || !fetches(w, "--noproxy '*' "+address) {
		t.Error("it is refused although it is named")
	}
}
