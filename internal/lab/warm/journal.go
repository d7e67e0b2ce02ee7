package warm

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/display"
)

// A journal says what the setup commands did in a checkout.
type journal struct {
	// Key stands for the tools and the environment that they ran with.
	Key string
	// Given maps each file that the checkout started with to its mode and content.
	Given map[string]git.Entry
	Steps []step
	// Change is the last one whose code ran here, and Mixed means that no run of the user's own commit has followed.
	Change string
	Mixed  bool
}

// A step is one setup command that succeeded.
type step struct {
	Command string
	// Read holds the given files that it read and the folders that it listed. It has ".git" if it asked git.
	Read map[string]bool
	// Written and Removed are what it did to the rest of the checkout.
	Written listing
	Removed []string
	// Spoilt means that it wrote where its work cannot be kept, or that what it depends on is not known.
	Spoilt bool
	// Elsewhere means that it left nothing here, so that whatever it does is done outside the checkout. It is run every time.
	Elsewhere bool
	// Installs means that it wrote only what an installer does, and built nothing.
	Installs bool
	// Change is the one that it ran on, or "" for the user's own commit. What a change has installed serves no other.
	Change string
}

func (s step) readAny(kind func(name string) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(s.Read)), kind)
}

const journalFile = "journal"

// readJournal returns an empty journal in place of one that is absent or cannot be read.
func readJournal(name string) (j journal) {
	content, _ := os.ReadFile(name)
	if gob.NewDecoder(bytes.NewReader(content)).Decode(&j) != nil {
		return journal{}
	}
	return j
}

func (j journal) write(name string) error {
	var content bytes.Buffer
	if err := gob.NewEncoder(&content).Encode(j); err != nil {
		return err
	}
	return renameio.WriteFile(name, content.Bytes(), 0o600)
}

// installed returns what some steps leave in a checkout.
func installed(steps []step) listing {
	all := listing{}
	for _, s := range steps {
		maps.Copy(all, s.Written)
		for _, name := range s.Removed {
			delete(all, name)
		}
	}
	return all
}

// changed lists the given files that are not what they were in the last run.
func (c *Checkout) changed() (names []string) {
	for name, was := range c.last.Given {
		if c.given[name] != was {
			names = append(names, name)
		}
	}
	for name := range c.given {
		if _, had := c.last.Given[name]; !had {
			names = append(names, name)
		}
	}
	return names
}

// reusable returns the first steps of the last run, as far as running them again would do the same.
func (c *Checkout) reusable() []step {
	changed, commands := c.changed(), c.recipe.Setup
	var outsideChanges bool
	for i, s := range c.last.Steps {
		// What follows the reset of a database may be its migration.
		followsOutside := outsideChanges && !s.Installs && !s.Elsewhere
		outsideChanges = outsideChanges || s.Elsewhere
		installs := s.Installs && s.readAny(c.toolchains.IsManifest)
		matters := func(name string) bool { return c.matters(s, installs, name) }
		foreign := s.Change != "" && s.Change != c.change && !s.Elsewhere
		sameCommand := i < len(commands) && s.Command == commands[i]
		stale := s.Spoilt || followsOutside || slices.ContainsFunc(changed, matters)
		if foreign || !sameCommand || stale {
			return c.last.Steps[:i]
		}
	}
	return c.last.Steps
}

// explainReinstall says why the step after some kept ones runs again, if it is an install that read a source file which has changed.
// That happens for each experiment on such a file, and can make a verdict take minutes. Otherwise it returns "".
func (c *Checkout) explainReinstall(kept int) string {
	if kept >= len(c.last.Steps) || kept >= len(c.recipe.Setup) {
		return ""
	}
	s := c.last.Steps[kept]
	if !s.Installs || s.Command != c.recipe.Setup[kept] {
		return ""
	}
	for _, name := range slices.Sorted(slices.Values(c.changed())) {
		_, isSource := c.toolchains.Of(name)
		if isSource && s.Read[name] && !c.toolchains.IsManifest(name) {
			return display.OneLine(fmt.Sprintf("installing again, since `%s` reads %s, which differs in this run", s.Command, name))
		}
	}
	return ""
}

// matters reports whether a step might do something else now that one file is no longer what it was.
// A step that installs from a manifest asks git only for a version, and lists folders only to find packages.
func (c *Checkout) matters(s step, installs bool, name string) bool {
	was, now := c.last.Given[name], c.given[name]
	switch {
	case s.Read[name], c.toolchains.IsManifest(name), strings.Contains(s.Command, name):
		return true
	case s.Read[".git"] && !installs:
		return true
	case was.Mode == now.Mode:
		return !now.Regular() // reading a link or a submodule leaves no trace
	case was.Path != "" && now.Path != "":
		return true
	}

	// The file came or went, which a step can notice without reading it.
	harmless := tree.IsTest(name) || tree.IsProse(name)
	_, isSource := c.toolchains.Of(name)
	if !harmless && !isSource {
		return true
	}
	dir := path.Dir(name)
	for dir != "." && !c.oldFolders[dir] {
		dir = path.Dir(dir)
	}
	return s.Read[dir] && (!harmless || !installs)
}
