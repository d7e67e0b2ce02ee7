package capability

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/lazy"
)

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
	Dir       string          `toml:"dir"`
	Linter    string          `toml:"linter"`
	Cache     *bool           `toml:"cache"`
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
		parsed, err := c.check(e)
		if err != nil {
			return fault.Input("capability", "%s, check %d: %w", file.Name, i+1, err)
		}
		c.Checks = append(c.Checks, parsed)
		c.commands = append(c.commands, fmt.Sprintf("%s: %q", parsed.Name, parsed.Command))
		if len(parsed.Fix) > 0 {
			c.commands = append(c.commands, fmt.Sprintf("%s, to fix: %q", parsed.Name, parsed.Fix))
		}
	}
	return nil
}

func (c *Capability) check(e entry) (Check, error) {
	id := cmp.Or(e.ID, c.Name)
	parsed := Check{
		Name: c.Name + "/" + id, Type: typeName(cmp.Or(e.OnProblem, id)), Format: Format(strings.ToLower(e.Format)),
		Command: e.Command, Fix: append([]string{}, e.Fix...), Scope: append([]string{}, e.Scope...),
		Timeout: cmp.Or(e.Timeout.Duration, defaultTimeout),
		Dir:     path.Clean(e.Dir), Linter: strings.ToLower(e.Linter),
		owner: c, argv: e.Command,
	}
	parsed.about = describe(parsed)
	parsed.cache = parsed.listsProblems() && (e.Cache == nil || *e.Cache)
	switch {
	case slices.ContainsFunc(c.Checks, func(other Check) bool { return other.Name == parsed.Name }):
		return Check{}, fmt.Errorf("the id %q is taken by an earlier check", id)
	case len(e.Command) == 0 || e.Command[0] == "":
		return Check{}, errors.New(`it needs a command, like command = ["ruff", "check"]`)
	case !slices.Contains([]Format{SARIF, Lines, Signal, Exit}, parsed.Format):
		return Check{}, fmt.Errorf(`format is %q, and must be "sarif", "lines", "signal" or "exit"`, e.Format)
	case !filepath.IsLocal(parsed.Dir):
		return Check{}, fmt.Errorf("dir is %q, and must be a folder of the repository, from its root", e.Dir)
	case !parsed.listsProblems() && (e.Linter != "" || e.Cache != nil):
		return Check{}, errors.New(`linter and cache are only for the formats "sarif" and "lines"`)
	case slices.ContainsFunc(e.Scope, func(pattern string) bool { return !doublestar.ValidatePattern(pattern) }):
		return Check{}, errors.New("scope has a glob that is not valid")
	}
	if len(e.Triggers) == 0 {
		e.Triggers = []string{check.AfterScan}
	}
	for _, text := range e.Triggers {
		trigger, err := check.ParseTrigger(text)
		if err != nil {
			return Check{}, err
		}
		parsed.Triggers = append(parsed.Triggers, trigger)
	}
	return parsed, nil
}

// describe tells an agent what a check is.
func describe(c Check) string {
	command := script.Call{Words: c.Command}.String()
	if c.Dir != "." {
		command = "cd " + script.Quote(c.Dir) + " && " + command
	}
	return "The check is this command:\n\n" + display.Fence(command)
}

func typeName(text string) string {
	return strings.ToUpper(lazy.New(`[^\pL\pN]+`).ReplaceAllString(text, "_"))
}
