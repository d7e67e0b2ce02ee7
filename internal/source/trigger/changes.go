package trigger

import (
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/dojo/dojo/internal/check/capability"
)

// changes maps paths to the name of the file trigger that each calls for.
type changes map[string]string

// add records what happened next to a file, and keeps the net effect.
func (c changes) add(path, kind string) {
	switch earlier := c[path]; {
	case earlier == onCreate && kind == onDelete:
		delete(c, path)
	case earlier == onDelete && kind == onCreate:
		c[path] = onModify
	case earlier != onCreate:
		c[path] = kind
	}
}

// compare records how a file differs from what it was. Either may be nil, for no file.
func (c changes) compare(path string, was, is fs.FileInfo) {
	switch {
	case was == nil && is == nil:
	case was == nil:
		c.add(path, onCreate)
	case is == nil:
		c.add(path, onDelete)
	case !os.SameFile(was, is) || !was.ModTime().Equal(is.ModTime()) || was.Size() != is.Size():
		c.add(path, onModify)
	}
}

func (c changes) paths(kinds ...string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c)), func(path string) bool { return !slices.Contains(kinds, c[path]) })
}

func (c changes) events() (events []Event) {
	for _, kind := range []string{onCreate, onModify, onDelete} {
		if paths := c.paths(kind); len(paths) > 0 {
			events = append(events, Event{Trigger: capability.Trigger{Name: kind}, Files: paths})
		}
	}
	return events
}
