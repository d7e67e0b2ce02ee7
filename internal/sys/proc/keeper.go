package proc

import (
	"encoding/gob"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"github.com/dojo/dojo/internal/sys/sandbox"
)

const (
	// keeperName is the argv[0] that turns this program into a keeper: the
	// process that stands between dojo and one command, and outlives both.
	keeperName = "dojo-keeper"
	// The keeper's ends of its two pipes and of the sandbox's socket, and the command's output. The keeper's own output
	// is apart from that, since a program that embeds dojo may print while it initialises.
	ordersFD, outcomesFD, socketFD, stdoutFD, stderrFD = 3, 4, 5, 6, 7

	// termGrace is how long a command has to obey SIGTERM.
	termGrace = 10 * time.Second
	// killTimeout bounds the wait for a process that SIGKILL cannot end: one that
	// belongs to another user, or is stuck in the kernel.
	killTimeout = 30 * time.Second

	// killed is the exit code of a command that SIGKILL ended.
	killed = 128 + int(syscall.SIGKILL)
)

// An order tells a keeper what to run. One more message on the same pipe asks
// for a gentle stop. The pipe closes only when dojo has died.
type order struct {
	Path, Dir string
	Args, Env []string
	// Mark is carried by the processes of this order and no other.
	Mark   string
	Plan   sandbox.Plan
	Memory int64
}

// An outcome is the keeper's answer, sent when every descendant is gone.
type outcome struct {
	ExitCode int
	Stopped  bool
	// OverMemory means that it was killed for its memory.
	OverMemory bool
	// Failure says why the command did not start.
	Failure string
}

// The keeper is this same executable, entered from an init function because that
// is the only code that also runs first in a test binary and in a program that
// embeds dojo, whose main functions know nothing of it.
func init() { //nolint:gochecknoinits // See above.
	if len(os.Args) != 1 || os.Args[0] != keeperName {
		return
	}
	for fd := ordersFD; fd <= stderrFD; fd++ {
		syscall.CloseOnExec(fd)
	}
	out, err := keep(gob.NewDecoder(os.NewFile(ordersFD, "orders")))
	if err != nil {
		out.Failure = err.Error()
	}
	_ = gob.NewEncoder(os.NewFile(outcomesFD, "outcomes")).Encode(out) // dojo may be dead.
	// Unlike os.Exit, this skips the second that the race detector sleeps.
	syscall.Exit(0)
}

// keep carries out one order.
func keep(orders *gob.Decoder) (outcome, error) {
	var o order
	if err := orders.Decode(&o); err != nil {
		return outcome{}, err
	}
	abort := make(chan os.Signal, 1)
	signal.Notify(abort, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	command, err := o.start()
	if err != nil {
		return outcome{}, err
	}
	exited := make(chan int, 1)
	go reap(command, exited)
	stop := make(chan struct{})
	go func() {
		if orders.Decode(new(bool)) == nil {
			close(stop)
			_ = orders.Decode(new(bool))
		}
		abort <- syscall.SIGHUP
	}()

	out := outcome{ExitCode: killed}
	select {
	case out.ExitCode = <-exited:
	case <-abort:
	case <-watchMemory(o.Memory):
		out.OverMemory = true
	case <-stop:
		out.Stopped = true
		_ = syscall.Kill(command, syscall.SIGTERM)
		select {
		case out.ExitCode = <-exited:
		case <-abort:
		case <-time.After(termGrace):
		}
	}
	_ = syscall.Kill(-command, syscall.SIGKILL)
	for end := time.Now().Add(killTimeout); sweep(o.Mark) && time.Now().Before(end); {
		time.Sleep(5 * time.Millisecond)
	}
	return out, nil
}

// start starts the command in a process group of its own, so that its `kill 0`
// spares the keeper.
func (o order) start() (pid int, err error) {
	if err := adoptOrphans(); err != nil {
		return 0, err
	}
	cmd := &exec.Cmd{
		Path: o.Path, Args: o.Args, Dir: o.Dir, Env: o.Env,
		Stdin: os.Stdin, Stdout: os.NewFile(stdoutFD, "stdout"), Stderr: os.NewFile(stderrFD, "stderr"),
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}
	if o.Plan.Mechanism == sandbox.None {
		err = cmd.Start()
	} else {
		err = o.Plan.Start(cmd, socketFD)
	}
	if err != nil {
		return 0, err
	}
	return cmd.Process.Pid, nil
}

// reap collects every child, adopted ones too, and reports the command's exit.
func reap(command int, exited chan<- int) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case pid == command:
			exited <- exitCode(status)
		case err != nil && !errors.Is(err, syscall.EINTR):
			return
		}
	}
}

func exitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
