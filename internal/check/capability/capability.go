// Package capability runs a repository's own checks: any command that speaks
// SARIF, signals or exit codes, and Python checks written for the .mind runtime.
package capability

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/repo/workspace"
)

// The folders that hold capabilities, from the repository's root.
const (
	Dir       = ".dojo/capabilities"
	PythonDir = ".mind/capabilities"
)

// defaultTimeout limits a check that sets no time of its own.
const defaultTimeout = 30 * time.Second

// A Format is the way that a check gives its result.
type Format string

// The formats.
const (
	SARIF  Format = "sarif"
	Signal Format = "signal"
	Exit   Format = "exit"
)

// A Capability is one folder of checks, as it was read. Its checks always run
// with these files, whatever the commit under them holds there.
type Capability struct {
	Name string
	// Dir is its folder, and Python says that its checks are in runtime/checks.py there.
	Dir    string
	Python bool
	Files  map[string]workspace.File
	// Checks of a Python capability are known only once it has been trusted and imported.
	Checks []Check
}

// A Check is one command, and when to run it.
type Check struct {
	// Name is "capability/id".
	Name     string        `json:"name"`
	Type     string        `json:"type"`
	Format   Format        `json:"format"`
	Triggers []Trigger     `json:"triggers"`
	Command  []string      `json:"command"`
	Fix      []string      `json:"fix"`
	Scope    []string      `json:"scope"`
	Timeout  time.Duration `json:"-"`

	// Template is the name that a Python check gives to its task template.
	Template string `json:"-"`

	owner *Capability
	// broken is why a Python capability could not be imported.
	broken string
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
	lines := []string{fmt.Sprintf("%s, with the files %q (sha256 %s)", c.Dir, names, c.digest())}
	if c.Python {
		return append(lines, c.Name+": python3 runs runtime/checks.py")
	}
	for _, check := range c.Checks {
		lines = append(lines, fmt.Sprintf("%s: %q", check.Name, check.Command))
		if len(check.Fix) > 0 {
			lines = append(lines, fmt.Sprintf("%s, to fix: %q", check.Name, check.Fix))
		}
	}
	return lines
}
