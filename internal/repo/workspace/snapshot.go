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
	"strings"

	"github.com/dojo/dojo/internal/repo/git"
)

// Snapshot stores the checkout's files as they are now, and returns their
// tree. It leaves out what is ignored, what [Checkout.NoteMade] saw and the caches of
// common tools. Nothing that ran in the checkout can sway it: commits, staging
// and index flags made there play no part.
func (c *Checkout) Snapshot(ctx context.Context) (string, error) {
	return snapshot(ctx, c.private(), c.indexFile(), c.recipe.Copy, c.made)
}

// Snapshot does the same for the user's working tree, leaving out the new
// files among omit. The user's index is only read.
func (m *Manager) Snapshot(ctx context.Context, omit []string) (string, error) {
	return snapshot(ctx, m.repo, filepath.Join(m.repo.Dir, "index"), omit, nil)
}

func (c *Checkout) private() *git.Repo {
	return c.manager.repo.At(c.Path, c.repo.Common)
}

func snapshot(ctx context.Context, repo *git.Repo, index string, omit []string, made map[string]string) (string, error) {
	dir, err := os.MkdirTemp("", "dojo-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	scratch := filepath.Join(dir, "index")
	if err := git.CopyIndex(index, scratch); err != nil && !errors.Is(err, os.ErrNotExist) {
		return "", err
	}
	repo = repo.WithIndex(scratch)

	edited, err := repo.List(ctx, "ls-files", "-z", "--modified")
	if err != nil {
		return "", err
	}
	edited = slices.DeleteFunc(edited, func(name string) bool {
		before, ok := made[name]
		return ok && before == digest(filepath.Join(repo.Root, name))
	})
	added, err := repo.List(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return "", err
	}
	added = slices.DeleteFunc(added, func(name string) bool {
		if strings.HasSuffix(name, "/") {
			return true // a repository of its own
		}
		for ; name != "."; name = path.Dir(name) {
			_, prepared := made[name]
			omitted := slices.ContainsFunc(omit, func(o string) bool { return path.Clean(o) == name })
			if prepared || isCache(repo.Root, name) || omitted {
				return true
			}
		}
		return false
	})
	// A path that is no longer a file is removed from the index first, to make room for what replaced it.
	var gone, present []string
	for _, name := range slices.Concat(edited, added) {
		if isGone(repo.Root, name) {
			gone = append(gone, name)
		} else {
			present = append(present, name)
		}
	}
	if _, err := repo.Feed(ctx, git.Join(gone), "update-index", "-z", "--force-remove", "--stdin"); err != nil {
		return "", err
	}
	_, err = repo.Feed(ctx, git.Join(present), "update-index", "-z", "--add", "--remove", "--replace", "--stdin")
	if err != nil {
		return "", err
	}
	return repo.Line(ctx, "write-tree", "--missing-ok")
}

// isGone reports whether a path is absent, or can be reached only through a symlink.
func isGone(root, name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(root, dir)); err != nil || !info.IsDir() {
			return true
		}
	}
	_, err := os.Lstat(filepath.Join(root, name))
	return err != nil
}

// isCache recognises what running tests leaves behind in a repository that does not ignore it.
func isCache(root, name string) bool {
	if slices.Contains([]string{"__pycache__", "node_modules", ".DS_Store", ".coverage"}, path.Base(name)) {
		return true
	}
	return slices.ContainsFunc([]string{"CACHEDIR.TAG", "pyvenv.cfg"}, func(sign string) bool {
		_, err := os.Lstat(filepath.Join(root, name, sign))
		return err == nil
	})
}

// NoteMade records how the prepared checkout differs from its commit: new
// paths, and the content of tracked files that were rewritten.
func (c *Checkout) NoteMade(ctx context.Context) error {
	repo := c.private().WithIndex(c.indexFile())
	names, err := repo.List(ctx, "ls-files", "-z", "--modified", "--others", "--exclude-standard")
	if err != nil {
		return err
	}
	ignored, err := repo.List(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	names = append(names, ignored...)
	c.made = map[string]string{}
	for _, name := range names {
		c.made[path.Clean(name)] = digest(filepath.Join(c.Path, name))
	}
	return err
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
