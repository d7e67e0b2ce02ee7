package trigger

import (
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/dojo/dojo/internal/check"
)

// changes maps paths to the name of the file trigger that each calls for.
type changes map[string]string

// add records what happened next to a file, and keeps the net effect.
func (c changes) add(path, kind string) {
	switch earlier := c[path]; {
	case earlier == check.OnCreate && kind == check.OnDelete:
		delete(c, path)
	case earlier == check.OnDelete && kind == check.OnCreate:
		c[path] = check.OnModify
	case earlier != check.OnCreate:
		c[path] = kind
	}
}

// compare records how a file differs from what it was. Either may be nil, for no file.
func (c changes) compare(path string, was, is fs.FileInfo) {
	switch {
	case was == nil && is == nil:
	case was == nil:
		c.add(path, check.OnCreate)
	case is == nil:
		c.add(path, check.OnDelete)
	case !os.SameFile(was, is) || !was.ModTime().Equal(is.ModTime()) || was.Size() != is.Size():
		c.add(path, check.OnModify)
	}
}

func (c changes) paths(kinds ...string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c)), func(path string) bool { return !slices.Contains(kinds, c[path]) })
}

func (c changes) events() (events []Event) {
	for _, kind := range []string{check.OnCreate, check.OnModify, check.OnDelete} {
		if paths := c.paths(kind); len(paths) > 0 {
			events = append(events, Event{Trigger: check.Trigger{Name: kind}, Files: paths})
		}
	}
	return events
}
