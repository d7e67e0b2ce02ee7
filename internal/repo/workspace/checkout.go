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
	"github.com/dojo/dojo/internal/sys/sandbox"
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
	// Standing is how far what runs in it is trusted. Whoever has opened it may change that.
	Standing Standing

	manager *Manager
	repo    *git.Repo
	record  *flock.Flock
	recipe  Recipe
	commit  string
	temp    string
	// borrowed holds the git directories of the user's submodules, whose objects the checkout's own use.
	borrowed []string
	// gitNeeds is what git needs in the sandbox.
	gitNeeds sandbox.Needs
	// tools is what the toolchains need here.
	tools toolNeeds
	// made holds the digest of each path that dojo and the setup commands wrote. Those are never committed.
	made map[string]string
}

// Open returns a new checkout that holds exactly the files of commit. The caller makes sure that nobody is using the name.
func (m *Manager) Open(ctx context.Context, name, commit string, recipe Recipe) (*Checkout, error) {
	places, err := m.places()
	if err != nil {
		return nil, err
	}
	return m.openIn(ctx, places.Checkouts, name, commit, recipe)
}

func (m *Manager) openIn(ctx context.Context, dir, name, commit string, recipe Recipe) (*Checkout, error) {
	c, err := m.open(ctx, dir, name, commit, recipe, false)
	if err != nil {
		return nil, err
	}
	if err := c.Populate(ctx); err != nil {
		return nil, errors.Join(err, c.Remove(ctx))
	}
	return c, nil
}

// Reopen is like [Manager.Open], but takes up the checkout that was closed under this name, if there is one.
// It has the files of commit and whatever else it was left with. The caller sees to those, and then calls [Checkout.Populate].
func (m *Manager) Reopen(ctx context.Context, name, commit string, recipe Recipe) (*Checkout, error) {
	places, err := m.places()
	if err != nil {
		return nil, err
	}
	c, err := m.open(ctx, places.Checkouts, name, commit, recipe, true)
	if err != nil && ctx.Err() == nil {
		// A command may have left it in a state that git cannot mend.
		return m.open(ctx, places.Checkouts, name, commit, recipe, false)
	}
	return c, err
}

func (m *Manager) open(ctx context.Context, dir, name, commit string, recipe Recipe, reuse bool) (*Checkout, error) {
	places, err := m.places()
	if err != nil {
		return nil, err
	}
	c := &Checkout{Mark: m.Mark(name), manager: m, recipe: recipe, commit: commit}
	c.Path = filepath.Join(dir, c.Mark)
	c.tools = m.newToolNeeds(c.Path)
	c.Scratch, c.temp = c.Private("scratch"), places.tempDir(c.Path)
	// Whatever runs in a checkout can rewrite its .git file, so git is given the real git directory instead.
	marked := m.repo.WithEnv(proc.MarkEnv(c.Mark), "GIT_LFS_SKIP_SMUDGE=1").WithConfig("core.sparseCheckout=false")
	c.repo = marked.At(c.Path, m.adminDir(c.Mark))

	err = m.withWorktreeLock(ctx, func() error { return c.add(ctx, marked, m.Path("checkouts", name), reuse) })
	if err == nil {
		err = c.fill(ctx)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("checking out %s: %w", git.Short(commit), err), c.Remove(ctx))
	}
	return c, nil
}

// add locks the checkout's record and registers the worktree with git, or takes up the warm one if reuse allows that.
func (c *Checkout) add(ctx context.Context, repo *git.Repo, record string, reuse bool) (err error) {
	if c.record, err = lock(ctx, record); err != nil {
		return err
	}
	earlier, _ := os.ReadFile(record) // the lock has just made it, if it is new
	if reuse && string(earlier) == c.Path && c.reuseWarm() {
		return nil
	}
	// Whatever else is at this path was not closed properly. The record may also name one in another place.
	if err := errors.Join(c.manager.eraseRecorded(ctx, string(earlier)), c.manager.erase(ctx, c.Path)); err != nil {
		return err
	}
	recordErr := os.WriteFile(record, []byte(c.Path), 0o600)
	ownerErr := os.WriteFile(c.Path+ownerSuffix, []byte(repo.Common), 0o600)
	if err := errors.Join(recordErr, ownerErr); err != nil {
		return err
	}
	_, err = repo.Run(ctx, "worktree", "add", "--quiet", "--detach", "--no-checkout", c.Path, c.commit)
	return err
}

// fill gives the checkout the files of its commit, and empty scratch folders.
func (c *Checkout) fill(ctx context.Context) error {
	if err := errors.Join(sandbox.RemoveAll(c.Scratch), os.MkdirAll(c.Scratch, 0o700), c.EmptyTemp()); err != nil {
		return err
	}
	if err := c.linkFilterKeys(); err != nil {
		return err
	}
	if c.recipe.Confine {
		c.gitNeeds = c.findGitNeeds(ctx)
	}
	whole := c.repo.WithIndex(c.sharedIndex())
	// Without this, git would rewrite a file that was only touched, and a build would take it for changed.
	if _, err := whole.Run(ctx, "update-index", "-q", "--refresh"); err != nil {
		return err
	}
	if _, err := whole.Run(ctx, "checkout", "--quiet", "--force", "--detach", "--ignore-skip-worktree-bits", c.commit); err != nil {
		return err
	}
	return git.CopyIndex(c.sharedIndex(), c.indexFile())
}

// linkFilterKeys lets git-crypt and its like find their keys, which they look for in the git directory of each worktree.
func (c *Checkout) linkFilterKeys() error {
	for _, name := range []string{"git-crypt", "crypt"} {
		keys := filepath.Join(c.repo.Common, name)
		if _, err := os.Stat(keys); err != nil {
			continue
		}
		if err := os.Symlink(keys, filepath.Join(c.repo.Dir, name)); err != nil && !errors.Is(err, os.ErrExist) {
			return err
		}
	}
	return nil
}

// Private returns the path of a file that goes with the checkout, and that no confined command can write.
func (c *Checkout) Private(name string) string { return filepath.Join(c.Path+privateSuffix, name) }

// sharedIndex is the index that git uses in the checkout, and indexFile dojo's own copy of it.
func (c *Checkout) sharedIndex() string { return filepath.Join(c.repo.Dir, "index") }
func (c *Checkout) indexFile() string   { return c.Private("index") }

// EmptyTemp removes the temporary files of the commands that have run.
func (c *Checkout) EmptyTemp() error {
	return errors.Join(sandbox.RemoveAll(c.temp), os.MkdirAll(c.tmpdir(), 0o700))
}

// tmpdir is the commands' TMPDIR. Beside it lies what they write to the system's temporary folders.
func (c *Checkout) tmpdir() string { return filepath.Join(c.temp, "t") }

// SocketDir returns a folder whose path is short enough for a socket, and which is closed to whatever is confined elsewhere.
func (c *Checkout) SocketDir() string { return c.temp }

// Revert gives some of the commit's files the content that they have there.
func (c *Checkout) Revert(ctx context.Context, names []string) error {
	_, err := c.repo.WithIndex(c.indexFile()).Feed(ctx, git.Join(names), "checkout-index", "--force", "-z", "--stdin")
	return err
}

// Unwatched runs do while git assumes that some files are unchanged, so that a `git status` there reads none of them.
func (c *Checkout) Unwatched(ctx context.Context, names []string, do func() error) error {
	_, err := c.repo.WithIndex(c.sharedIndex()).Feed(ctx, git.Join(names), "update-index", "--assume-unchanged", "-z", "--stdin")
	if err == nil {
		err = do()
	}
	return errors.Join(err, git.CopyIndex(c.indexFile(), c.sharedIndex()))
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
