// Package proc runs outside programs so that nothing they start outlives them,
// confined if they have a policy, and knows which of their variables are secret.
package proc

import (
	"context"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

// A Command is a program to run.
type Command struct {
	// Args[0] is looked up on Env's PATH or, if it has a slash, relative to Dir.
	Args []string
	Dir  string
	// Env is the whole environment. Of two entries with one name, the last counts.
	Env []string
	// Stdin is closed when it ends. Stdout and Stderr may be the same writer.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Mark, if set, lets [KillMarked] find the command's processes.
	Mark string
	// Policy, if set, confines the command. Its mechanism is the one that [Confinement] gives.
	Policy *sandbox.Policy
	// Memory, if not 0, is how many bytes the command and its descendants may hold together.
	Memory int64
}

// ErrMemory says that a command was killed for holding more than [Command.Memory].
var ErrMemory = errors.New("it went past its limit of memory")

// Run runs c and returns its exit code, which is 128 plus the signal if one
// killed it. It returns once every descendant of the command is gone.
//
// When ctx ends, the command gets SIGTERM and ten seconds to obey, and the error
// is ctx's. Any other error but [ErrMemory] means that the command could not start; it is
// [exec.ErrNotFound] if the program is absent.
func Run(ctx context.Context, c Command) (exitCode int, err error) {
	if err := ctx.Err(); err != nil {
		return -1, err
	}
	if len(c.Args) == 0 {
		return -1, fault.Outside("exec", "cannot run an empty command")
	}
	out, err := run(ctx, c)
	if err != nil {
		return -1, fault.Outside("exec", "cannot run %s: %w", c.Args[0], err)
	}
	if out.OverMemory {
		return out.ExitCode, ErrMemory
	}
	if out.Stopped {
		return out.ExitCode, ctx.Err()
	}
	return out.ExitCode, nil
}

func run(ctx context.Context, c Command) (outcome, error) {
	o, err := c.order()
	if err != nil {
		return outcome{}, err
	}
	self, err := executable()
	if err != nil {
		return outcome{}, err
	}
	cell := &sandbox.Cell{Env: o.Env}
	if c.Policy != nil && c.Policy.Mechanism != sandbox.None {
		if cell, err = c.Policy.Prepare(o.Env); err != nil {
			return outcome{}, err
		}
		defer cell.Close()
	}
	o.Plan, o.Env = cell.Plan, cell.Env
	// In its own session the keeper survives whatever kills dojo's process group.
	cell.Attr.Setsid = true

	var p pipes
	defer p.close()
	orders, keeperOrders := p.to()
	outcomes, keeperOutcomes := p.from()
	keeper := &exec.Cmd{
		Path: self,
		Args: []string{keeperName},
		// A program that embeds dojo may need an environment to start. A confined command cannot read its keeper's.
		Env:         slices.Concat(WithoutSecrets(os.Environ()), c.Env, []string{MarkEnv(c.Mark)}),
		ExtraFiles:  []*os.File{keeperOrders, keeperOutcomes, cell.Socket},
		SysProcAttr: &cell.Attr,
	}
	var said strings.Builder
	if err := p.start(keeper, c, &said); err != nil {
		return outcome{}, err
	}

	// A failed write means that the keeper is gone, which the read below reports.
	encoder := gob.NewEncoder(orders)
	_ = encoder.Encode(o)
	defer context.AfterFunc(ctx, func() { _ = encoder.Encode(true) })()

	var out outcome
	readErr := gob.NewDecoder(outcomes).Decode(&out)
	_ = keeper.Wait() // The outcome, or the lack of one, says more than its status.
	if readErr != nil {
		// The keeper has not cleaned up, so only the mark leads to the command's processes.
		killErr := KillMarked(context.WithoutCancel(ctx), o.Mark)
		if !keeper.ProcessState.Exited() {
			return outcome{ExitCode: killed, Stopped: true}, killErr
		}
		p.close() // so that all that the keeper said has arrived
		const early = "this program starts itself again to watch over a command, and that copy ended early (%s): %.1000s"
		return out, errors.Join(fmt.Errorf(early, keeper.ProcessState, strings.TrimSpace(said.String())), killErr)
	}
	if out.Failure != "" {
		return out, errors.New(out.Failure)
	}
	return out, nil
}

// order resolves c into what its keeper needs.
func (c Command) order() (order, error) {
	dir, err := filepath.Abs(c.Dir)
	if err != nil {
		return order{}, err
	}
	if _, err := os.Stat(dir); err != nil {
		return order{}, err
	}
	name := c.Args[0]
	if strings.Contains(name, "/") && !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	path, err := LookPath(name, c.Env)
	o := order{Path: path, Args: c.Args, Dir: dir, Mark: rand.Text(), Memory: c.Memory}
	o.Env = slices.Concat(c.Env, []string{"PWD=" + dir, MarkEnv(o.Mark)})
	if c.Mark != "" {
		o.Env = append(o.Env, MarkEnv(c.Mark))
	}
	return o, err
}
