package app

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/work/attempt"
)

// A clone is a worker's own copy of a repository. It implements [fleet.Clone].
type clone struct {
	key    string
	base   *Repository
	holder *workspace.Holder
	// operators is a clone whose trust counts here too.
	operators *git.Repo
	agents    []string
	report    func(attempt.Event)

	mu   sync.Mutex
	desk *desk
}

// openClone clones a repository if this machine has not yet, and shows that its tasks could be done here.
func (a *App) openClone(ctx context.Context, address string, agents []string, report func(attempt.Event)) (_ *clone, err error) {
	c := &clone{agents: agents, report: report}
	address, c.key = git.Locate(address, a.Dir)
	if theirs, err := git.Open(ctx, address, a.childEnv()); err == nil && !isBare(address) {
		remote, err := theirs.Remote(ctx)
		if remote == nil {
			return nil, cmp.Or(err, noRemote(theirs))
		}
		c.operators, address, c.key = theirs, remote.URL, remote.Key
	}
	own := a.Fresh()
	if own.Dir, err = a.cloneOnce(ctx, address, c.key); err != nil {
		return nil, err
	}
	if c.base, err = own.Repository(ctx); err != nil {
		return nil, err
	}
	own.serving, c.operators = &serving{}, cmp.Or(c.operators, c.base.Git)
	if err = c.check(ctx); err == nil {
		c.holder, err = c.base.workspaces.Enter(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, own.Close(ctx))
	}
	// Git's insteadOf may have turned the address into another.
	c.key = c.base.workspaces.Remote.Key
	return c, nil
}

// isBare tells a bare repository from the working tree that it may happen to lie in.
func isBare(dir string) bool {
	_, objects := os.Stat(filepath.Join(dir, "objects"))
	_, head := os.Stat(filepath.Join(dir, "HEAD"))
	return objects == nil && head == nil
}

func (a *App) cloneOnce(ctx context.Context, address, key string) (string, error) {
	dirs, err := a.dirs()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(dirs.State, "clones", fmt.Sprintf("%s-%.4x", path.Base(key), sha256.Sum256([]byte(key))))
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return "", err
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return "", err
	}
	defer lock.Close()
	if _, err := os.Stat(dir); err == nil {
		// The operator may have come with other credentials.
		repo, err := git.Open(ctx, dir, a.childEnv())
		if err == nil {
			_, err = repo.Run(ctx, "remote", "set-url", "--", "origin", address)
		}
		return dir, err
	}
	partial := dir + ".partial"
	if err := errors.Join(os.RemoveAll(partial), git.Clone(ctx, address, partial, a.childEnv())); err != nil {
		return "", fmt.Errorf("cloning %s: %w", key, err)
	}
	return dir, os.Rename(partial, dir)
}

// check finds at the start, while someone is watching, what would stop every task.
func (c *clone) check(ctx context.Context) error {
	if _, err := c.base.Tasks(ctx); err != nil {
		return err
	}
	for _, name := range c.agents {
		chooser, err := c.base.app.Chooser(ctx, name, nil)
		if err != nil {
			return err
		}
		if _, _, err := chooser.Choose(ctx); err != nil {
			return err
		}
	}
	return c.base.Git.CheckIdentity(ctx)
}

func (c *clone) close(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	err := c.holder.Close()
	c.letGo(ctx, c.desk)
	return errors.Join(err, c.base.app.Close(ctx))
}
