package capability

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
)

// FromDisk reads the capabilities of the working tree at dir, whether or not git tracks them.
func FromDisk(dir string) ([]*Capability, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	files := map[string]workspace.File{}
	for _, folder := range Dirs() {
		err := fs.WalkDir(root.FS(), folder, func(name string, d fs.DirEntry, err error) error {
			if err != nil || d.IsDir() || isLitter(name) {
				return err
			}
			info, err := root.Stat(name)
			if err != nil {
				return err
			}
			if !info.Mode().IsRegular() || info.Size() > tree.MaxFileSize {
				return fmt.Errorf("%s is not an ordinary file of at most %d MiB", name, tree.MaxFileSize>>20)
			}
			content, err := root.ReadFile(name)
			files[name] = workspace.File{Content: content, Executable: info.Mode()&0o100 != 0}
			return err
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fault.Input("capability", "cannot read the capabilities: %w", err)
		}
	}
	return assemble(files)
}

// FromTree reads the capabilities that a commit holds.
func FromTree(ctx context.Context, t *tree.Tree) ([]*Capability, error) {
	files := map[string]workspace.File{}
	for _, f := range t.Files() {
		if !f.Regular() || isLitter(f.Path) || !tree.Match(Dirs(), f.Path) {
			continue
		}
		content, err := t.Read(ctx, f.Path)
		if err != nil {
			return nil, fault.Input("capability", "cannot read the capabilities: %w", err)
		}
		files[f.Path] = workspace.File{Content: content, Executable: f.Mode == git.ModeExecutable}
	}
	return assemble(files)
}

// isLitter recognises files that tools leave, which must not make trust lapse.
func isLitter(name string) bool {
	return strings.Contains(name, "/__pycache__/") || path.Base(name) == ".DS_Store"
}

// assemble makes a capability of each folder that has a manifest.
func assemble(files map[string]workspace.File) ([]*Capability, error) {
	var all []*Capability
	for _, name := range slices.Sorted(maps.Keys(files)) {
		var c *Capability
		var err error
		switch {
		case doublestar.MatchUnvalidated(Dir+"/*/capability.toml", name):
			c = inFolder(path.Dir(name), files)
			err = c.parse(config.File{Name: name, Content: files[name].Content})
		case doublestar.MatchUnvalidated(mindDir+"/[^_]*"+mindModule, name):
			c = inFolder(strings.TrimSuffix(name, mindModule), files)
			c.readMind()
		default:
			continue
		}
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(all, func(other *Capability) bool { return other.Name == c.Name }) {
			return nil, fault.Input("capability", "%s and %s both have a capability named %s: rename one", Dir, mindDir, c.Name)
		}
		all = append(all, c)
	}
	return all, nil
}

// inFolder returns a capability with the files under dir, and no checks yet.
func inFolder(dir string, files map[string]workspace.File) *Capability {
	c := &Capability{Name: path.Base(dir), Dir: dir, Files: map[string]workspace.File{}}
	for name, file := range files {
		if strings.HasPrefix(name, dir+"/") {
			c.Files[name] = file
		}
	}
	return c
}
