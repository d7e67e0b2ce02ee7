package proc

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"os"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// executable names the running program even after an upgrade replaces its file.
func executable() (string, error) { return "/proc/self/exe", nil }

// adoptOrphans makes the caller the parent of any descendant that loses its own,
// so that no amount of forking or setsid takes a process out of its tree.
func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// sweep kills the caller's descendants and reports whether there were any.
func sweep(string) bool {
	err := unix.Waitid(unix.P_ALL, 0, new(unix.Siginfo), unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil)
	if errors.Is(err, unix.ECHILD) {
		return false
	}
	signalAll(descendants(processes()), syscall.SIGKILL)
	return true
}

func processes() (table []process) {
	stats, _ := procFiles("stat") // Without /proc the keeper could not have started.
	for pid, stat := range stats {
		var state string
		var parent int
		// These fields follow the program's name, which may itself hold ")".
		if _, err := fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent); err == nil {
			table = append(table, process{pid, parent})
		}
	}
	return table
}

const memoryInterval = 200 * time.Millisecond

// heldByDescendants leaves out mapped files, which many processes share and the system can drop.
func heldByDescendants() (held int64) {
	for _, pid := range descendants(processes()) {
		pages, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid)) // it may have ended
		var size, resident, shared int64
		if _, err := fmt.Sscan(string(pages), &size, &resident, &shared); err == nil {
			held += (resident - shared) * int64(os.Getpagesize())
		}
	}
	return held
}

// PhysicalMemory returns the size in bytes of the machine's memory, or 0 if that is not known.
func PhysicalMemory() int64 {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return 0
	}
	return int64(info.Totalram) * int64(info.Unit)
}

// withEnv lists the live processes that were started with an environment entry.
func withEnv(entry string) (pids []int, err error) {
	environs, err := procFiles("environ")
	for pid, environ := range environs {
		if bytes.Contains(environ, []byte(entry+"\x00")) {
			pids = append(pids, pid)
		}
	}
	return pids, err
}

// procFiles yields the named file of each process that lets the caller read it.
func procFiles(name string) (iter.Seq2[int, []byte], error) {
	entries, err := os.ReadDir("/proc")
	return func(yield func(int, []byte) bool) {
		for _, entry := range entries {
			pid, err := strconv.Atoi(entry.Name())
			if err != nil {
				continue
			}
			if data, err := os.ReadFile("/proc/" + entry.Name() + "/" + name); err == nil && !yield(pid, data) {
				return
			}
		}
	}, err
}
