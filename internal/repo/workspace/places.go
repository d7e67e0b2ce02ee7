package workspace

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// Places are the folders that checkouts lie in. Tests have to pass there as they do in CI, and many mind
// their path: a file server refuses what lies under a hidden folder, a makefile breaks on a space, and a
// socket's path may have about 100 bytes. dojo's own folder usually has one of these faults.
type Places struct {
	// Checkouts holds the checkouts, and Temp a folder for each one's temporary files.
	Checkouts, Temp string
	// Flaw, if set, says why they are not as they should be.
	Flaw string
}

// Places returns where this manager's checkouts lie, and makes those folders.
func (m *Manager) Places() (Places, error) { return m.places() }

// sharedRoot is in the one folder with a short and plain path that every system keeps on disk and across a restart.
func sharedRoot() string { return "/var/tmp/dojo-" + strconv.Itoa(os.Getuid()) }

var plainPath = lazy.New(`^(/[\w+-][\w.+-]*)+$`)

func findPlaces(state, shared string) (Places, error) {
	state, err := realFolder(state)
	if err != nil {
		return Places{}, err
	}
	if err := claimFolder(shared); err != nil {
		return Places{Checkouts: state, Temp: state, Flaw: fmt.Sprintf("%s cannot be used: %v", shared, err)}, nil
	}
	if shared, err = realFolder(shared); err != nil {
		return Places{}, err
	}
	if plainPath.MatchString(state) {
		return Places{Checkouts: state, Temp: shared}, nil
	}
	return Places{Checkouts: shared, Temp: shared}, nil
}

// realFolder makes a folder and returns its real path, which is what tools report and sandboxes compare.
func realFolder(dir string) (string, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// claimFolder makes a folder in a place that all users share. Another may have made it first,
// so claim checks that it is the user's alone, and that programs can run from it.
func claimFolder(dir string) error {
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	if err := ownedAlone(dir); err != nil {
		return err
	}
	program, err := os.CreateTemp(dir, "program")
	if err != nil {
		return err
	}
	defer os.RemoveAll(program.Name())
	if err := errors.Join(program.Chmod(0o700), program.Close()); err != nil {
		return err
	}
	if unix.Access(program.Name(), unix.X_OK) != nil {
		return errors.New("programs cannot run from there")
	}
	return nil
}

func ownedAlone(dir string) error {
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	stat, known := info.Sys().(*syscall.Stat_t)
	owned := known && int(stat.Uid) == os.Getuid()
	private := info.Mode().Perm()&0o077 == 0
	if !info.IsDir() || !owned || !private {
		return errors.New("it is not a folder of yours alone")
	}
	return nil
}

// tempDir returns the TMPDIR of a checkout.
func (p Places) tempDir(checkout string) string {
	sum := sha256.Sum256([]byte(checkout))
	return filepath.Join(p.Temp, fmt.Sprintf("%x", sum[:5]))
}
