package hooks

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// aside is the folder that hooks are moved to when dojo cannot edit them. It is next to the hooks' folder,
// and has a link to each other file in that. So a moved hook keeps its name, and its relative paths still work.
func (f Folder) aside() string { return f.Path + ".before-dojo" }

// neighbour is the target of the link to an entry of the hooks' folder. A
// symlink is copied, since it may be another name for a hook that is set aside.
func (f Folder) neighbour(name string) string {
	if target, err := os.Readlink(filepath.Join(f.Path, name)); err == nil {
		return target
	}
	return filepath.Join("..", filepath.Base(f.Path), name)
}

func (f Folder) setAside(name string) error {
	kept := filepath.Join(f.aside(), name)
	if err := errors.Join(f.unlinkNeighbours(), os.MkdirAll(f.aside(), 0o755)); err != nil {
		return err
	}
	if _, err := os.Lstat(kept); err == nil {
		return fmt.Errorf("something has replaced dojo's hook, and the one from before is still at %s: move or delete that one", kept)
	}
	return os.Rename(filepath.Join(f.Path, name), kept)
}

func (f Folder) linkNeighbours() error {
	if _, err := os.Stat(f.aside()); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	entries, err := os.ReadDir(f.Path)
	for _, entry := range entries {
		linkErr := os.Symlink(f.neighbour(entry.Name()), filepath.Join(f.aside(), entry.Name()))
		if !errors.Is(linkErr, fs.ErrExist) {
			err = errors.Join(err, linkErr)
		}
	}
	return err
}

// unlinkNeighbours removes the links, and the folder if they were all it held.
func (f Folder) unlinkNeighbours() error {
	entries, err := os.ReadDir(f.aside())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	left := len(entries)
	for _, entry := range entries {
		path := filepath.Join(f.aside(), entry.Name())
		if target, _ := os.Readlink(path); target == f.neighbour(entry.Name()) {
			err = errors.Join(err, os.Remove(path))
			left--
		}
	}
	if err != nil || left > 0 {
		return err
	}
	return os.Remove(f.aside())
}
