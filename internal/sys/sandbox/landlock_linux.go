package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	fileReads  = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_EXECUTE
	fileWrites = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	dirWrites  = unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO
	// Nobody may make a device node, which would be a way to the disk.
	devices = unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK

	// These are the versions of Landlock that first let files be moved, control truncation and control signals.
	movingVersion, truncatingVersion, signalVersion = 2, 3, 6
)

// restrictThread limits the calling thread, and all that it starts, for good. Under namespaces only its signals are left to limit.
func (p Plan) restrictThread() error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	var attr unix.LandlockRulesetAttr
	if errno == 0 && version >= signalVersion {
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	switch {
	case p.Mechanism == Namespaces && attr.Scoped == 0:
		return nil
	case p.Mechanism == Namespaces:
	case errno != 0:
		return fmt.Errorf("this kernel does not offer Landlock: %w", errno)
	case version < movingVersion:
		return errors.New("before Linux 5.19, Landlock forbids moving a file to another directory")
	default:
		attr.Handled_access_fs = fileReads | fileWrites | dirWrites | devices
		if version < truncatingVersion {
			attr.Handled_access_fs &^= unix.LANDLOCK_ACCESS_FS_TRUNCATE
		}
	}

	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return fmt.Errorf("making a Landlock ruleset: %w", errno)
	}
	defer unix.Close(int(fd))
	if p.Mechanism == Landlock {
		ruleset{fd, attr.Handled_access_fs, p.Layout}.fill()
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, fd, 0, 0); errno != 0 {
		return fmt.Errorf("applying a Landlock ruleset: %w", errno)
	}
	return nil
}

// A ruleset is one that Landlock is given. It can only allow. A rule that cannot be added leaves its path closed.
type ruleset struct {
	fd      uintptr
	handled uint64
	layout  layout
}

func (s ruleset) fill() {
	s.layout.Rules = append(s.layout.Rules, rule{Path: "/dev", Access: closed})
	s.allowAround("/", fileReads)
	// POSIX semaphores live in /dev/shm, and Python's multiprocessing needs them.
	for _, name := range append(harmlessDevices(), "/dev/ptmx", "/dev/pts", "/dev/shm") {
		s.allow(name, fileReads|fileWrites|dirWrites)
	}
	for _, r := range s.layout.Rules {
		switch r.Access {
		case readable:
			s.allowAround(r.Path, fileReads)
		case writable:
			s.allowAround(r.Path, fileReads|fileWrites|dirWrites)
		default:
		}
	}
}

// allowAround allows a path or, if something in it is closed, all that lies beside that.
func (s ruleset) allowAround(path string, rights uint64) {
	closesPart := func(r rule) bool { return r.Access == closed && r.Path != path && Within(r.Path, path) }
	if !slices.ContainsFunc(s.layout.Rules, closesPart) {
		s.allow(path, rights)
		return
	}
	entries, _ := os.ReadDir(path) // what cannot be listed stays closed
	for _, entry := range entries {
		inner := filepath.Join(path, entry.Name())
		isClosed := slices.ContainsFunc(s.layout.Rules, func(r rule) bool { return r.Access == closed && r.Path == inner })
		if !isClosed && entry.Type()&os.ModeSymlink == 0 {
			s.allowAround(inner, rights)
		}
	}
}

func (s ruleset) allow(path string, rights uint64) {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= fileReads | fileWrites
	}
	attr := unix.LandlockPathBeneathAttr{Allowed_access: rights & s.handled, Parent_fd: int32(fd)}
	_, _, _ = unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, s.fd, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&attr)), 0, 0, 0)
}
