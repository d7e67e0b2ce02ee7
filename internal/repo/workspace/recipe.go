package workspace

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/sys/fault"
)

// A Recipe says how a checkout is made ready, and how commands run in it.
type Recipe struct {
	// Copy lists ignored files to take from the user's working tree, and Setup the commands to run.
	Copy, Setup []string
	// Overlay holds files to put in place of whatever the commit has there.
	Overlay map[string]File
	// Timeout limits each command, and so does Memory, in bytes, unless it is 0.
	Timeout time.Duration
	Memory  int64
	// Confine has the commands run in a sandbox. The rest is what the settings open in it.
	Confine            bool
	Readable, Writable []string
	Env, Hosts         []string
}

// A File is a file's content and mode.
type File struct {
	Content    []byte
	Executable bool
}

// CopyExtras puts the recipe's copies and overlay in the checkout.
func (c *Checkout) CopyExtras() error { return errors.Join(c.copyFiles(), c.overlay()) }

func (c *Checkout) overlay() error {
	root, err := os.OpenRoot(c.Path)
	if err != nil {
		return err
	}
	defer root.Close()
	for name, file := range c.recipe.Overlay {
		perm := os.FileMode(0o644)
		if file.Executable {
			perm = 0o755
		}
		err = errors.Join(err, root.RemoveAll(name), writeFile(root, name, bytes.NewReader(file.Content), perm))
	}
	return err
}

func (c *Checkout) copyFiles() error {
	if len(c.recipe.Copy) == 0 {
		return nil
	}
	from, err := os.OpenRoot(c.manager.repo.Root)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenRoot(c.Path)
	if err != nil {
		return err
	}
	defer to.Close()
	for _, name := range c.recipe.Copy {
		if _, err := from.Lstat(name); errors.Is(err, fs.ErrNotExist) {
			continue // a file that only some people have
		}
		err := fs.WalkDir(from.FS(), path.Clean(name), func(name string, d fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			return copyEntry(from, to, name, d)
		})
		if err != nil {
			return fault.Input("config", "verify.copy: cannot copy %s: %w", name, err)
		}
	}
	return nil
}

func copyEntry(from, to *os.Root, name string, d fs.DirEntry) error {
	_, err := from.Stat(path.Join(name, "pyvenv.cfg"))
	isVirtualenv := err == nil
	if isVirtualenv || slices.Contains(strings.Split(name, "/"), "node_modules") {
		return errors.New("installed packages can point back at your working tree, " +
			"which would then be tested instead of the change; install them with verify.setup")
	}
	// What the commit holds is what is judged, so a copy never replaces it.
	if _, err := to.Lstat(name); err == nil || d.IsDir() {
		return nil
	}
	file, err := from.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return writeFile(to, name, file, info.Mode().Perm())
}
