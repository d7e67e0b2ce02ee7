package warm

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/dojo/dojo/internal/sys/sandbox"
)

// A Snapshot is the state of a checkout before a command, but for its installed dependencies.
type Snapshot struct {
	checkout *Checkout
	files    listing
}

// Now returns the checkout's present state.
func (c *Checkout) Now() (Snapshot, error) {
	files, err := list(c.Path, c.toolchains.IsInstalled)
	return Snapshot{c, files}, err
}

// Written lists the files that have been made or changed since the snapshot.
func (m Snapshot) Written() ([]string, error) {
	now, err := m.checkout.Now()
	written, _ := now.files.since(m.files)
	maps.DeleteFunc(written, func(_ string, s stamp) bool { return s.isDir() })
	return slices.Sorted(maps.Keys(written)), err
}

// Return removes what has been made since the snapshot, and restores the commit's files that have changed.
// A command that failed must not pass next time because of what it left, such as a file of expected output.
func (m Snapshot) Return(ctx context.Context) error {
	c := m.checkout
	now, err := c.Now()
	if err != nil {
		return err
	}
	written, gone := now.files.since(m.files)
	var tracked []string
	for _, name := range append(slices.Collect(maps.Keys(written)), gone...) {
		_, existed := m.files[name]
		if c.files.Has(name) {
			tracked = append(tracked, name)
		} else if !existed && !c.isBuilt(name) {
			err = errors.Join(err, sandbox.RemoveAll(filepath.Join(c.Path, name)))
		}
	}
	return errors.Join(err, c.Revert(ctx, tracked), c.EmptyTemp())
}

// isBuilt reports whether a path lies in a build folder that is kept.
func (c *Checkout) isBuilt(name string) bool {
	for ; name != "."; name = filepath.Dir(name) {
		if c.incremental[name] != nil {
			return true
		}
	}
	return false
}
