package warm

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/dojo/dojo/internal/sys/sandbox"
)

// separate clears away what an earlier change has left outside the installation, so that it cannot sway this run.
func (c *Checkout) separate() (err error) {
	fresh := c.last.Given == nil
	if fresh {
		err = sandbox.RemoveAll(c.OwnStore())
	}
	if fresh || c.change != "" && c.change != c.last.Change {
		err = errors.Join(err, sandbox.RemoveAll(c.ChangeStore()))
	}

	mechanism := c.recipe.Support().Mechanism
	for folder, build := range c.incremental {
		dir := filepath.Join(c.Path, folder)
		// Under namespaces a change builds in a layer over these parts, and leaves them as they were.
		var layered []string
		if mechanism == sandbox.Namespaces {
			layered = build.Parts
		}
		if mechanism != sandbox.None && c.last.Mixed && c.change != c.last.Change {
			entries, _ := os.ReadDir(dir) // nothing may have been built
			for _, entry := range entries {
				if !entry.IsDir() || !slices.Contains(layered, entry.Name()) {
					err = errors.Join(err, sandbox.RemoveAll(filepath.Join(dir, entry.Name())))
				}
			}
		}
		for _, part := range layered {
			// A link in its place would have the sandbox open what it leads to.
			name := filepath.Join(dir, part)
			if info, statErr := os.Lstat(name); statErr == nil && !info.IsDir() {
				err = errors.Join(err, os.Remove(name))
			}
			err = errors.Join(err, os.MkdirAll(name, 0o755))
			c.Standing.Builds = append(c.Standing.Builds, name)
		}
	}
	return err
}
