// Package tree presents the files and history of a working tree or a commit
// in one form. It is a rule's only input.
package tree

import (
	"slices"
	"sort"
	"strings"

	"github.com/dojo/dojo/internal/repo/git"
)

// MaxFileSize is the size in bytes of the largest file that dojo reads.
const MaxFileSize = 4 << 20

// A File is an entry of a tree: an ordinary file, a symlink or a submodule.
// Its Object is empty when the content is on disk and not yet in git.
type File = git.Entry

// A Tree is a set of files, fixed when it is made. It is safe for concurrent use.
type Tree struct {
	// Commit is the commit that the tree shows or, for a working tree, builds
	// on. It is empty before a repository's first commit.
	Commit string

	source *Source
	files  []File         // sorted by path
	places map[string]int // in files
	dirs   map[string]bool
	memo   memo

	// These are zero for a commit.
	index   *git.Repo // reads the index that the tree builds on
	indexed []File    // the entries of that index
	onDisk  bool      // shows the working tree, and not only the index
}

func newTree(s *Source, commit string, files []File) *Tree {
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	// A file in conflict has several entries in the index.
	files = slices.CompactFunc(files, func(a, b File) bool { return a.Path == b.Path })
	t := &Tree{Commit: commit, source: s, files: files, dirs: map[string]bool{".": true}}
	t.places = make(map[string]int, len(files))
	for i, f := range files {
		t.places[f.Path] = i
		for dir := dirOf(f.Path); !t.dirs[dir]; dir = dirOf(dir) {
			t.dirs[dir] = true
		}
	}
	return t
}

// Files lists every entry in order of path. The caller must not change the list.
func (t *Tree) Files() []File { return t.files }

// Lookup finds the entry at a slash-separated path from the root.
func (t *Tree) Lookup(name string) (File, bool) {
	i, ok := t.places[name]
	if !ok {
		return File{}, false
	}
	return t.files[i], true
}

// Has reports whether there is an entry at the path.
func (t *Tree) Has(name string) bool {
	_, ok := t.Lookup(name)
	return ok
}

// IsDir reports whether the path is a directory that holds an entry. The root is ".".
func (t *Tree) IsDir(name string) bool { return t.dirs[name] }

// Under lists the entries below a directory. The caller must not change the list.
func (t *Tree) Under(dir string) []File {
	if dir == "." {
		return t.files
	}
	from := func(name string) int {
		return sort.Search(len(t.files), func(i int) bool { return t.files[i].Path >= name })
	}
	return t.files[from(dir+"/"):from(dir+"0")] // '0' follows '/'
}

// Opaque reports whether a path is, or leads through, a symlink or a submodule.
func (t *Tree) Opaque(name string) bool {
	for ; !t.dirs[name]; name = dirOf(name) {
		if f, ok := t.Lookup(name); ok {
			return !f.Regular()
		}
	}
	return false
}

// dirOf is path.Dir for a path that is already clean, at a fraction of the cost.
func dirOf(name string) string {
	if slash := strings.LastIndexByte(name, '/'); slash > 0 {
		return name[:slash]
	}
	return "."
}
