package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/dojo/dojo/internal/repo/git"
)

// Stage makes the checkout look ready to commit: HEAD is at head, and the index and the files hold tree.
// The files of heldBack keep their old content on disk, and git is told to assume that they are unchanged.
func (c *Checkout) Stage(ctx context.Context, head, tree string, heldBack []git.Change) error {
	repo := c.repo.WithIndex(c.sharedIndex())
	if _, err := repo.Run(ctx, "read-tree", "--reset", "-u", tree); err != nil {
		return err
	}
	if _, err := repo.Run(ctx, "update-ref", "--no-deref", "HEAD", head); err != nil {
		return err
	}
	if err := c.Populate(ctx); err != nil {
		return err
	}
	return c.holdBack(ctx, repo, tree, heldBack)
}

func (c *Checkout) holdBack(ctx context.Context, repo *git.Repo, tree string, heldBack []git.Change) error {
	if len(heldBack) == 0 {
		return nil
	}
	var old []git.Entry
	var restored, hidden []string
	for _, change := range heldBack {
		name := change.New.Path
		if change.Old.Exists() {
			old = append(old, change.Old)
			restored = append(restored, name)
		} else if err := c.removeFile(name); err != nil {
			return err
		}
		if change.New.Exists() {
			hidden = append(hidden, name)
		}
	}
	before, err := repo.EditTree(ctx, tree, old)
	if err == nil && len(restored) > 0 {
		_, err = repo.Feed(ctx, git.Join(restored), "restore", "--source", before, "--pathspec-from-file=-", "--pathspec-file-nul")
	}
	if err == nil {
		_, err = repo.Feed(ctx, git.Join(hidden), "update-index", "--assume-unchanged", "-z", "--stdin")
	}
	return err
}

func (c *Checkout) removeFile(name string) error {
	root, err := os.OpenRoot(c.Path)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.Remove(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Staged returns the tree that the checkout's index holds.
func (c *Checkout) Staged(ctx context.Context) (string, error) {
	return c.repo.WithIndex(c.sharedIndex()).Line(ctx, "write-tree", "--missing-ok")
}
