// Package tree presents the files and history of a working tree or a commit
// in one form. It is a rule's only input.
package tree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/dojo/dojo/internal/git"
)

// MaxFileSize is the size in bytes of the largest file that dojo reads.
const MaxFileSize = 4 << 20

// A File is an entry of a tree: an ordinary file, a symlink or a submodule.
// Its Object is empty when the content is on disk and not yet in git.
type File = git.Entry

// A Tree is a set of files, fixed when it is made. It is safe for concurrent use.
type Tree struct {
	// Commit is the commit that the tree shows or, for a working tree, builds
	// on. It is empty before a repository's first commit.
	Commit string

	source  *Source
	working bool
	files   []File // sorted by path
	dirs    map[string]bool
	memo    memo

	unstaged map[string]bool // gone from the disk, and still tracked
}

func newTree(s *Source, commit string, files []File) *Tree {
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	t := &Tree{Commit: commit, source: s, files: files, dirs: map[string]bool{".": true}}
	for _, f := range files {
		for dir := path.Dir(f.Path); !t.dirs[dir]; dir = path.Dir(dir) {
			t.dirs[dir] = true
		}
	}
	return t
}

// Files lists every entry in order of path. The caller must not change the list.
func (t *Tree) Files() []File { return t.files }

// Lookup finds the entry at a slash-separated path from the root.
func (t *Tree) Lookup(name string) (File, bool) {
	i, ok := slices.BinarySearchFunc(t.files, name, func(f File, name string) int { return strings.Compare(f.Path, name) })
	if !ok {
		return File{}, false
	}
	return t.files[i], true
}

// Has reports whether there is an entry at the path.
func (t *Tree) Has(name string) bool {
	_, ok := t.Lookup(name)
	return ok
}

// IsDir reports whether the path is a directory that holds an entry. The root is ".".
func (t *Tree) IsDir(name string) bool { return t.dirs[name] }

// Under lists the entries below a directory. The caller must not change the list.
func (t *Tree) Under(dir string) []File {
	if dir == "." {
		return t.files
	}
	from := func(name string) int {
		return sort.Search(len(t.files), func(i int) bool { return t.files[i].Path >= name })
	}
	return t.files[from(dir+"/"):from(dir+"0")] // '0' follows '/'
}

// Opaque reports whether a path is, or leads through, a symlink or a submodule.
func (t *Tree) Opaque(name string) bool {
	for ; !t.dirs[name] && name != "/"; name = path.Dir(name) {
		if f, ok := t.Lookup(name); ok {
			return !f.Regular()
		}
	}
	return false
}

// An UnreadableError is a file that dojo passes over, which is no reason to stop.
type UnreadableError struct {
	Path   string
	Reason error
}

func (e *UnreadableError) Error() string { return fmt.Sprintf("%s was not read: %v", e.Path, e.Reason) }
func (e *UnreadableError) Unwrap() error { return e.Reason }

// Unreadable reports whether err is an [UnreadableError].
func Unreadable(err error) bool {
	var e *UnreadableError
	return errors.As(err, &e)
}

// Read returns a file's content. That of a symlink is the path it holds: no
// link is ever followed. A file that is absent, too large or out of reach
// gives an [UnreadableError].
func (t *Tree) Read(ctx context.Context, name string) ([]byte, error) {
	f, ok := t.Lookup(name)
	if !ok || f.Mode == git.ModeSubmodule {
		return nil, &UnreadableError{name, os.ErrNotExist}
	}
	var content []byte
	var err error
	if f.Object == "" {
		content, err = t.readDisk(f)
	} else {
		content, err = t.readBlob(ctx, f)
	}
	switch {
	case errors.Is(err, git.ErrTooLarge):
		return nil, &UnreadableError{name, fmt.Errorf("%w (the limit is %d MiB)", err, MaxFileSize>>20)}
	case errors.Is(err, git.ErrMissing), err != nil && f.Object == "":
		return nil, &UnreadableError{name, err}
	}
	return content, err
}

func (t *Tree) readBlob(ctx context.Context, f File) ([]byte, error) {
	// A sparse partial clone lacks many blobs, and each one asked for costs a process.
	missing, err := Once(t, "missing", func() (map[string]bool, error) {
		if t.Commit == "" || !t.source.partial(ctx) {
			return map[string]bool{}, nil
		}
		return t.source.repo.Missing(ctx, t.Commit)
	})
	if err != nil {
		return nil, err
	}
	if missing[f.Object] {
		return nil, git.ErrMissing
	}
	return t.source.read(ctx, f.Object)
}

func (t *Tree) readDisk(f File) ([]byte, error) {
	root, err := os.OpenRoot(t.source.repo.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if f.Mode == git.ModeSymlink {
		target, err := root.Readlink(f.Path)
		return []byte(target), err
	}
	file, err := root.Open(f.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, MaxFileSize+1))
	if len(content) > MaxFileSize {
		return nil, git.ErrTooLarge
	}
	return content, err
}
