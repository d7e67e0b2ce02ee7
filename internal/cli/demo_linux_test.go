package cli_test

import (
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// withoutSandbox has the kernel refuse mounts and Landlock, as a strict container does, to what this goroutine starts.
func withoutSandbox(t *testing.T) {
	t.Helper()
	runtime.LockOSThread() // never unlocked, so the filtered thread ends with the test
	const equals = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // the system call's number
		{Code: equals, K: unix.SYS_MOUNT, Jt: 2},
		{Code: equals, K: unix.SYS_LANDLOCK_CREATE_RULESET, Jt: 1},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		t.Fatal(err)
	}
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	_, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(program)))
	if errno != 0 {
		t.Fatal(errno)
	}
}

func TestTheDemoNeedsNoSandbox(t *testing.T) {
	t.Parallel()
	u := newUser(t, "", nil)
	withoutSandbox(t)
	got := u.dojo(0, "demo")
	if len(got.Tasks) != 2 || !strings.Contains(got.Tasks[0].Receipt.Confinement, "not confined") {
		t.Errorf("got %+v", got)
	}
	// The user's own agents still need their word.
	u.dojo(0, "task", "add", "Make it")
	wantAll(t, u.dojo(2, "work", "--agent", "script").stderr, "cannot confine")
}
