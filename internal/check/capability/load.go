package capability

import (
	"cmp"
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
	"github.com/dojo/dojo/internal/sys/lazy"
)

// FromDisk reads the capabilities of the working tree at dir, whether or not git tracks them.
func FromDisk(dir string) ([]*Capability, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	files := map[string]workspace.File{}
	for _, folder := range []string{Dir, PythonDir} {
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
		if !f.Regular() || isLitter(f.Path) || !tree.Match([]string{Dir, PythonDir}, f.Path) {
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

func assemble(files map[string]workspace.File) (all []*Capability, err error) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		c := &Capability{Dir: path.Dir(name), Files: map[string]workspace.File{}}
		if c.Python = doublestar.MatchUnvalidated(PythonDir+"/[^_]*/runtime/checks.py", name); c.Python {
			c.Dir = path.Dir(c.Dir)
		} else if !doublestar.MatchUnvalidated(Dir+"/*/capability.toml", name) {
			continue
		}
		c.Name = path.Base(c.Dir)
		if slices.ContainsFunc(all, func(other *Capability) bool { return other.Name == c.Name }) {
			return nil, fault.Input("capability", "%s and %s both have a capability named %s: rename one", Dir, PythonDir, c.Name)
		}
		for other, file := range files {
			if strings.HasPrefix(other, c.Dir+"/") {
				c.Files[other] = file
			}
		}
		if !c.Python {
			if err := c.parse(config.File{Name: name, Content: files[name].Content}); err != nil {
				return nil, err
			}
		}
		all = append(all, c)
	}
	return all, nil
}

// An entry is a [[check]] table.
type entry struct {
	ID        string          `toml:"id"`
	Command   []string        `toml:"command"`
	Fix       []string        `toml:"fix"`
	Format    string          `toml:"format"`
	Triggers  []string        `toml:"triggers"`
	OnProblem string          `toml:"on_problem"`
	Scope     []string        `toml:"scope"`
	Timeout   config.Duration `toml:"timeout"`
}

func (c *Capability) parse(file config.File) error {
	var manifest struct {
		Checks []entry `toml:"check"`
	}
	if err := config.Decode(file, &manifest); err != nil {
		return err
	}
	if len(manifest.Checks) == 0 {
		return fault.Input("capability", "%s has no [[check]] table", file.Name)
	}
	for i, e := range manifest.Checks {
		check, err := c.check(e)
		if err != nil {
			return fault.Input("capability", "%s, check %d: %w", file.Name, i+1, err)
		}
		c.Checks = append(c.Checks, check)
	}
	return nil
}

func (c *Capability) check(e entry) (Check, error) {
	id := cmp.Or(e.ID, c.Name)
	check := Check{
		Name: c.Name + "/" + id, Type: typeName(cmp.Or(e.OnProblem, id)), Format: Format(strings.ToLower(e.Format)),
		Command: e.Command, Fix: append([]string{}, e.Fix...), Scope: append([]string{}, e.Scope...),
		Timeout: cmp.Or(e.Timeout.Duration, defaultTimeout), owner: c,
	}
	switch {
	case slices.ContainsFunc(c.Checks, func(other Check) bool { return other.Name == check.Name }):
		return check, fmt.Errorf("the id %q is taken by an earlier check", id)
	case len(e.Command) == 0 || e.Command[0] == "":
		return check, errors.New(`it needs a command, like command = ["ruff", "check"]`)
	case !slices.Contains([]Format{SARIF, Signal, Exit}, check.Format):
		return check, fmt.Errorf(`format is %q, and must be "sarif", "signal" or "exit"`, e.Format)
	case slices.ContainsFunc(e.Scope, func(pattern string) bool { return !doublestar.ValidatePattern(pattern) }):
		return check, errors.New("scope has a glob that is not valid")
	}
	if len(e.Triggers) == 0 {
		e.Triggers = []string{AfterScan}
	}
	for _, text := range e.Triggers {
		trigger, err := ParseTrigger(text)
		if err != nil {
			return check, err
		}
		check.Triggers = append(check.Triggers, trigger)
	}
	return check, nil
}

func typeName(text string) string {
	return strings.ToUpper(lazy.New(`[^\pL\pN]+`).ReplaceAllString(text, "_"))
}
