package workspace

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/proc"
)

// A command is stopped when it has printed maxOutput bytes. Its outcome has the last keptOutput of them.
const (
	maxOutput  = 256 << 20
	keptOutput = 4 << 20
)

// Shell runs a command line at the root of the checkout, within the recipe's limits.
// env is [Checkout.CommandEnv], with whatever the caller adds.
func (c *Checkout) Shell(ctx context.Context, command string, env []string) (Outcome, error) {
	file, err := os.Create(c.OutputFile())
	if err != nil {
		return Outcome{}, err
	}
	defer file.Close()
	timed, cancel := context.WithTimeout(ctx, c.recipe.Timeout)
	defer cancel()
	limited, stop := context.WithCancel(timed)
	defer stop()

	var end tail
	output := &capped{to: io.MultiWriter(&end, file), room: maxOutput, full: stop}
	exit, err := proc.Run(limited, c.command([]string{"/bin/sh", "-c", command}, env, nil, output, output))
	outcome := Outcome{Command: command, Exit: exit, Output: c.Masker().Mask(end.String())}
	switch {
	case ctx.Err() != nil:
		return Outcome{}, context.Cause(ctx)
	case output.room < 0:
		outcome.Past = Output
	case errors.Is(err, context.DeadlineExceeded):
		outcome.Past = Time
	case errors.Is(err, proc.ErrMemory):
		outcome.Past = Memory
	case err != nil:
		return Outcome{}, err
	}
	return outcome, output.err
}

// OutputFile holds all that the last [Checkout.Shell] printed, with no secret masked.
func (c *Checkout) OutputFile() string { return c.Private("output") }

func (c *Checkout) command(args, env []string, stdin io.Reader, stdout, stderr io.Writer) proc.Command {
	cmd := proc.Command{
		Args: args, Dir: c.Path, Env: env, Mark: c.Mark, Memory: c.recipe.Memory,
		Stdin: stdin, Stdout: stdout, Stderr: stderr,
	}
	if c.Confined() {
		cmd.Writable = c.Writable()
	}
	return cmd
}

// Confined reports whether the commands that run in the checkout can write only to [Checkout.Writable].
func (c *Checkout) Confined() bool { return c.recipe.Confine && proc.CanConfine() == nil }

// Masker masks the secrets in the environment, and in the copied files that are written like one.
func (c *Checkout) Masker() proc.Masker { return proc.NewMasker(append(c.Env(), c.copiedVariables...)) }

// Exposes reports whether a confined process here could still write to the user's clone.
func (c *Checkout) Exposes() bool { return c.CanWrite(c.manager.repo.Root, c.manager.repo.Common) }

// CanWrite reports whether a confined process here can write to one of some paths.
func (c *Checkout) CanWrite(paths ...string) bool {
	return slices.ContainsFunc(c.Writable(), func(dir string) bool {
		dir, _ = filepath.EvalSymlinks(dir)
		return dir != "" && slices.ContainsFunc(paths, func(path string) bool { return within(path, dir) })
	})
}

func within(path, dir string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/")
}

// Env returns the environment of whatever runs in the checkout.
func (c *Checkout) Env() []string {
	user := c.manager.repo
	env := c.manager.tools.Isolate(proc.Without(user.Env(), "PWD", "OLDPWD", "TMPDIR", "HUSKY"), user.Root, c.Path)
	// Husky would write core.hooksPath to the configuration that all worktrees share.
	return append(env, "PWD="+c.Path, "TMPDIR="+c.temp, "HUSKY=0")
}

// CommandEnv returns the environment of the repository's own commands, which have no provider's
// keys. They are told that they run in CI, or a runner would write a missing snapshot and pass.
func (c *Checkout) CommandEnv() []string {
	return append(proc.WithoutSecrets(proc.Without(c.Env(), "CI")), "CI=true")
}

// Writable lists where a confined process in the checkout may write.
func (c *Checkout) Writable() []string {
	user := c.manager.repo
	paths := slices.Concat([]string{c.Path, c.Scratch, c.temp}, c.recipe.Writable, c.manager.tools.Caches(user.Env()))
	// Many tools ignore TMPDIR. The shared directories are open to them unless
	// that would open the very things that confinement protects.
	home, _ := filepath.EvalSymlinks(proc.Getenv(user.Env(), "HOME"))
	protected := []string{user.Root, user.Common, c.Path, c.temp, home}
	for _, shared := range []string{"/tmp", "/var/tmp"} {
		resolved, _ := filepath.EvalSymlinks(shared)
		if !slices.ContainsFunc(protected, func(p string) bool { return within(p, resolved) }) {
			paths = append(paths, shared)
		}
	}
	return paths
}
