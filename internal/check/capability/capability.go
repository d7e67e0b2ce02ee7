// Package capability makes rules of a repository's own checks: any command that speaks
// SARIF, lines, signals or exit codes. Checks written for the .mind runtime are read as such commands.
package capability

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/lang/diagnostic"
	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/fault"
)

// Dir is the folder that holds capabilities, from the repository's root.
const Dir = ".dojo/capabilities"

// Dirs lists every folder that capabilities are read from.
func Dirs() []string { return []string{Dir, mindDir} }

// defaultTimeout limits a check that sets no time of its own.
const defaultTimeout = 30 * time.Second

// A Format is the way that a check gives its result.
type Format string

// The formats.
const (
	SARIF  Format = "sarif"
	Lines  Format = "lines"
	Signal Format = "signal"
	Exit   Format = "exit"
)

// A Capability is one folder of checks, as it was read. Its checks always run
// with these files, whatever the commit under them holds there.
type Capability struct {
	Name string
	// Dir is its folder.
	Dir   string
	Files map[string]workspace.File
	// Checks are those that are known without running anything.
	Checks []Check

	// commands describes what the checks run, a line each, for the user to trust.
	commands []string
	// discover, if set, runs the capability to learn its real checks. Checks then holds one placeholder.
	discover func(context.Context, *Set) ([]Check, error)
}

// A Check is one command, and when to run it.
type Check struct {
	// Name is "capability/id".
	Name     string          `json:"name"`
	Type     string          `json:"type"`
	Format   Format          `json:"format"`
	Triggers []check.Trigger `json:"triggers"`
	// Command is the command as people are shown it.
	Command []string      `json:"command"`
	Fix     []string      `json:"fix"`
	Scope   []string      `json:"scope"`
	Timeout time.Duration `json:"-"`
	// Dir is the folder that its commands run in, from the repository's root.
	Dir string `json:"dir"`
	// Linter, if set, names the linter that the command runs on the whole of that folder.
	Linter string `json:"linter"`

	owner *Capability
	// argv is the command as it is run.
	argv []string
	// about tells an agent what the check is, and template is the [check.Rule.Template].
	about, template string
	// anywhere means that a problem may be repaired elsewhere than in the file that the check names.
	anywhere bool
	// broken, if set, is why the check can give no result.
	broken string
	// cache allows its result for some files to be used again.
	cache bool

	// These come from the toolchains: see [Check.withToolchains].
	linter  toolchain.Linter
	layouts []diagnostic.Layout
}

// listsProblems reports whether the check is a linter, whether or not dojo knows which.
func (c Check) listsProblems() bool { return c.Format == SARIF || c.Format == Lines }

func (c Check) call() script.Call { return script.Call{Dir: c.Dir, Words: c.Command} }

// withToolchains returns the check with what the toolchains know of its linter, and of how any prints its lines.
func (c Check) withToolchains(toolchains toolchain.Set) (Check, error) {
	c.layouts = toolchains.Layouts()
	if c.Linter == "" {
		return c, nil
	}
	var names []string
	for _, linter := range toolchains.Linters() {
		names = append(names, linter.Name)
		if linter.Name != c.Linter {
			continue
		}
		c.linter = linter
		if linter.Layout != nil {
			c.layouts = []diagnostic.Layout{*linter.Layout}
		}
		return c, nil
	}
	return Check{}, fault.Input("capability", "%s: linter is %q, and must be one of %s. For any other tool, leave it out",
		c.owner.Dir, c.Linter, strings.Join(names, ", "))
}

// hasScripts reports whether its commands may use a file of its folder. A linter's manifest alone is of no use to the linter.
func (c *Capability) hasScripts() bool {
	return len(c.Files) > 1 || slices.ContainsFunc(c.Checks, func(one Check) bool { return one.Linter == "" })
}

// digest changes with any of the capability's files.
func (c *Capability) digest() string {
	sum := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(c.Files)) {
		fmt.Fprintf(sum, "%q %t %x\n", name, c.Files[name].Executable, sha256.Sum256(c.Files[name].Content))
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// Grant describes what the user is asked to trust, in the form that it is recorded in.
func (c *Capability) Grant() []string {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(c.Files)) {
		names = append(names, strings.TrimPrefix(name, c.Dir+"/"))
	}
	files := fmt.Sprintf("%s, with the files %q (sha256 %s)", c.Dir, names, c.digest())
	return append([]string{files}, c.commands...)
}
