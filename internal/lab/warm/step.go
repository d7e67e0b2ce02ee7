package warm

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/workspace"
)

// run runs one setup command, and sees what it reads and writes.
func (c *Checkout) run(ctx context.Context, command string) (s step, outcome workspace.Outcome, err error) {
	before, err := c.listAll()
	if err != nil {
		return step{}, outcome, err
	}
	watched := append(slices.Collect(maps.Keys(c.folders)), ".git")
	var tracked []string
	for name, file := range c.given {
		if file.Regular() {
			watched = append(watched, name)
		}
		if c.files.Has(name) {
			tracked = append(tracked, name)
		}
	}

	s.Command, s.Change = command, c.change
	err = c.Unwatched(ctx, tracked, func() (err error) {
		s.Read, err = c.watch(watched, func() (err error) {
			outcome, err = c.SetUp(ctx, command)
			return err
		})
		return err
	})
	if err != nil {
		return step{}, outcome, err
	}
	after, err := c.listAll()
	if err != nil {
		return step{}, outcome, err
	}
	c.record(&s, before, after)
	return s, outcome, nil
}

// record notes what a step did to the checkout.
func (c *Checkout) record(s *step, before, after listing) {
	// Setting back the time of access has moved the ctime of each watched file, so that is not compared.
	for name, was := range before {
		if _, isGiven := c.given[name]; isGiven || name == ".git" {
			was.Changed = 0
			before[name] = was
		}
	}
	s.Written, s.Removed = after.since(before)
	// A tool with a build folder does not read the source that it has built before, so the step's reads do not show what it depends on.
	builds := s.readAny(func(name string) bool { return c.toolchains.IncrementalOf(name) != nil })
	s.Elsewhere, s.Installs = true, true
	for _, name := range append(slices.Collect(maps.Keys(s.Written)), s.Removed...) {
		_, isGiven := c.given[name]
		if (isGiven || builds) && !c.toolchains.IsLock(name) || c.inSubmodule(name) {
			s.Spoilt = true
		}
		s.Installs = s.Installs && c.toolchains.IsInstallers(name)
		if isGiven || c.incremental[name] != nil {
			delete(s.Written, name)
		} else if !c.toolchains.IsLitter(name) {
			s.Elsewhere = false
		}
	}
	if s.Elsewhere {
		s.Written, s.Installs = nil, false
	}
	c.addCopied(*s, before)
}

func (c *Checkout) inSubmodule(name string) bool {
	for dir := path.Dir(name); !c.folders[dir]; dir = path.Dir(dir) {
		if c.given[dir].Mode == git.ModeSubmodule {
			return true
		}
	}
	return false
}
