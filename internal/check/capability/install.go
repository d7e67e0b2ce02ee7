package capability

import (
	"bytes"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path"

	"github.com/dojo/dojo/internal/repo/trust"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/lazy"
)

//go:embed templates
var templates embed.FS

// Example returns a working capability with the given name, to start from.
func Example(name string) (*Capability, error) {
	if !lazy.New(`^[A-Za-z0-9][\w-]{0,63}$`).MatchString(name) {
		return nil, fault.Input("usage",
			"%q cannot name a capability: use up to 64 letters, digits, hyphens and underscores", name)
	}
	return fromTemplates(name, map[string]string{"capability.toml": "example.toml", "check.sh": "example.sh"})
}

func fromTemplates(name string, sources map[string]string) (*Capability, error) {
	files := map[string]workspace.File{}
	for file, source := range sources {
		content, err := templates.ReadFile("templates/" + source)
		if err != nil {
			return nil, err
		}
		files[path.Join(Dir, name, file)] = workspace.File{Content: bytes.ReplaceAll(content, []byte("{name}"), []byte(name))}
	}
	all, err := assemble(files)
	if err != nil {
		return nil, err
	}
	return all[0], nil
}

// Install puts a new capability in the working tree at dir, and trusts it.
func (c *Capability) Install(dir string, trusted trust.Store) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(Dir, 0o755); err != nil {
		return err
	}
	if err := root.Mkdir(c.Dir, 0o755); errors.Is(err, fs.ErrExist) {
		return fault.Input("usage", "%s exists already, and stays as it is", c.Dir)
	} else if err != nil {
		return err
	}
	for name, file := range c.Files {
		err = errors.Join(err, root.WriteFile(name, file.Content, 0o644))
	}
	if err != nil {
		return err
	}
	return trusted.Grant(c.Grant())
}
