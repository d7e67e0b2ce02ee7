package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

// Isolate gives the checkout a repository of its own, which has its commit and no other, and closes the
// clone's git directory to whatever is confined here, since its objects include the drafts of other agents.
func (c *Checkout) Isolate(ctx context.Context) error {
	format, err := c.repo.Line(ctx, "rev-parse", "--show-object-format")
	if err != nil {
		return err
	}
	objects, err := c.repo.Run(ctx, "rev-list", "--objects", "--no-object-names", "--no-walk", c.commit, "--")
	if err != nil {
		return err
	}
	dir := filepath.Join(c.Path, ".git")
	if err := sandbox.RemoveAll(dir); err != nil {
		return err
	}
	own := c.manager.repo.At(c.Path, dir)
	if _, err := own.Run(ctx, "init", "--quiet", "--template=", "--object-format="+format); err != nil {
		return err
	}
	pack := filepath.Join(dir, "objects", "pack", "pack")
	if _, err := c.repo.Feed(ctx, objects, "pack-objects", "--quiet", "--window=0", pack); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "shallow"), []byte(c.commit+"\n"), 0o644); err != nil {
		return err
	}
	if _, err := own.Run(ctx, "update-ref", "--no-deref", "HEAD", c.commit); err != nil {
		return err
	}
	delete(c.gitNeeds.Files, filepath.Join(c.repo.Common, "config"))
	c.gitNeeds = sandbox.Needs{
		Closed: slices.Concat(c.gitNeeds.Closed, alternates(c.repo.Common), []string{c.repo.Common}),
		Files:  c.gitNeeds.Files,
	}
	return git.CopyIndex(c.indexFile(), filepath.Join(dir, "index"))
}

// ErrTooLarge is the error of [Checkout.NewFiles] for files that are past its limit.
var ErrTooLarge = errors.New("the files are too large")

// NewFiles returns those of the ordinary files that have been added to the checkout which are wanted,
// provided that they come to at most limit bytes. Unlike [Checkout.Collect], it stores nothing in git.
func (c *Checkout) NewFiles(ctx context.Context, wanted func(name string) bool, limit int64) (map[string]File, error) {
	found, err := c.inventory(ctx)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(c.Path)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	tracked := found.trackedPaths()
	files := map[string]File{}
	for _, name := range found.present {
		if _, isTracked := slices.BinarySearch(tracked, name); isTracked || !wanted(name) {
			continue
		}
		info, err := root.Lstat(name)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		limit -= info.Size()
		if limit < 0 {
			return nil, ErrTooLarge
		}
		content, err := root.ReadFile(name)
		if err != nil {
			return nil, err
		}
		files[name] = File{Content: content, Executable: info.Mode()&0o100 != 0}
	}
	return files, nil
}
