package command

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// startingTime is how long a program may take to find that it cannot work. A later failure
// may be the task's own, which must not keep the agent from every other task.
const startingTime = time.Minute

// diedStarting reports whether an exit, some time into a run, can be a failure to start.
func diedStarting(exitCode int, after time.Duration) bool {
	const notExecutable, notFound, signalled = 126, 127, 128
	if exitCode == notExecutable || exitCode == notFound {
		return true
	}
	stopSignals := []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGKILL, syscall.SIGTERM}
	if slices.Contains(stopSignals, syscall.Signal(exitCode-signalled)) {
		return false // Something else ended it.
	}
	return after < startingTime
}

// fingerprint changes when any file under dir does. It does not ask git, whose settings there an agent can change.
func fingerprint(dir string) string {
	sum := sha256.New()
	// With the slash, the walk follows a link that is dir itself.
	_ = filepath.WalkDir(dir+"/", func(path string, entry fs.DirEntry, err error) error {
		fmt.Fprintln(sum, path, err)
		if err != nil || entry.IsDir() {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			fmt.Fprintln(sum, info.Mode(), info.Size(), info.ModTime().UnixNano())
		}
		return nil
	})
	return string(sum.Sum(nil))
}
