package tree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/plaintext"
)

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

// ReadText is [Tree.Read] without a byte order mark. Offsets in its result do not fit the file, so a fix uses Read.
func (t *Tree) ReadText(ctx context.Context, name string) ([]byte, error) {
	content, err := t.Read(ctx, name)
	return plaintext.Trim(content), err
}

func (t *Tree) readBlob(ctx context.Context, f File) ([]byte, error) {
	if content, ok := t.source.checkedOut(f); ok {
		return content, nil
	}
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

// checkedOut reads a blob from the working tree, which is several times faster
// than asking git. Its hash proves it, whatever filters or edits there have been.
func (s *Source) checkedOut(f File) ([]byte, bool) {
	file, err := os.OpenFile(s.repo.Root+"/"+f.Path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() > MaxFileSize {
		return nil, false
	}
	content := make([]byte, info.Size())
	_, err = io.ReadFull(file, content)
	return content, err == nil && git.BlobID(content, f.Object) == f.Object
}

// blobID returns the id that a file's content has in git, or would have.
func (t *Tree) blobID(ctx context.Context, name string) (string, error) {
	if f, _ := t.Lookup(name); f.Object != "" {
		return f.Object, nil
	}
	return Once(t, "id "+name, func() (string, error) {
		content, err := t.Read(ctx, name)
		return git.BlobID(content, t.Commit), err
	})
}
