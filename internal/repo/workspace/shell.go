package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/dojo/dojo/internal/sys/proc"
)

// MaxOutput is how much of the end of a command's output is kept, in bytes.
const MaxOutput = 4 << 20

// An Outcome is how a command ended.
type Outcome struct {
	Command  string `json:"command"`
	Exit     int    `json:"exit"`
	TimedOut bool   `json:"timed_out"`
	// Output is standard output and error together, with secrets masked.
	Output string `json:"output"`
}

// Passed reports whether the command ended in time, with success.
func (o Outcome) Passed() bool { return o.Exit == 0 && !o.TimedOut }

// String says how the command ended and, if it failed, shows the end of its output.
func (o Outcome) String() string {
	if o.Passed() {
		return fmt.Sprintf("`%s` passed", o.Command)
	}
	ending := fmt.Sprintf("`%s` failed with exit code %d", o.Command, o.Exit)
	if o.TimedOut {
		ending = fmt.Sprintf("`%s` ran past verify.timeout", o.Command)
	}
	return strings.TrimSpace(ending + "\n" + lastLines(o.Output))
}

// lastLines returns as much of the end of some output as is worth showing.
func lastLines(output string) string {
	const maxLines, maxBytes = 40, 4000
	lines := strings.Split(strings.TrimSpace(output[max(0, len(output)-maxBytes):]), "\n")
	return strings.ToValidUTF8(strings.Join(lines[max(0, len(lines)-maxLines):], "\n"), "")
}

// Shell runs a command line at the root of the checkout, with no provider's keys.
func (c *Checkout) Shell(ctx context.Context, command string) (Outcome, error) {
	limited, cancel := context.WithTimeout(ctx, c.recipe.Timeout)
	defer cancel()
	var output tail
	exit, err := proc.Run(limited, c.command([]string{"/bin/sh", "-c", command}, nil, &output, &output))
	if ctx.Err() != nil {
		return Outcome{}, context.Cause(ctx)
	}
	timedOut := errors.Is(err, context.DeadlineExceeded)
	if err != nil && !timedOut {
		return Outcome{}, err
	}
	return Outcome{command, exit, timedOut, c.Masker().Mask(output.String())}, nil
}

func (c *Checkout) command(args []string, stdin io.Reader, stdout, stderr io.Writer) proc.Command {
	cmd := proc.Command{
		Args: args, Dir: c.Path, Env: proc.WithoutSecrets(c.Env()), Mark: c.Mark,
		Stdin: stdin, Stdout: stdout, Stderr: stderr,
	}
	if c.recipe.Confine && proc.CanConfine() == nil {
		cmd.Writable = c.Writable()
	}
	return cmd
}

// Masker masks the secrets in the environment, and in the copied files that are written like one.
func (c *Checkout) Masker() proc.Masker { return proc.NewMasker(append(c.Env(), c.copiedVariables...)) }

// Exposes reports whether a confined process here could still write to the user's clone.
func (c *Checkout) Exposes() bool {
	user := c.manager.repo
	return slices.ContainsFunc(c.Writable(), func(dir string) bool {
		dir, _ = filepath.EvalSymlinks(dir)
		return dir != "" && (within(user.Root, dir) || within(user.Common, dir))
	})
}

func within(path, dir string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/")
}

// Env returns the environment of whatever runs in the checkout.
func (c *Checkout) Env() []string {
	// Husky would write core.hooksPath to the configuration that all worktrees share.
	return append(proc.Without(c.manager.repo.Env(), "PWD", "TMPDIR", "HUSKY"), "PWD="+c.Path, "TMPDIR="+c.tempDir(), "HUSKY=0")
}

// Writable lists where a confined process in the checkout may write.
func (c *Checkout) Writable() []string {
	user := c.manager.repo
	paths := slices.Concat([]string{c.Path, c.Scratch}, c.recipe.Writable, proc.Caches(user.Env()))
	// Many tools ignore TMPDIR. The shared directories are open to them unless
	// that would open the very things that confinement protects.
	home, _ := filepath.EvalSymlinks(proc.Getenv(user.Env(), "HOME"))
	protected := []string{user.Root, user.Common, c.Path, home}
	for _, shared := range []string{"/tmp", "/var/tmp"} {
		if !slices.ContainsFunc(protected, func(p string) bool { return within(p, shared) }) {
			paths = append(paths, shared)
		}
	}
	return paths
}

// tail keeps the last MaxOutput bytes written to it.
type tail struct {
	mu    sync.Mutex
	bytes []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.bytes = append(t.bytes, p...)
	if len(t.bytes) > 2*MaxOutput {
		t.bytes = append(t.bytes[:0], t.bytes[len(t.bytes)-MaxOutput:]...)
	}
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.bytes[max(0, len(t.bytes)-MaxOutput):])
}
