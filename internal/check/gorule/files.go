package gorule

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
)

// files shows a tree's ordinary files as an [fs.FS]. Symlinks and submodules are left out.
type files struct {
	tree *tree.Tree
	read func(name string) ([]byte, error)
}

func (f files) Open(name string) (fs.File, error) {
	entry, _ := f.tree.Lookup(name)
	err := fs.ErrNotExist
	switch {
	case !fs.ValidPath(name):
		err = fs.ErrInvalid
	case f.tree.IsDir(name):
		return &folder{node{f, name}, f.children(name)}, nil
	case entry.Regular():
		var content []byte
		if content, err = f.read(name); err == nil {
			return file{node{f, name}, bytes.NewReader(content)}, nil
		}
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: err}
}

func (f files) children(dir string) (entries []fs.DirEntry) {
	prefix, last := strings.TrimPrefix(dir+"/", "./"), ""
	for _, below := range f.tree.Under(dir) {
		name, _, deeper := strings.Cut(below.Path[len(prefix):], "/")
		if name != last && (deeper || below.Regular()) {
			entries, last = append(entries, fs.FileInfoToDirEntry(node{f, prefix + name})), name
		}
	}
	return entries
}

// A node is the [fs.FileInfo] of a path.
type node struct {
	in   files
	path string
}

func (n node) Name() string       { return path.Base(n.path) }
func (n node) IsDir() bool        { return n.in.tree.IsDir(n.path) }
func (n node) ModTime() time.Time { return time.Time{} }
func (n node) Sys() any           { return nil }

func (n node) Mode() fs.FileMode {
	switch entry, _ := n.in.tree.Lookup(n.path); {
	case n.IsDir():
		return fs.ModeDir | 0o755
	case entry.Mode == git.ModeExecutable:
		return 0o755
	}
	return 0o644
}

// Size reads the file, since a tree does not record sizes.
func (n node) Size() int64 {
	content, err := n.in.read(n.path)
	if errors.Is(err, git.ErrTooLarge) {
		return tree.MaxFileSize + 1
	}
	return int64(len(content))
}

type file struct {
	info node
	*bytes.Reader
}

func (f file) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f file) Close() error               { return nil }

type folder struct {
	info   node
	unread []fs.DirEntry
}

func (d *folder) Stat() (fs.FileInfo, error) { return d.info, nil }
func (d *folder) Close() error               { return nil }

func (d *folder) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: d.info.path, Err: syscall.EISDIR}
}

func (d *folder) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(d.unread) == 0 {
		return nil, io.EOF
	} else if n <= 0 || n > len(d.unread) {
		n = len(d.unread)
	}
	entries := slices.Clone(d.unread[:n])
	d.unread = d.unread[n:]
	return entries, nil
}
