// Package testdiff compares the tests of a change with those of its base, without running them.
//
// It knows nothing of how tests cheat. It knows the few ways in which test code can grow or move
// and still demand all that it did, and it reports every other difference as an [Edit].
package testdiff

import (
	"maps"
	"slices"

	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/referee/diff"
)

// A Fate is what became of a test, or of something that tests use.
type Fate int

// The fates.
const (
	// Altered means that it is not as it was, or that something new bears on it.
	Altered Fate = iota
	// Removed means that no test of the change resembles it.
	Removed
	// Silenced means that it has gained a mark or a call that keeps tests from running.
	Silenced
	// Moved means that it is the same under another name or in another place. That is harmless if it still runs.
	Moved
	// Extended means that a file which dojo cannot read as tests has only gained lines. That is harmless if runs show no loss.
	Extended
)

// An Edit is a difference that may weaken the tests.
type Edit struct {
	Fate Fate
	Path string
	Line int
	// Test is the title of the test that it is in, or "" if it is in a helper, in set-up or in data.
	Test Title
	// Successor is the test that has taken its place, if one has.
	Successor Title
	Message   string
	// Cause identifies what changed, wherever in the file that is.
	Cause string
	// KeepsChecks means that an altered test makes the same checks under the same conditions, and only prepares for them in another way.
	KeepsChecks bool
}

// A Title is the name of a test as its source has it, and its file.
type Title struct{ Path, Name string }

// A Diff is what a change does to tests and their data.
type Diff struct {
	Edits []Edit
	// Touched are the tests that are new, have grown or are altered, and Written those of them that are new.
	Touched, Written []Title
	// Renames means that tests follow the code to new names.
	Renames bool
	// Renamed holds the new name of each function, value or module that they follow.
	Renamed map[string]string
}

// Follows reports whether one name is another, or what the code of a change has renamed that to.
func Follows(files []diff.File) func(old, now string) bool { return renamesIn(files).follows }

// Compare returns what a change does to its repository's tests. The time that it takes is in proportion to their size.
func Compare(files []diff.File) Diff {
	c := newComparer(files)
	for _, f := range files {
		switch {
		case f.Role == diff.Data:
			c.compareText(f, files, "tests read this file")
		case f.Role == diff.Test || f.ChangesInlineTests():
			if err := c.read(f); err != nil {
				c.compareText(f, files, "dojo cannot compare its tests, because "+err.Error())
			}
		}
	}
	c.compareItems()
	// If the change adds nothing to any test, the tests of a deleted file cannot have gone elsewhere.
	if !c.adds {
		for _, i := range c.unreadAndDeleted {
			c.Edits[i].Fate = Removed
		}
	}
	c.Renames, c.Renamed = c.renames.used, c.renames.modules
	maps.Copy(c.Renamed, c.renames.followed)
	return c.Diff
}

// An Index finds the results of a test by its title.
type Index map[string][]report.Test

// IndexOf returns the index of some results.
func IndexOf(tests []report.Test) Index {
	index := Index{}
	for _, test := range tests {
		for _, title := range slices.Compact(slices.Sorted(slices.Values(test.Titles()))) {
			index[title] = append(index[title], test)
		}
	}
	return index
}

// Of returns the results that belong to a test.
func (x Index) Of(title Title) []report.Test {
	if title.Name == "" {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(x[title.Name]), func(test report.Test) bool { return !test.MayBeIn(title.Path) })
}
