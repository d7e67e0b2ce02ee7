package proc

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"reflect"
	"sync"
	"syscall"
	"time"
)

// pipeCapacity is the most that a pipe holds for an ordinary user.
const pipeCapacity = 1 << 20

// pipes connects dojo to a keeper. It does not leave this to [exec.Cmd], which
// either waits for an EOF that a stranger holding the pipe can withhold, or
// drops output that a slow writer has not taken in time.
type pipes struct {
	ours, theirs []*os.File
	relays       sync.WaitGroup
	err          error
}

// to makes a pipe that dojo writes and the keeper reads.
func (p *pipes) to() (ours, theirs *os.File) {
	theirs, ours, err := os.Pipe()
	return p.add(ours, theirs, err)
}

// from makes a pipe that the keeper writes and dojo reads.
func (p *pipes) from() (ours, theirs *os.File) { return p.add(os.Pipe()) }

func (p *pipes) add(ours, theirs *os.File, err error) (_, _ *os.File) {
	p.ours = append(p.ours, ours)
	p.theirs = append(p.theirs, theirs)
	p.err = errors.Join(p.err, err)
	return ours, theirs
}

// start starts the keeper with c's streams. What the keeper itself prints goes to own.
func (p *pipes) start(keeper *exec.Cmd, c Command, own io.Writer) error {
	if c.Stdin != nil {
		ours, theirs := p.to()
		keeper.Stdin = theirs
		go func() {
			_, _ = io.Copy(ours, c.Stdin) // A command need not read its input.
			_ = ours.Close()
		}()
	}
	stdout := p.output(c.Stdout)
	stderr := stdout
	sameWriter := c.Stderr != nil && reflect.ValueOf(c.Stderr).Comparable() && c.Stderr == c.Stdout
	if !sameWriter {
		stderr = p.output(c.Stderr)
	}
	keeper.ExtraFiles = append(keeper.ExtraFiles, stdout, stderr)
	keeper.Stderr = p.output(own)
	defer closeAll(p.theirs)
	if p.err != nil {
		return p.err
	}
	return keeper.Start()
}

func (p *pipes) output(w io.Writer) *os.File {
	if w == nil {
		null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
		p.theirs = append(p.theirs, null)
		p.err = errors.Join(p.err, err)
		return null
	}
	ours, theirs := p.from()
	p.relays.Go(func() { relay(w, ours) })
	return theirs
}

// close delivers the output that is already written and waits for no more.
func (p *pipes) close() {
	for _, f := range p.ours {
		_ = f.SetReadDeadline(time.Now())
	}
	p.relays.Wait()
	closeAll(p.ours)
	p.ours = nil
}

// relay copies r to w until r ends, or its deadline has passed and it is empty.
// It reads on when w fails, so that the command never blocks.
func relay(w io.Writer, r *os.File) {
	buf := make([]byte, 64<<10)
	for {
		n, err := r.Read(buf)
		if err != nil {
			break
		}
		_, _ = w.Write(buf[:n])
	}
	// A file past its deadline reads nothing more, so what is left in the pipe is read from its descriptor.
	raw, err := r.SyscallConn()
	if err != nil {
		return
	}
	_ = raw.Control(func(fd uintptr) {
		for left := pipeCapacity; left > 0; {
			n, _ := syscall.Read(int(fd), buf)
			if n <= 0 {
				return
			}
			_, _ = w.Write(buf[:n])
			left -= n
		}
	})
}

func closeAll(files []*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}
