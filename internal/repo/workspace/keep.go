package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/limit"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

// name is the one that the checkout was opened under.
func (c *Checkout) name() string {
	return strings.TrimPrefix(filepath.Base(c.Path), c.manager.Mark(""))
}

// Keep copies the omissions that were just found to a folder in the git directory, as far as the limits of a change
// allow, and returns them with its name. The copy replaces this checkout's last one, and outlives the checkout.
// It is no commit, since an ignored file may hold a secret, and commits are pushed.
func (c *Checkout) Keep(left LeftOut) (LeftOut, error) {
	dir := c.manager.Path("left-out", c.name())
	if err := sandbox.RemoveAll(dir); err != nil || len(left.Omissions) == 0 {
		return left, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return left, err
	}
	from, err := os.OpenRoot(c.Path)
	if err != nil {
		return left, err
	}
	defer from.Close()
	to, err := os.OpenRoot(dir)
	if err != nil {
		return left, err
	}
	defer to.Close()

	place := dir
	if host, err := os.Hostname(); err == nil && c.manager.Shared() {
		place = host + ":" + dir
	}
	left.Omissions = slices.Clone(left.Omissions)
	var kept limit.Size
	for i, o := range left.Omissions {
		files := ordinaryFiles(from, o.files)
		size := kept.Plus(limit.Of(files))
		// An omission with no copy is reported as such, which is better than losing the rest of the work over it.
		fits := len(o.files) <= limit.MaxFiles && size.Fits()
		if fits && copyFiles(from, to, files) == nil {
			kept, left.Omissions[i].Copy = size, place
		}
	}
	return left, nil
}

func ordinaryFiles(root *os.Root, names []string) (files []limit.File) {
	for _, name := range names {
		if info, err := root.Lstat(name); err == nil && info.Mode().IsRegular() {
			files = append(files, limit.File{Path: name, Bytes: info.Size()})
		}
	}
	return files
}

func copyFiles(from, to *os.Root, files []limit.File) error {
	for _, f := range files {
		source, err := from.Open(f.Path)
		if err != nil {
			return err
		}
		info, err := source.Stat()
		if err == nil {
			err = writeFile(to, f.Path, source, info.Mode().Perm())
		}
		if err := errors.Join(err, source.Close()); err != nil {
			return err
		}
	}
	return nil
}
