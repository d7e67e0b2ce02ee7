//go:build !linux

package proc

import (
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

func executable() (string, error) { return os.Executable() }

// adoptOrphans does nothing, since only Linux has subreapers. A process that
// leaves the command's group and also clears its environment gets away.
func adoptOrphans() error { return nil }

// sweep kills the processes that carry the mark and reports whether there were any.
func sweep(mark string) bool {
	pids, _ := marked(mark)
	signalAll(pids, syscall.SIGKILL)
	return len(pids) > 0
}

// withEnv lists the live processes that were started with an environment entry.
func withEnv(entry string) (pids []int, err error) {
	ps := &exec.Cmd{Path: "/bin/ps", Args: []string{"ps", "-axEww", "-o", "pid=,command="}, Env: []string{}}
	out, err := ps.Output()
	for line := range strings.Lines(string(out)) {
		if fields := strings.Fields(line); slices.Contains(fields, entry) {
			if pid, err := strconv.Atoi(fields[0]); err == nil {
				pids = append(pids, pid)
			}
		}
	}
	return pids, err
}
