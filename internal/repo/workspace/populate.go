package workspace

import (
	"context"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

// Populate supplies what a plain checkout leaves out, submodules and Git LFS
// content, from what the user's clone already has. Nothing is downloaded.
func (c *Checkout) Populate(ctx context.Context) error {
	if err := c.addSubmodules(ctx, c.repo, "", c.commit); err != nil {
		return err
	}
	pointers, err := c.repo.WithEnv("GIT_LITERAL_PATHSPECS=0").List(ctx, "ls-files", "-z", ":(attr:filter=lfs)")
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(c.Path)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range pointers {
		c.Borrows = true
		if err := c.addLargeFile(root, name); err != nil {
			c.Missing = append(c.Missing, "the Git LFS content of "+name)
		}
	}
	return nil
}

// addSubmodules fills the submodules of repo, which lies at prefix in the checkout.
func (c *Checkout) addSubmodules(ctx context.Context, repo *git.Repo, prefix, commit string) error {
	if _, err := os.Lstat(filepath.Join(repo.Root, ".gitmodules")); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	entries, err := repo.List(ctx, "ls-tree", "-r", "-z", commit)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		meta, name, _ := strings.Cut(entry, "\t")
		wanted, ok := strings.CutPrefix(meta, git.ModeSubmodule+" commit ")
		if !ok {
			continue
		}
		c.Borrows = true
		name = path.Join(prefix, name)
		dir := filepath.Join(c.Path, name)
		if err := errors.Join(sandbox.RemoveAll(dir), os.MkdirAll(dir, 0o755)); err != nil {
			return err
		}
		sub, err := c.cloneSubmodule(ctx, filepath.Join(c.manager.repo.Root, name, ".git"), dir, wanted)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err != nil {
			c.Missing = append(c.Missing, "the submodule "+name)
		} else if err := c.addSubmodules(ctx, sub, name, wanted); err != nil {
			return err
		}
	}
	return nil
}

func (c *Checkout) cloneSubmodule(ctx context.Context, source, dir, commit string) (*git.Repo, error) {
	if _, err := c.manager.repo.Run(ctx, "clone", "--quiet", "--shared", "--no-checkout", "--", source, dir); err != nil {
		return nil, err
	}
	c.borrowed = append(c.borrowed, alternates(filepath.Join(dir, ".git"))...)
	sub := c.repo.At(dir, filepath.Join(dir, ".git"))
	_, err := sub.Run(ctx, "checkout", "--quiet", "--detach", commit)
	return sub, err
}

var lfsPointer = lazy.New(`\Aversion https://git-lfs\S+\r?\n(?s:.*)oid sha256:([0-9a-f]{64})`)

// addLargeFile replaces an LFS pointer with the content it stands for.
func (c *Checkout) addLargeFile(root *os.Root, name string) error {
	pointer, err := root.ReadFile(name)
	match := lfsPointer.FindSubmatch(pointer)
	if match == nil {
		return err
	}
	id := string(match[1])
	content, err := os.Open(filepath.Join(c.repo.Common, "lfs", "objects", id[:2], id[2:4], id))
	if err != nil {
		return err
	}
	defer content.Close()
	return writeFile(root, name, content, 0o644)
}

func writeFile(root *os.Root, name string, content io.Reader, perm os.FileMode) error {
	if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, perm)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
