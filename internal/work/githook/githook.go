// Package githook runs the user's own git hooks on the commits that dojo lands or pushes for them.
//
// A hook runs as git would run it, with the user's rights, but in a checkout of the change.
// So a refusal, or a formatter, leaves the user's working tree as it was.
package githook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/proc"
)

// The hooks that are run, by git's names for them.
const (
	preCommit      = "pre-commit"
	prepareMessage = "prepare-commit-msg"
	commitMessage  = "commit-msg"
	prePush        = "pre-push"
)

// Deps are what a [Runner] uses.
type Deps struct {
	Repo *git.Repo
	Lab  *lab.Lab
	// Timeout limits each hook.
	Timeout time.Duration
	// Warn is told of the edits to hooks that did not run.
	Warn func(string)
}

// A Runner runs the hooks for one landing. It makes a checkout only when a hook needs one.
// The caller holds the landing lock.
type Runner struct {
	deps Deps
	// base and tip are the commits before and after the landing.
	base, tip string
	// hooks has the path of each that exists.
	hooks    map[string]string
	checkout *workspace.Checkout
	// warned names the held-back files that the person has been told of.
	warned []string
}

// New returns the runner for a landing that leads from base to tip.
// With noVerify, it passes over what `git commit --no-verify` does, and pre-push.
func New(ctx context.Context, deps Deps, base, tip string, noVerify bool) (*Runner, error) {
	r := &Runner{deps: deps, base: base, tip: tip, hooks: map[string]string{}}
	dir, err := deps.Repo.HooksDir(ctx)
	if dir == "" {
		return r, err
	}
	for _, name := range []string{preCommit, prepareMessage, commitMessage, prePush} {
		path := filepath.Join(dir, name)
		info, err := os.Stat(path)
		executable := err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
		skipped := noVerify && name != prepareMessage
		if executable && !skipped {
			r.hooks[name] = path
		}
	}
	return r, nil
}

// Close removes the checkout.
func (r *Runner) Close(ctx context.Context) error {
	if r.checkout == nil {
		return nil
	}
	return r.checkout.Remove(ctx)
}

// OnCommit reports whether there is a hook to run for a commit.
func (r *Runner) OnCommit() bool {
	return r.hooks[preCommit]+r.hooks[prepareMessage]+r.hooks[commitMessage] != ""
}

// Commit puts a commit before the hooks, and returns it with the files and the message that they leave.
func (r *Runner) Commit(ctx context.Context, c git.CommitData) (git.CommitData, error) {
	if !r.OnCommit() {
		return c, nil
	}
	heldBack, err := r.stage(ctx, c.Parents[0], c.Tree)
	if err != nil {
		return c, err
	}
	file := r.checkout.Private("COMMIT_EDITMSG")
	if err := os.WriteFile(file, []byte(c.Message), 0o600); err != nil {
		return c, err
	}
	for _, call := range [][]string{{preCommit}, {prepareMessage, file, "message"}, {commitMessage, file}} {
		if err := r.run(ctx, call[0], "", call[1:]...); err != nil {
			return c, err
		}
	}

	message, err := os.ReadFile(file)
	if err != nil {
		return c, err
	}
	c.Message = strings.TrimSpace(string(message)) + "\n"
	if c.Message == "\n" {
		return c, fault.Refused("hook", "your hooks left the commit with no message")
	}
	c.Tree, err = r.checkout.Staged(ctx)
	if err != nil || len(heldBack) == 0 {
		return c, err
	}
	// A hook that stages every file would undo the edits that it was not shown.
	var edits []git.Entry
	for _, change := range heldBack {
		edits = append(edits, change.New)
	}
	c.Tree, err = r.deps.Repo.EditTree(ctx, c.Tree, edits)
	return c, err
}

// Push asks the pre-push hook whether a remote's branch may move from old, which is "" for a new one, to a commit.
func (r *Runner) Push(ctx context.Context, remote, branch, old, commit string) error {
	if r.hooks[prePush] == "" {
		return nil
	}
	_, address, err := r.deps.Repo.URLs(ctx, remote, true)
	if err != nil {
		return err
	}
	if _, err := r.stage(ctx, commit, commit); err != nil {
		return err
	}
	if old == "" {
		old = strings.Repeat("0", len(commit))
	}
	update := fmt.Sprintf("HEAD %s refs/heads/%s %s\n", commit, branch, old)
	return r.run(ctx, prePush, update, remote, withoutLogin(address))
}

// withoutLogin returns a remote's address with no token in it.
func withoutLogin(address string) string {
	u, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(u.Scheme, "http") {
		return address
	}
	u.User = nil
	return u.String()
}

// stage readies the checkout, and returns the changes to the hooks' own files, which it holds back.
func (r *Runner) stage(ctx context.Context, head, tree string) ([]git.Change, error) {
	if r.checkout == nil {
		// A hook often needs what the project installs. If that fails, the hook can say so.
		var err error
		if r.checkout, _, err = r.deps.Lab.OpenForWork(ctx, "hooks", r.tip); err != nil {
			return nil, err
		}
	}
	changes, err := r.deps.Repo.Diff(ctx, r.base, tree)
	if err != nil {
		return nil, err
	}
	heldBack, err := r.editsToHooks(ctx, changes)
	if err != nil {
		return nil, err
	}
	for _, change := range heldBack {
		if name := change.New.Path; !slices.Contains(r.warned, name) {
			r.warned = append(r.warned, name)
			r.deps.Warn("the change edits " + name + ", which your hooks use: they run without that edit")
		}
	}
	return heldBack, r.checkout.Stage(ctx, head, tree, heldBack)
}

func (r *Runner) run(ctx context.Context, name, stdin string, args ...string) error {
	const mostOutput = 4 << 10
	if r.hooks[name] == "" {
		return nil
	}
	workspace.Tell(ctx, "running your "+name+" hook")
	limited, cancel := context.WithTimeout(ctx, r.deps.Timeout)
	defer cancel()
	var output bytes.Buffer
	exit, err := proc.Run(limited, proc.Command{
		// The shell runs a script that has no #! line, as git would.
		Args: append([]string{"sh", "-c", `"$0" "$@"`, r.hooks[name]}, args...),
		Dir:  r.checkout.Path, Env: r.env(), Mark: r.checkout.Mark,
		Stdin: strings.NewReader(stdin), Stdout: &output, Stderr: &output,
	})
	ending := fmt.Sprintf("refused it, with exit code %d", exit)
	switch {
	case errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
		ending = fmt.Sprintf("did not end within verify.timeout, which is %v", r.deps.Timeout)
	case err != nil || exit == 0:
		return err
	}
	said := r.deps.Lab.Masker().Mask(strings.TrimSpace(output.String()))
	said = strings.ToValidUTF8(said[max(0, len(said)-mostOutput):], "")
	return fault.Refused("hook", "%s", strings.TrimSuffix("your "+name+" hook "+ending+":\n"+said, ":\n"))
}

// env is the user's, less the keys to models and forges, since a hook may run the change's tests.
func (r *Runner) env() []string {
	// dojo uploads large files itself, with the user's login.
	return append(proc.WithoutSecrets(r.checkout.UserEnv()), "GIT_EDITOR=:", "GIT_LFS_SKIP_PUSH=1")
}
