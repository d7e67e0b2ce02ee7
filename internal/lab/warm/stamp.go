package warm

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// A stamp tells whether a file has been written since it was last seen.
type stamp struct {
	Mode           uint32
	Size, Modified int64
	// Changed is the time that no program can set. It is 0 for a file with other links, since making one changes it.
	Changed int64
}

func (s stamp) isDir() bool { return s.Mode&unix.S_IFMT == unix.S_IFDIR }

// same ignores a time of change that either side lacks.
func (s stamp) same(other stamp) bool {
	if s.Changed == 0 || other.Changed == 0 {
		s.Changed, other.Changed = 0, 0
	}
	return s == other
}

// A listing maps paths, from the root of a checkout, to their stamps.
type listing map[string]stamp

func stampOf(path string) (stamp, error) {
	var stat unix.Stat_t
	if err := unix.Lstat(path, &stat); err != nil {
		return stamp{}, &fs.PathError{Op: "lstat", Path: path, Err: err}
	}
	s := stamp{Mode: uint32(stat.Mode)} //nolint:unconvert // Its type differs between systems.
	if s.isDir() {
		return s, nil // what a folder holds is stamped file by file
	}
	s.Size, s.Modified = stat.Size, stat.Mtim.Nano()
	if stat.Nlink == 1 {
		s.Changed = stat.Ctim.Nano()
	}
	return s, nil
}

// list stamps everything under root. It does not look into the folders that skip selects.
func list(root string, skip func(dir string) bool) (listing, error) {
	found := listing{}
	var walk func(dir string) error
	walk = func(dir string) error {
		entries, err := os.ReadDir(filepath.Join(root, dir))
		if errors.Is(err, fs.ErrPermission) {
			return nil // a test of permissions left it, and it will be removed whole
		}
		if err != nil {
			return err
		}
		for _, entry := range entries {
			name := filepath.Join(dir, entry.Name())
			s, err := stampOf(filepath.Join(root, name))
			if err != nil {
				continue // the same, or its path is too long
			}
			found[name] = s
			if s.isDir() && !skip(name) {
				if err := walk(name); err != nil {
					return err
				}
			}
		}
		return nil
	}
	return found, walk(".")
}

// since returns what is new or different in a listing, and the paths that are gone from it.
func (l listing) since(before listing) (written listing, gone []string) {
	written = listing{}
	for name, now := range l {
		if was, ok := before[name]; !ok || !was.same(now) {
			written[name] = now
		}
	}
	for name := range before {
		if _, ok := l[name]; !ok {
			gone = append(gone, name)
		}
	}
	return written, gone
}
