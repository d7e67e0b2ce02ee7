// Package git runs the user's git, shielded from the hooks, inherited
// variables and background jobs that would let it do more than it is asked.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/dojo/dojo/internal/sys/fault"
)

// A Repo is one working tree of a repository. It is safe for concurrent use.
type Repo struct {
	Root    string // top of the working tree
	Dir     string // this working tree's git directory
	Common  string // the git directory that all its working trees share
	Shallow bool

	env   []string
	flags []string
	// attended commands stay in the foreground, where they can ask for a passphrase.
	attended bool
}

// Open finds the repository that holds dir. Its commands run with env, less
// what [CleanEnv] removes.
func Open(ctx context.Context, dir string, env []string) (*Repo, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fault.Input("directory", "%s is not a directory", dir)
	}
	r := &Repo{Root: dir, env: CleanEnv(env)}
	out, err := r.Line(ctx, "rev-parse", "--path-format=absolute",
		"--show-toplevel", "--git-dir", "--git-common-dir", "--is-shallow-repository")
	if e, ok := errors.AsType[*Error](err); ok {
		return nil, refusal(dir, e)
	} else if err != nil {
		return nil, err
	}
	lines := strings.Split(out, "\n")
	if len(lines) != 4 {
		return nil, fault.Outside("git", "cannot read git's description of %s: dojo needs git 2.38 or later, and a path without line breaks", dir)
	}
	r.Root, r.Dir, r.Common, r.Shallow = lines[0], lines[1], lines[2], lines[3] == "true"
	return r, nil
}

// refusal explains why git would not open a directory. Git exits alike for every cause, so only its words tell
// them apart. The name of a setting is the same in every language.
func refusal(dir string, e *Error) error {
	if strings.Contains(e.Stderr, "safe.directory") {
		return fault.Input("repository", "git refuses the repository at %s because another user owns it. "+
			"Run dojo as that user or, if you trust them, allow it as git says:\n%s", dir, e.Stderr)
	}
	return fault.Input("repository", "%s is not in a git working tree: go to one, or run `git init` (git says: %s)", dir, e.Stderr)
}

// Init makes dir a new repository, and opens it.
func Init(ctx context.Context, dir string, env []string) (*Repo, error) {
	r := &Repo{Root: dir, env: CleanEnv(env)}
	if _, err := r.Run(ctx, "init", "--quiet", "--template=", "--initial-branch=main"); err != nil {
		return nil, err
	}
	return Open(ctx, dir, env)
}

// CleanEnv removes the variables that point git at a particular repository or
// index. A hook inherits them, and they would redirect commands meant for
// dojo's checkouts to the user's own. Configuration given through the
// environment stays, as it does when git itself enters a submodule.
func CleanEnv(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		switch name, _, _ := strings.Cut(entry, "="); name {
		case "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR", "GIT_CONFIG", "GIT_DIR", "GIT_GRAFT_FILE",
			"GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_INTERNAL_SUPER_PREFIX", "GIT_NO_REPLACE_OBJECTS",
			"GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_REPLACE_REF_BASE", "GIT_SHALLOW_FILE", "GIT_WORK_TREE":
			return true
		}
		return false
	})
}

// Env returns the cleaned environment that r was opened with.
func (r *Repo) Env() []string { return slices.Clone(r.env) }

// WithEnv returns a copy of r whose commands also get the given NAME=value entries.
func (r *Repo) WithEnv(env ...string) *Repo {
	c := *r
	c.env = slices.Concat(r.env, env)
	return &c
}

// WithConfig returns a copy of r whose commands get the given name=value settings.
func (r *Repo) WithConfig(settings ...string) *Repo {
	c := *r
	c.flags = slices.Clone(r.flags)
	for _, s := range settings {
		c.flags = append(c.flags, "-c", s)
	}
	return &c
}

// At returns a copy of r that takes root for its working tree and gitDir for
// its git directory, whatever a .git file in root claims.
func (r *Repo) At(root, gitDir string) *Repo {
	c := *r
	c.Root, c.Dir = root, gitDir
	c.flags = slices.Concat(r.flags, []string{"--git-dir=" + gitDir, "--work-tree=" + root})
	return &c
}

// Attended returns a copy of r whose commands may use the terminal, to sign or to push.
func (r *Repo) Attended() *Repo {
	c := *r
	c.attended = true
	return &c
}

// An Error is a git command that ran and failed.
type Error struct {
	Command string
	Exit    int
	Stderr  string
}

func (e *Error) Error() string {
	return fmt.Sprintf("git %s failed with exit code %d: %s", e.Command, e.Exit, e.Stderr)
}

// Exited reports whether err is a git command that ended with the given code,
// which is how many of them answer "no".
func Exited(err error, code int) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Exit == code
}

// Command prepares a git command, for callers that stream its input or output.
// Paths among its arguments are literal, never patterns.
func (r *Repo) Command(ctx context.Context, args ...string) *exec.Cmd {
	guards := []string{
		"--no-replace-objects",
		"-c", "core.hooksPath=" + os.DevNull,
		"-c", "core.fsmonitor=false",
		"-c", "gc.auto=0",
		"-c", "maintenance.auto=false",
		"-c", "submodule.recurse=false",
		"-c", "log.showSignature=false",
		"-c", "color.ui=false",
	}
	cmd := exec.CommandContext(ctx, "git", slices.Concat(guards, r.flags, args)...)
	cmd.Dir = r.Root
	cmd.Env = slices.Concat([]string{"GIT_LITERAL_PATHSPECS=1"}, r.env,
		[]string{"GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "LANGUAGE=en"})
	// In a group of its own git does not see the terminal's Ctrl-C, so dojo
	// chooses when it stops. On SIGTERM it removes its lock files.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: !r.attended}
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// Feed runs git with the given standard input and returns its output, which
// is also returned beside an [Error].
func (r *Repo) Feed(ctx context.Context, stdin []byte, args ...string) ([]byte, error) {
	cmd := r.Command(ctx, args...)
	if stdin != nil {
		cmd.Stdin = bytes.NewReader(stdin)
	}
	out, err := cmd.Output()
	if err == nil {
		return out, nil
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return out, fault.Outside("git", "%w", &Error{args[0], exit.ExitCode(), strings.TrimSpace(string(exit.Stderr))})
	}
	return nil, fault.Outside("git", "cannot run git, which dojo needs on the PATH: %w", err)
}

// Run runs git and returns its output.
func (r *Repo) Run(ctx context.Context, args ...string) ([]byte, error) {
	return r.Feed(ctx, nil, args...)
}

// Line runs git and returns its output without the final line break.
func (r *Repo) Line(ctx context.Context, args ...string) (string, error) {
	out, err := r.Run(ctx, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// List runs git and splits its NUL-terminated output.
func (r *Repo) List(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.Run(ctx, args...)
	return Split(out), err
}

// Split splits the output of a command run with -z.
func Split(out []byte) []string {
	if len(out) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
}

// Join makes the input of a command run with -z.
func Join(items []string) []byte {
	out := []byte{}
	for _, item := range items {
		out = append(append(out, item...), 0)
	}
	return out
}
