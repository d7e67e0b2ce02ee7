package proc_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/dojo/dojo/internal/sys/proc"
)

// escapes starts processes that dodge a process group, a hang-up, their parent
// and a mark, and prints their ids on one line.
const escapes = `
a=$(setsid sh -c 'echo $$; exec sleep 300 >&-' &)
nohup sleep 300 2>/dev/null & b=$!
c=$( (setsid env -i /bin/sh -c 'trap "" TERM; echo $$; exec sleep 300 >&-' &) &)
echo $a $b $c $$
`

func pidsIn(t *testing.T, line string) (pids []int) {
	t.Helper()
	for field := range strings.FieldsSeq(line) {
		pid, err := strconv.Atoi(field)
		if err != nil {
			t.Fatalf("want process ids, got %q", line)
		}
		pids = append(pids, pid)
	}
	if len(pids) == 0 {
		t.Fatal("no process started")
	}
	return pids
}

// exits reports whether a process ends within the time; a zombie has ended.
func exits(pid, milliseconds int) bool {
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return errors.Is(err, unix.ESRCH)
	}
	defer func() { _ = unix.Close(fd) }()
	for {
		n, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, milliseconds)
		if !errors.Is(err, unix.EINTR) {
			return n == 1
		}
	}
}

func wantGone(t *testing.T, line string, milliseconds int) {
	t.Helper()
	for _, pid := range pidsIn(t, line) {
		if !exits(pid, milliseconds) {
			t.Errorf("process %d of %q survives", pid, line)
		}
	}
}

func TestNothingOutlivesTheCommand(t *testing.T) {
	out, _ := output(t, shell(t, escapes))
	wantGone(t, out, 0)
}

func TestNothingOutlivesAStopThatIsIgnored(t *testing.T) {
	if testing.Short() {
		t.Skip("waits out the grace period")
	}
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var line string
	c := shell(t, `trap "" TERM`+escapes+"sleep 300")
	c.Stdout = writerFunc(func(p []byte) { line = string(p); cancel() })
	if code, err := proc.Run(ctx, c); code != 137 || !errors.Is(err, context.Canceled) {
		t.Errorf("exit %d, %v", code, err)
	}
	wantGone(t, line, 0)
}

func TestNothingOutlivesDojo(t *testing.T) {
	if os.Getenv("PLAY_DOJO") != "" {
		c := proc.Command{Args: []string{"sh", "-c", escapes + "sleep 300"}, Env: os.Environ(), Stdout: os.Stdout}
		_, err := proc.Run(t.Context(), c)
		t.Fatalf("the command ended: %v", err)
	}
	dojo := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	dojo.Env = []string{"PLAY_DOJO=1", "PATH=" + os.Getenv("PATH")}
	line := firstLine(t, dojo)
	if err := dojo.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	wantGone(t, line, 60_000)
}

func TestNothingMarkedOutlivesTheKeeper(t *testing.T) {
	out, code := output(t, shell(t, `setsid sleep 300 & echo $! $$; kill -KILL $PPID; wait`))
	if code != 137 {
		t.Errorf("exit %d, want 137", code)
	}
	wantGone(t, out, 60_000)
}

func TestRunNeedsNoEOFAndLosesNoOutputToASlowWriter(t *testing.T) {
	stdin, proceed := io.Pipe()
	c := shell(t, `echo $PPID $$; read _; echo last`)
	c.Stdin = stdin
	var rest string
	keeper := 0
	c.Stdout = writerFunc(func(p []byte) {
		if keeper != 0 {
			rest += string(p)
			return
		}
		pids := pidsIn(t, string(p))
		keeper = pids[0]
		held, err := os.OpenFile(fmt.Sprintf("/proc/%d/fd/1", pids[1]), os.O_WRONLY, 0)
		if err != nil {
			t.Error(err)
		}
		t.Cleanup(func() { _ = held.Close() })
		_ = proceed.Close()
		exits(keeper, 60_000)
	})
	if _, err := proc.Run(t.Context(), c); err != nil || rest != "last\n" {
		t.Errorf("got %q, %v", rest, err)
	}
}

func TestKillMarkedEndsOnlyTheMarked(t *testing.T) {
	t.Parallel()
	mark := t.TempDir()
	start := func(mark string) string {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", `trap "" TERM; echo $$; read _`)
		cmd.Env = []string{proc.MarkEnv(mark)}
		if _, err := cmd.StdinPipe(); err != nil {
			t.Fatal(err)
		}
		return firstLine(t, cmd)
	}
	victim, bystander := start(mark), start(mark+"-other")
	if err := proc.KillMarked(t.Context(), mark); err != nil {
		t.Fatal(err)
	}
	wantGone(t, victim, 60_000)
	if exits(pidsIn(t, bystander)[0], 0) {
		t.Error("a process with another mark was killed")
	}
}

func TestKillMarkedReachesUnmarkedDescendantsThroughTheKeeper(t *testing.T) {
	c := shell(t, escapes+"sleep 300")
	c.Mark = c.Dir
	c.Stdout = writerFunc(func(p []byte) {
		if err := proc.KillMarked(t.Context(), c.Mark); err != nil {
			t.Error(err)
		}
		wantGone(t, string(p), 0)
	})
	if code, err := proc.Run(t.Context(), c); code == 0 || err != nil {
		t.Errorf("exit %d, %v", code, err)
	}
}

// firstLine starts cmd, which lasts until the test ends, and waits for a line from it.
func firstLine(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return line
}
