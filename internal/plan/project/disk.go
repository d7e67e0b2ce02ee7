package project

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"github.com/dojo/dojo/internal/sys/fault"
)

const (
	// maxFile is the size in bytes of the largest file that is read.
	maxFile  = 64 << 20
	lockName = ".lock"
	lockWait = time.Minute
)

// A folder is a directory that no name or symbolic link can lead out of.
type folder struct {
	store string
	// project is the path from the store, which is "." for the store itself.
	project string
}

func (f folder) path(name string) string { return filepath.Join(f.store, f.project, name) }

func (f folder) open(create bool) (*os.Root, error) {
	store, err := os.OpenRoot(f.store)
	if err != nil {
		return nil, err
	}
	defer store.Close()
	if create {
		if err := makeDir(store, f.project); err != nil {
			return nil, err
		}
	}
	return store.OpenRoot(f.project)
}

// read returns a file as it is, and an error that wraps [fs.ErrNotExist] if there is none.
func (f folder) read(name string) (string, error) {
	unreadable := func(err error) error { return fault.Input("state", "cannot read %s: %w", f.path(name), err) }
	root, err := f.open(false)
	if err != nil {
		return "", unreadable(err)
	}
	defer root.Close()
	// Without the flag, opening a named pipe waits for a writer.
	in, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", unreadable(err)
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return "", unreadable(err)
	}
	if !info.Mode().IsRegular() || info.Size() > maxFile {
		return "", unreadable(errors.New("it is not a plain file of at most 64 MiB"))
	}
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := content.ReadFrom(in); err != nil {
		return "", unreadable(err)
	}
	return content.String(), nil
}

// write replaces each file atomically and durably, one after the other.
func (f folder) write(files ...file) error {
	root, err := f.open(true)
	if err != nil {
		return fault.Outside("state", "cannot write to %s: %w", f.path(""), err)
	}
	defer root.Close()
	for _, file := range files {
		if err := writeFile(root, file); err != nil {
			return fault.Outside("state", "cannot write %s: %w", f.path(file.name), err)
		}
	}
	return nil
}

func writeFile(root *os.Root, f file) error {
	dir := filepath.Dir(f.name)
	if err := makeDir(root, dir); err != nil {
		return err
	}
	if err := renameio.WriteFile(f.name, []byte(f.content), 0o644, renameio.WithRoot(root)); err != nil {
		return err
	}
	return syncDir(root, dir)
}

// makeDir is like [os.Root.MkdirAll], and syncs the parent of each folder that it makes.
func makeDir(root *os.Root, dir string) error {
	if _, err := root.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := makeDir(root, filepath.Dir(dir)); err != nil {
		return err
	}
	return errors.Join(root.Mkdir(dir, 0o755), syncDir(root, filepath.Dir(dir)))
}

// syncDir makes a new or renamed entry last through a power cut.
func syncDir(root *os.Root, name string) error {
	dir, err := root.Open(name)
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}

// lock takes the one lock of all projects, since every change also touches their index.
func (s Store) lock(ctx context.Context) (*flock.Flock, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, lockWait, errors.New("another process has held them for a minute"))
	defer cancel()
	lock := flock.New(filepath.Join(s.Dir, lockName), flock.SetFlag(os.O_CREATE|os.O_RDWR|syscall.O_NOFOLLOW))
	// A blocking lock in a goroutine, since dozens of waiters that poll would leave the holder no CPU time.
	taken := make(chan error)
	go func() {
		err := os.MkdirAll(s.Dir, 0o700)
		if err == nil {
			err = lock.Lock()
		}
		select {
		case taken <- err:
		case <-ctx.Done():
			_ = lock.Close() // the caller has given up
		}
	}()
	var err error
	select {
	case err = <-taken:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		return nil, fault.Outside("state", "cannot lock the projects in %s: %w", s.Dir, err)
	}
	return lock, nil
}
