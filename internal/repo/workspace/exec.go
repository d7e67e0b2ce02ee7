package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/dojo/dojo/internal/sys/proc"
)

// MaxResult is the size in bytes of the most that [Checkout.Exec] takes from a program's standard output.
const MaxResult = 64 << 20

var errTooMuch = fmt.Errorf("it printed more than the limit of %d MiB", MaxResult>>20)

// An Execution is the run of a program whose standard output is data.
type Execution struct {
	Exit   int
	Stdout []byte
	// Stderr is the end of its standard error, with secrets masked. Mask does that to other text.
	Stderr string
	Mask   func(string) string
	// Problem, if set, is why it did not run to its end.
	Problem string
}

// Exec runs a program at the root of the checkout, as [Checkout.Shell] would but with no shell.
func (c *Checkout) Exec(ctx context.Context, args []string, stdin io.Reader, timeout time.Duration) (Execution, error) {
	timed, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("it ran past its timeout of %v", timeout))
	defer cancel()
	limited, stop := context.WithCancelCause(timed)
	defer stop(nil)
	var result bytes.Buffer
	stdout := &capped{to: &result, room: MaxResult, full: func() { stop(errTooMuch) }}
	stderr := &tail{}
	cmd := c.command(args, c.CommandEnv(), c.Policy())
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
	exit, err := proc.Run(limited, cmd)
	c.noteTraffic(cmd.Policy)
	if ctx.Err() != nil {
		return Execution{}, context.Cause(ctx)
	}
	mask := c.Masker().Mask
	ran := Execution{Exit: exit, Stdout: result.Bytes(), Stderr: lastLines(mask(stderr.String())), Mask: mask}
	if exit != 0 {
		for _, refusal := range c.Refusals(cmd.Policy, cmd.Env, ran.Stderr, "verify") {
			ran.Stderr += "\n" + refusal
		}
	}
	cause := context.Cause(limited)
	stopped := err != nil && cause != nil
	if stopped || errors.Is(cause, errTooMuch) {
		err = cause
	}
	if err != nil {
		ran.Problem = err.Error()
	}
	return ran, nil
}

// Edited lists the tracked files that have changed since the checkout was prepared.
func (c *Checkout) Edited(ctx context.Context) ([]string, error) {
	names, err := c.snapshotRepo().WithIndex(c.indexFile()).List(ctx, "ls-files", "-z", "--modified")
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		before, prepared := c.made[name]
		return prepared && before == digest(filepath.Join(c.Path, name))
	}), err
}
