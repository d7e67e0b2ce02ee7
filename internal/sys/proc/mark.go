package proc

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/dojo/dojo/internal/sys/fault"
)

// markedGrace is how long [KillMarked] lets a process obey SIGTERM: enough for
// git to remove its lock files.
const markedGrace = 2 * time.Second

// MarkEnv returns the environment entry that tags a process and its children.
// The mark is in the name, so that a process can carry several.
func MarkEnv(mark string) string {
	sum := sha256.Sum256([]byte(mark))
	return fmt.Sprintf("DOJO_MARK_%X=1", sum[:12])
}

// KillMarked ends every process that carries the mark, except the caller, and
// returns when they are gone. Nothing carries the empty mark.
func KillMarked(ctx context.Context, mark string) error {
	if mark == "" {
		return nil
	}
	start := time.Now()
	for first := true; ; first = false {
		pids, err := marked(mark)
		switch waited := time.Since(start); {
		case err != nil:
			return fault.Outside("processes", "cannot list processes: %w", err)
		case len(pids) == 0:
			return nil
		case first:
			signalAll(pids, syscall.SIGTERM)
			// A suspended process acts on nothing until it is continued.
			signalAll(pids, syscall.SIGCONT)
		case waited > killTimeout:
			return fault.Outside("processes", "cannot end the processes %v; end them by hand", pids)
		case waited > markedGrace:
			signalAll(pids, syscall.SIGKILL)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func marked(mark string) ([]int, error) {
	pids, err := withEnv(MarkEnv(mark))
	return slices.DeleteFunc(pids, func(pid int) bool { return pid == os.Getpid() }), err
}

func signalAll(pids []int, sig syscall.Signal) {
	for _, pid := range pids {
		_ = syscall.Kill(pid, sig) // It may have ended since it was listed.
	}
}
