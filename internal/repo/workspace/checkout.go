package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/proc"
)

// Beside a checkout lie a folder of its private files, and the name of the clone it belongs to.
const (
	privateSuffix = ".files"
	ownerSuffix   = ".owner"
)

// A Checkout is a worktree of dojo's, with a detached HEAD.
type Checkout struct {
	// Path is its root. Scratch is a directory beside it that its commands may write to.
	Path, Scratch string
	// Mark tags the processes that run in it.
	Mark string
	// Missing names the submodules and large files that this clone could not supply.
	Missing []string
	// Borrows means that it has submodules or large files, and so depends on the state of the clone.
	Borrows bool

	manager *Manager
	repo    *git.Repo
	record  *flock.Flock
	recipe  Recipe
	// made holds what dojo and the setup commands put here, which is never committed.
	made map[string]string
	// copiedVariables holds the NAME=value lines of the copied files.
	copiedVariables []string
}

// Open returns the named checkout holding exactly the files of commit. A
// checkout that was closed under this name is reused; the caller makes sure
// that nobody is using it now.
func (m *Manager) Open(ctx context.Context, name, commit string, recipe Recipe) (*Checkout, error) {
	if err := os.MkdirAll(m.dir, 0o700); err != nil {
		return nil, err
	}
	// Tools report the real path of their directory, and sandboxes compare it.
	dir, err := filepath.EvalSymlinks(m.dir)
	if err != nil {
		return nil, err
	}
	c := &Checkout{Mark: m.Mark(name), manager: m, recipe: recipe}
	c.Path = filepath.Join(dir, c.Mark)
	c.Scratch = filepath.Join(c.Path+privateSuffix, "scratch")
	// Whatever runs in a checkout can rewrite its .git file, so git is given the real git directory instead.
	marked := m.repo.WithEnv(proc.MarkEnv(c.Mark), "GIT_LFS_SKIP_SMUDGE=1").WithConfig("core.sparseCheckout=false")
	c.repo = marked.At(c.Path, m.adminDir(c.Mark))

	err = m.withWorktreeLock(ctx, func() error { return c.add(ctx, marked, m.Path("checkouts", name), commit) })
	if err == nil {
		err = c.fill(ctx, commit)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("checking out %s: %w", git.Short(commit), err), c.Remove(ctx))
	}
	return c, nil
}

func (c *Checkout) add(ctx context.Context, repo *git.Repo, record, commit string) (err error) {
	if c.record, err = lock(ctx, record); err != nil {
		return err
	}
	if os.Remove(idleFile(c.Path)) == nil {
		return nil
	}
	// With no idle file, whatever is at this path was not closed properly and cannot be reused.
	if err := c.manager.erase(ctx, c.Path); err != nil {
		return err
	}
	recordErr := os.WriteFile(record, []byte(c.Path), 0o600)
	ownerErr := os.WriteFile(c.Path+ownerSuffix, []byte(repo.Common), 0o600)
	if err := errors.Join(recordErr, ownerErr); err != nil {
		return err
	}
	_, err = repo.Run(ctx, "worktree", "add", "--quiet", "--detach", "--no-checkout", c.Path, commit)
	return err
}

func (c *Checkout) fill(ctx context.Context, commit string) error {
	if err := errors.Join(removeAll(c.Scratch), os.MkdirAll(c.tempDir(), 0o700)); err != nil {
		return err
	}
	whole := c.repo.WithIndex(filepath.Join(c.repo.Dir, "index"))
	if _, err := whole.Run(ctx, "checkout", "--quiet", "--force", "--detach", "--ignore-skip-worktree-bits", commit); err != nil {
		return err
	}
	if _, err := whole.Run(ctx, "clean", "-ffdxq"); err != nil {
		return err
	}
	if err := git.CopyIndex(filepath.Join(c.repo.Dir, "index"), c.indexFile()); err != nil {
		return err
	}
	return c.populate(ctx, commit)
}

func (c *Checkout) tempDir() string   { return filepath.Join(c.Scratch, "tmp") }
func (c *Checkout) indexFile() string { return filepath.Join(c.Path+privateSuffix, "index") }

func idleFile(checkout string) string { return filepath.Join(checkout+privateSuffix, "idle") }

// Close leaves the checkout for the next Open of its name, or the next Sweep.
func (c *Checkout) Close() error {
	return errors.Join(os.WriteFile(idleFile(c.Path), nil, 0o600), c.record.Close())
}

// Remove deletes the checkout, even if ctx has ended.
func (c *Checkout) Remove(ctx context.Context) error {
	if c.record == nil {
		return nil
	}
	defer c.record.Close()
	ctx = context.WithoutCancel(ctx)
	return c.manager.withWorktreeLock(ctx, func() error { return c.manager.discard(ctx, c.record.Path()) })
}

// Restore makes the change between two commits in the checkout's files, uncommitted.
func (c *Checkout) Restore(ctx context.Context, from, to string) error {
	changes, err := c.repo.Diff(ctx, from, to)
	if err != nil || len(changes) == 0 {
		return err
	}
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.New.Path
	}
	_, err = c.repo.Feed(ctx, git.Join(paths), "restore", "--source", to, "--pathspec-from-file=-", "--pathspec-file-nul")
	return err
}
