// Package private keeps dojo's records from the other users of a machine.
package private

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

const groupAndOthers = 0o077

// Restrict takes all permissions on some files and folders from everyone but their owner.
// One that does not exist, or lies on a disk that cannot be written, is passed over.
func Restrict(paths ...string) (err error) {
	for _, path := range paths {
		info, failure := os.Stat(path)
		if failure == nil && info.Mode()&groupAndOthers != 0 {
			failure = os.Chmod(path, info.Mode()&^groupAndOthers)
		}
		absent := errors.Is(failure, fs.ErrNotExist) || errors.Is(failure, syscall.ENOTDIR)
		if !absent && !errors.Is(failure, syscall.EROFS) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// RestrictAll is like [Restrict], and also restricts all that the folders hold. It follows no link in them.
func RestrictAll(paths ...string) (err error) {
	for _, path := range paths {
		err = errors.Join(err, filepath.WalkDir(path, func(name string, d fs.DirEntry, err error) error {
			if err != nil || d.Type() == fs.ModeSymlink {
				return nil //nolint:nilerr // what has gone, or cannot be read, is not dojo's to change
			}
			return Restrict(name)
		}))
	}
	return err
}
