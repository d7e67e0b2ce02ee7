package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Candidates returns the mechanisms that this system may have, the best first.
func Candidates() []Mechanism { return []Mechanism{Namespaces, Landlock} }

// isolate has the keeper start in namespaces of its own, with the capabilities that it needs there.
func (c *Cell) isolate(p Policy) (err error) {
	c.Attr = syscall.SysProcAttr{
		Cloneflags: unix.CLONE_NEWNS | unix.CLONE_NEWNET | unix.CLONE_NEWIPC,
		AmbientCaps: []uintptr{
			unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_NET_BIND_SERVICE,
			// An overlay does its work with the capabilities of whoever mounted it.
			unix.CAP_DAC_OVERRIDE, unix.CAP_DAC_READ_SEARCH, unix.CAP_FOWNER, unix.CAP_CHOWN,
		},
	}
	asSameUser(&c.Attr)
	p.Needs = p.With(Needs{Closed: p.sockets(), Files: map[string][]byte{"/etc/resolv.conf": []byte("nameserver 127.0.0.1\n")}})
	if err := os.MkdirAll(p.topStore(), 0o700); err != nil {
		return err
	}
	c.Plan.Layout, c.Plan.Listen = p.layout().pinned(p.Read), c.gateway.localAddresses()
	c.Env = withProxy(c.Env, proxyAddress)
	c.Socket, err = c.gateway.awaitSockets(c.Plan.Listen)
	return err
}

// sockets returns the Unix sockets that listen outside the writable paths.
// They have to be hidden, since a read-only mount does not stop a process from connecting.
func (p *Policy) sockets() (paths []string) {
	const listening = "00010000"
	table, _ := os.ReadFile("/proc/net/unix") // without it, only the usual places are closed
	for line := range strings.Lines(string(table)) {
		_, path, named := strings.Cut(strings.TrimSpace(line), " /")
		if !named || strings.Fields(line)[3] != listening {
			continue
		}
		path = "/" + path
		if !slices.ContainsFunc(p.Write, func(dir string) bool { return Within(path, dir) }) {
			paths = append(paths, path)
		}
	}
	return paths
}

// asSameUser asks for a new user namespace in which the process has the ids that it had.
// Root keeps every id, since archives and servers expect it to be able to use them.
func asSameUser(attr *syscall.SysProcAttr) {
	mappings := func(file string, own int) (ids []syscall.SysProcIDMap) {
		if os.Getuid() != 0 {
			return []syscall.SysProcIDMap{{ContainerID: own, HostID: own, Size: 1}}
		}
		table, _ := os.ReadFile(file) // with no mapping, the process cannot start
		for line := range strings.Lines(string(table)) {
			var first, outside, size int
			if _, err := fmt.Sscan(line, &first, &outside, &size); err == nil {
				ids = append(ids, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
			}
		}
		return ids
	}
	attr.Cloneflags |= unix.CLONE_NEWUSER
	attr.UidMappings, attr.GidMappings = mappings("/proc/self/uid_map", os.Getuid()), mappings("/proc/self/gid_map", os.Getgid())
	setgroups, _ := os.ReadFile("/proc/self/setgroups") // if it cannot be read, it is not allowed
	attr.GidMappingsEnableSetgroups = os.Getuid() == 0 && strings.HasPrefix(string(setgroups), "allow")
}

// Start starts a command under the plan. The caller is a keeper that was started as its [Cell] says.
// socketFD is where the cell's socket is. If it has none, that number may be one of the runtime's own.
func (p Plan) Start(cmd *exec.Cmd, socketFD uintptr) error {
	if p.Mechanism == Namespaces {
		if err := sendSockets(os.NewFile(socketFD, "socket"), p.Listen); err != nil {
			return fmt.Errorf("making the sandbox's network: %w", err)
		}
		if err := p.mount(); err != nil {
			return fmt.Errorf("making the sandbox's folders: %w", err)
		}
		// In a user namespace below the keeper's, the command has no power over the mounts or the keeper.
		asSameUser(cmd.SysProcAttr)
	}
	started := make(chan error)
	go func() {
		// Only this thread is restricted, so the keeper is not. The thread ends with the goroutine.
		runtime.LockOSThread()
		err := p.restrictThread()
		if err == nil {
			err = cmd.Start()
		}
		started <- err
	}()
	return <-started
}
