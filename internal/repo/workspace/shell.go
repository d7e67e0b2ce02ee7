package workspace

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

// A command is stopped when it has printed maxOutput bytes. Its outcome has the last keptOutput of them.
const (
	maxOutput  = 256 << 20
	keptOutput = 4 << 20
)

// SetUp runs a setup command at the root of the checkout, within the recipe's limits. It alone gets the logins to registries.
func (c *Checkout) SetUp(ctx context.Context, command string) (Outcome, error) {
	tools := c.tools.withLogins
	return c.shell(ctx, 0, command, append(c.env(tools), "CI=true"), c.policy(tools))
}

// Shell runs any other command line at the root of the checkout. limit shortens the recipe's timeout, unless it is 0.
// env is [Checkout.CommandEnv], with whatever the caller adds.
func (c *Checkout) Shell(ctx context.Context, limit time.Duration, command string, env []string) (Outcome, error) {
	return c.shell(ctx, limit, command, env, c.Policy())
}

func (c *Checkout) shell(
	ctx context.Context, limit time.Duration, command string, env []string, policy *sandbox.Policy,
) (Outcome, error) {
	file, err := os.Create(c.OutputFile())
	if err != nil {
		return Outcome{}, err
	}
	defer file.Close()
	timed, cancel := context.WithTimeout(ctx, min(cmp.Or(limit, c.recipe.Timeout), c.recipe.Timeout))
	defer cancel()
	limited, stop := context.WithCancel(timed)
	defer stop()

	var end tail
	output := &capped{to: io.MultiWriter(&end, file), room: maxOutput, full: stop}
	cmd := c.command([]string{"/bin/sh", "-c", command}, env, policy)
	cmd.Stdout, cmd.Stderr = output, output
	exit, err := proc.Run(limited, cmd)
	outcome := Outcome{Command: command, Exit: exit, Output: c.Masker().Mask(end.String())}
	c.noteTraffic(policy)
	if exit != 0 {
		outcome.Refusals = c.Refusals(policy, env, outcome.Output, "verify")
	}
	switch {
	case ctx.Err() != nil:
		return Outcome{}, context.Cause(ctx)
	case output.err != nil:
		return Outcome{}, output.err
	case output.room < 0:
		outcome.Past = Output
	case errors.Is(err, context.DeadlineExceeded):
		outcome.Past = Time
	case errors.Is(err, proc.ErrMemory):
		outcome.Past = Memory
	case err != nil:
		return Outcome{}, err
	}
	return outcome, nil
}

// OutputFile holds all that the last [Checkout.Shell] printed, with no secret masked.
func (c *Checkout) OutputFile() string { return c.Private("output") }

func (c *Checkout) command(args, env []string, policy *sandbox.Policy) proc.Command {
	return proc.Command{Args: args, Dir: c.Path, Env: env, Mark: c.Mark, Memory: c.recipe.Memory, Policy: policy}
}

// Masker masks the secrets in the environment, and in the copied files.
func (c *Checkout) Masker() proc.Masker { return c.manager.Masker(c.recipe) }
