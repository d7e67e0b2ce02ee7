// Package limit bounds the size of a change. It goes by names and sizes, so that
// a change that is too large is found out before its content is stored or read.
package limit

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/display"
)

// The most that one change may add or alter. Deletions, and files that only move, do not count.
const (
	MaxFiles = 5000
	MaxBytes = 50_000_000
)

// mostNamed is how many parts an [Excess] names.
const mostNamed = 10

// A File is one with new content.
type File struct {
	Path  string
	Bytes int64
	// Edited means that the path was there before.
	Edited bool
}

// A Size is that of some files together.
type Size struct {
	Files int   `json:"files"`
	Bytes int64 `json:"bytes"`
}

// Of returns the size of some files.
func Of(files []File) (size Size) {
	for _, f := range files {
		size = size.Plus(Size{1, f.Bytes})
	}
	return size
}

// Plus returns the sum of two sizes.
func (s Size) Plus(other Size) Size { return Size{s.Files + other.Files, s.Bytes + other.Bytes} }

// Fits reports whether the size is within both limits.
func (s Size) Fits() bool { return s.Files <= MaxFiles && s.Bytes <= MaxBytes }

func (s Size) String() string {
	return display.GroupedCount(s.Files, "file") + ", " + display.Bytes(s.Bytes)
}

// A Part is a large file, a new folder such as "out/", or the files of one sort in a folder, such as "src/*.json".
type Part struct {
	Name string `json:"name"`
	Size
}

func (p Part) String() string { return fmt.Sprintf("%s (%s)", p.Name, p.Size) }

// An Excess describes a change that is too large.
type Excess struct {
	Total Size `json:"total"`
	// Parts are the largest of those that the change would fit without, and More counts the rest of them.
	Parts []Part `json:"parts"`
	More  int    `json:"more"`
}

func (e *Excess) Error() string {
	names := make([]string, len(e.Parts))
	for i, part := range e.Parts {
		names[i] = part.String()
	}
	if e.More > 0 {
		names = append(names, "and "+display.Grouped(e.More)+" more")
	}
	return fmt.Sprintf("the change is too large: it has %s, and the limits are %s and %s. The largest parts: %s",
		e.Total, display.GroupedCount(MaxFiles, "file"), display.Bytes(MaxBytes), strings.Join(names, ", "))
}

// Trim takes the parts with the most files, and then those with the most bytes, out of a change until it fits.
// It returns the files that stay. The excess is nil if they all do. existing lists the paths that were there before the change.
func Trim(files []File, existing []string) ([]File, *Excess) {
	excess := &Excess{Total: Of(files)}
	if excess.Total.Fits() {
		return files, nil
	}
	groups := gather(files, Folders(existing))
	left := excess.Total
	takeFirst := func() {
		part := groups[0].Part
		groups = groups[1:]
		left = Size{left.Files - part.Files, left.Bytes - part.Bytes}
		if len(excess.Parts) < mostNamed {
			excess.Parts = append(excess.Parts, part)
		} else {
			excess.More++
		}
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(b.Files, a.Files) })
	for left.Files > MaxFiles {
		takeFirst()
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(b.Bytes, a.Bytes) })
	for left.Bytes > MaxBytes {
		takeFirst()
	}
	var kept []File
	for _, g := range groups {
		kept = append(kept, g.members...)
	}
	return kept, excess
}

// A group is a part, and the files in it.
type group struct {
	Part
	members []File
}

// gather sorts files into parts. Edits stay apart from new files,
// so that cutting generated files does not cut the edits in the same folder.
func gather(files []File, folders map[string]bool) []*group {
	groups := map[string]*group{}
	for _, f := range files {
		name := partOf(f, folders)
		key := fmt.Sprint(name, " ", f.Edited)
		if groups[key] == nil {
			groups[key] = &group{Part: Part{Name: name}}
		}
		g := groups[key]
		g.Size = g.Plus(Size{1, f.Bytes})
		g.members = append(g.members, f)
	}
	var sorted []*group
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		g := groups[key]
		if len(g.members) == 1 {
			g.Name = g.members[0].Path
		}
		sorted = append(sorted, g)
	}
	return sorted
}

// partOf returns the name of the part that a file belongs to. folders are those that existed before the change.
func partOf(f File, folders map[string]bool) string {
	if f.Bytes > MaxBytes/mostNamed {
		return f.Path
	}
	dir := path.Dir(f.Path)
	if folders[dir] {
		return path.Join(dir, "*"+path.Ext(f.Path))
	}
	for !folders[path.Dir(dir)] {
		dir = path.Dir(dir)
	}
	return dir + "/"
}

// Folders returns the root, as ".", and every folder above one of some files.
func Folders(names []string) map[string]bool {
	folders := map[string]bool{".": true}
	for _, name := range names {
		for dir := path.Dir(name); !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	return folders
}
