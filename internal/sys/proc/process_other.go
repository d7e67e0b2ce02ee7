//go:build !linux

package proc

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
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

// memoryInterval is long, since each look starts a program.
const memoryInterval = time.Second

func heldByDescendants() (held int64) {
	ps := &exec.Cmd{Path: "/bin/ps", Args: []string{"ps", "-ax", "-o", "pid=,ppid=,rss="}, Env: []string{}}
	out, _ := ps.Output() // The keeper may collect its status first.
	var table []process
	kilobytes := map[int]int64{}
	for line := range strings.Lines(string(out)) {
		var p process
		var size int64
		if _, err := fmt.Sscan(line, &p.id, &p.parent, &size); err == nil {
			table = append(table, p)
			kilobytes[p.id] = size
		}
	}
	for _, pid := range descendants(table) {
		held += kilobytes[pid] << 10
	}
	return held
}

// PhysicalMemory returns the size in bytes of the machine's memory, or 0 if that is not known.
func PhysicalMemory() int64 {
	size, _ := unix.SysctlUint64("hw.memsize")
	return int64(size)
}
