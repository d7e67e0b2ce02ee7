package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/limit"
)

// Work is what a checkout holds.
type Work struct {
	// Tree has its files, but for those that are LeftOut.
	Tree    string
	LeftOut LeftOut
}

// Collect stores the checkout's files as they are now. It passes over what [Checkout.NoteMade] saw, what
// is ignored and the caches of common tools, and says which of the files that it leaves out look like work.
// Nothing that ran in the checkout can sway it: commits, staging and index flags made there play no part.
func (c *Checkout) Collect(ctx context.Context) (Work, error) {
	found, err := c.inventory(ctx)
	if err != nil {
		return Work{}, err
	}
	tree, err := found.store(ctx)
	if err != nil {
		return Work{}, err
	}
	left, err := c.leftOut(ctx, found)
	return Work{Tree: tree, LeftOut: left}, err
}

// Snapshot is like [Checkout.Collect], and returns only the tree.
func (c *Checkout) Snapshot(ctx context.Context) (string, error) {
	found, err := c.inventory(ctx)
	if err != nil {
		return "", err
	}
	return found.store(ctx)
}

// Snapshot does the same for the user's working tree, leaving out the new files among omit. The user's
// index is only read. If the change is too large, nothing is stored, and the error is a *limit.Excess.
func (m *Manager) Snapshot(ctx context.Context, omit []string) (string, error) {
	found, err := takeInventory(ctx, m.repo, filepath.Join(m.repo.Dir, "index"), omit, nil)
	if err != nil {
		return "", err
	}
	if found.excess != nil {
		return "", found.excess
	}
	return found.store(ctx)
}

// snapshotRepo reads the checkout's files with the clone's own git directory, so nothing that was set in the worktree's takes part.
func (c *Checkout) snapshotRepo() *git.Repo {
	return c.manager.repo.At(c.Path, c.repo.Common)
}

func (c *Checkout) inventory(ctx context.Context) (*inventory, error) {
	copied, err := c.copiedWhole(ctx)
	if err != nil {
		return nil, err
	}
	return takeInventory(ctx, c.snapshotRepo(), c.indexFile(), copied, c.made)
}

// copiedWhole returns the recipe's copies, less the folders that the commit has files in.
// A new file in one of those is work, unless [Checkout.NoteMade] saw it.
func (c *Checkout) copiedWhole(ctx context.Context) ([]string, error) {
	if len(c.recipe.Copy) == 0 {
		return nil, nil
	}
	tracked, err := c.snapshotRepo().WithIndex(c.indexFile()).List(ctx, "ls-files", "-z")
	folders := limit.Folders(tracked)
	return slices.DeleteFunc(slices.Clone(c.recipe.Copy), func(name string) bool { return folders[path.Clean(name)] }), err
}

// store puts the changed files in git's object store, and returns the tree.
func (v *inventory) store(ctx context.Context) (string, error) {
	dir, err := os.MkdirTemp("", "dojo-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	scratch := filepath.Join(dir, "index")
	if err := git.CopyIndex(v.index, scratch); err != nil && !errors.Is(err, os.ErrNotExist) {
		return "", err
	}
	repo := v.repo.WithIndex(scratch)
	// A path that is no longer a file is removed from the index first, to make room for what replaced it.
	if _, err := repo.Feed(ctx, git.Join(v.gone), "update-index", "-z", "--force-remove", "--stdin"); err != nil {
		return "", err
	}
	_, err = repo.Feed(ctx, git.Join(v.present), "update-index", "-z", "--add", "--remove", "--replace", "--stdin")
	if err != nil {
		return "", err
	}
	return repo.Line(ctx, "write-tree", "--missing-ok")
}

// NoteMade records how the prepared checkout differs from its commit: new
// paths, and the content of tracked files that were rewritten.
func (c *Checkout) NoteMade(ctx context.Context) error {
	repo := c.snapshotRepo().WithIndex(c.indexFile())
	names, err := repo.List(ctx, "ls-files", "-z", "--modified", "--others", "--exclude-standard")
	if err != nil {
		return err
	}
	ignored, err := repo.List(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return err
	}
	c.made = map[string]string{}
	c.note(append(names, ignored...))
	if !c.Borrows {
		return nil
	}
	found, err := c.inventory(ctx)
	if err != nil {
		return err
	}
	for _, submodule := range found.submoduleWork(ctx, c.manager.repo) {
		c.note(submodule.files)
	}
	return nil
}

// note records some paths as made. Git lists a folder that only holds ignored files, and then those
// files too. Such a folder is not itself ignored, so it is not recorded: what is put in it later is work.
func (c *Checkout) note(names []string) {
	for i, name := range names {
		names[i] = path.Clean(name)
	}
	holdsOthers := limit.Folders(names)
	for _, name := range names {
		if !holdsOthers[name] {
			c.made[name] = digest(filepath.Join(c.Path, name))
		}
	}
}

// digest identifies a regular file's content. It is empty for anything else.
func digest(path string) string {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return ""
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}
