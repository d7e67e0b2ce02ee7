package capability

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/repo/trust"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/lazy"
)

//go:embed templates
var templates embed.FS

// Offers returns a capability for each linter that a tree configures at its root, and that no
// existing capability runs. The name of each is its linter's command.
func Offers(ctx context.Context, t *tree.Tree, existing []*Capability) (offers []*Capability, _ error) {
	pyproject, err := t.Read(ctx, "pyproject.toml")
	if err != nil && !tree.Unreadable(err) {
		return nil, err
	}
	golangciFiles := []string{".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json"}
	configured := map[string]bool{
		"golangci-lint": slices.ContainsFunc(golangciFiles, t.Has),
		"ruff":          t.Has("ruff.toml") || t.Has(".ruff.toml") || bytes.Contains(pyproject, []byte("[tool.ruff")),
	}
	for _, name := range []string{"golangci-lint", "ruff"} {
		if configured[name] && !slices.ContainsFunc(existing, func(c *Capability) bool { return c.runs(name) }) {
			offer, err := fromTemplates(name, map[string]string{"capability.toml": name + ".toml"})
			if err != nil {
				return nil, err
			}
			offers = append(offers, offer)
		}
	}
	return offers, nil
}

// runs reports whether the capability is named for a linter, or has a check that runs it.
func (c *Capability) runs(linter string) bool {
	return c.Name == linter || slices.ContainsFunc(c.Checks, func(one Check) bool { return slices.Contains(one.Command, linter) })
}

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
