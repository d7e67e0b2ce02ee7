// Package sandbox says what a process may read, write and reach, and enforces that with
// what the system offers. Starting and ending processes does not belong here: see proc.
package sandbox

import (
	"context"
	"maps"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
)

// A Policy is what one process may do. It reads the system and writes nothing, except as the
// lists say. Where two paths cover a file, the longer decides. Paths that do not exist are ignored.
type Policy struct {
	Mechanism Mechanism
	Needs

	// Stores are folders that keep what is written to Private and Caches. The process writes to
	// the last, and sees the earlier ones beneath it.
	Stores []string
	// TempStore is a folder that keeps what is written to the system's temporary folders.
	TempStore string

	// UserEnv is the user's own environment, which says what proxy they have. The process does not get it.
	UserEnv []string
	// AnyHost opens every host but this machine.
	AnyHost bool
	// MoreHosts, if set, is asked before a host is refused. It may take its time.
	// Its context ends with the command, whose cell then waits for it to return.
	MoreHosts func(context.Context) []string
	// Traffic, if set, records the hosts that are asked for.
	Traffic *Traffic
}

// topStore returns the store that the process writes to.
func (p *Policy) topStore() string { return p.Stores[len(p.Stores)-1] }

// lowerStores returns the stores that it only reads.
func (p *Policy) lowerStores() []string { return p.Stores[:len(p.Stores)-1] }

// Needs are the parts of a policy that a toolchain or an agent asks for.
type Needs struct {
	// Closed cannot be read. Read opens a part of what is closed, and Write lets a path be changed.
	Closed, Read, Write []string
	// Private folders are replaced by empty ones of the process's own.
	Private []string
	// Caches can be read and written, but the writes never reach them. Where
	// that cannot be done, a cache is replaced by an empty one, unless Read has it too.
	Caches []string
	// Files are shown with other content, which cannot be changed.
	Files map[string][]byte
	// Hosts are names or addresses, as in "example.com", "*.example.com" and "localhost:5432".
	Hosts []string
}

// With returns the sum of two sets of needs.
func (n Needs) With(more Needs) Needs {
	files := map[string][]byte{}
	maps.Copy(files, n.Files)
	maps.Copy(files, more.Files)
	return Needs{
		Closed: slices.Concat(n.Closed, more.Closed), Read: slices.Concat(n.Read, more.Read),
		Write: slices.Concat(n.Write, more.Write), Private: slices.Concat(n.Private, more.Private),
		Caches: slices.Concat(n.Caches, more.Caches), Hosts: slices.Concat(n.Hosts, more.Hosts), Files: files,
	}
}

// Homes returns the user's home folder and, if it is another, that of their account, which Java goes by.
func Homes(env []string) []string {
	homes := []string{getenv(env, "HOME")}
	if account, err := user.Current(); err == nil {
		homes = append(homes, account.HomeDir)
	}
	return slices.DeleteFunc(slices.Compact(homes), func(home string) bool { return !filepath.IsAbs(home) || home == "/" })
}

// Personal returns the needs that keep a process from the user's own files, and from the sockets of their services.
func Personal(env []string) Needs {
	n := Needs{Private: Homes(env), Closed: []string{"/run", getenv(env, "XDG_RUNTIME_DIR")}}
	tickets, _ := filepath.Glob("/tmp/krb5cc_*") // the pattern is valid
	n.Closed = append(n.Closed, tickets...)
	// NixOS keeps its programs in /run, and the resolver's settings are often a link into it.
	n.Read = []string{"/run/current-system", "/run/opengl-driver", "/etc/resolv.conf"}
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"} {
		n.Private = append(n.Private, getenv(env, name))
	}
	return n
}

// Within reports whether a path is a folder or lies in it.
func Within(path, dir string) bool {
	return dir != "" && strings.HasPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/")
}

func getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}
