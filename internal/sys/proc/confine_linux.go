package proc

import (
	"errors"
	"fmt"
	"os"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
)

const (
	fileWrites = ll.AccessFSWriteFile | ll.AccessFSTruncate
	dirWrites  = fileWrites | ll.AccessFSRemoveDir | ll.AccessFSRemoveFile | ll.AccessFSRefer |
		ll.AccessFSMakeDir | ll.AccessFSMakeReg | ll.AccessFSMakeSym | ll.AccessFSMakeSock | ll.AccessFSMakeFifo
	// Nobody may make a device node, which would be a way to write to the disk.
	allWrites = dirWrites | ll.AccessFSMakeChar | ll.AccessFSMakeBlock
)

// CanConfine returns nil if [Command.Writable] can be enforced here, and otherwise why not.
func CanConfine() error {
	switch version, err := ll.LandlockGetABIVersion(); {
	case err != nil:
		return fmt.Errorf("this kernel does not offer Landlock: %w", err)
	case version < 2:
		return errors.New("before Linux 5.19, Landlock forbids moving a file to another directory")
	}
	return nil
}

// confine limits the writes of the caller, and of all that it starts, for good.
func confine(writable []string) error {
	if err := CanConfine(); err != nil {
		return err
	}
	rules := []landlock.Rule{
		landlock.PathAccess(fileWrites, "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom",
			"/dev/tty", "/dev/ptmx", "/dev/pts").IgnoreIfMissing(),
		// POSIX semaphores live here, and Python's multiprocessing needs them.
		landlock.PathAccess(dirWrites, "/dev/shm").IgnoreIfMissing(),
	}
	for _, path := range writable {
		switch info, err := os.Stat(path); {
		case err != nil:
		case info.IsDir():
			rules = append(rules, landlock.PathAccess(dirWrites, path).IgnoreIfMissing())
		default:
			rules = append(rules, landlock.PathAccess(fileWrites, path).IgnoreIfMissing())
		}
	}
	// Best effort gives up only the control of truncation, before Linux 6.2.
	return landlock.Config{HandledAccessFS: allWrites}.BestEffort().RestrictPaths(rules...)
}
