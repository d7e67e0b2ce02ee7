package testdiff

import (
	"maps"
	"path"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/repo/tree"
)

// renames knows the names that the product's changed files have lost and gained, which tests may follow.
type renames struct {
	// before and after hold the names that they use, and say of each whether they define it.
	before, after map[string]bool
	// followed holds the one new name that each old one has been seen to become.
	followed map[string]string
	// modules holds the same for the last parts of imported paths.
	modules map[string]string
	// used means that some test follows a rename.
	used bool
}

func renamesIn(files []diff.File) *renames {
	r := &renames{before: map[string]bool{}, after: map[string]bool{}, followed: map[string]string{}, modules: map[string]string{}}
	for _, f := range files {
		if f.Role != diff.Code || !tree.IsSource(f.Path) {
			continue
		}
		if f.Old.Exists() {
			noteNames(r.before, f.Path, f.Before)
		}
		if f.New.Exists() {
			noteNames(r.after, f.Path, f.After)
		}
	}
	return r
}

// noteNames adds the names in a file's path and code. A comment may well keep an old one.
func noteNames(names map[string]bool, name string, src []byte) {
	maps.Copy(names, diff.Words(strings.TrimSuffix(name, path.Ext(name))))
	code, _ := syntax.SplitTests(name, src)
	file, err := syntax.Parse(name, code)
	if err != nil {
		return
	}
	for n := range file.Root.All() {
		if _, known := names[n.Text]; !known && !n.Is(syntax.String) && !n.Is(syntax.Number) {
			names[n.Text] = false
		}
		for _, defined := range definedBy(n) {
			names[defined.Text] = true
		}
	}
}

// definedBy returns the nodes that hold the names which a node gives to something.
func definedBy(n *syntax.Node) []*syntax.Node {
	switch {
	case n.Is(syntax.Func):
		return append([]*syntax.Node{n}, n.Kids[0].Kids...)
	case n.Is(syntax.Class), n.Is(syntax.Module):
		return []*syntax.Node{n}
	case n.Is(syntax.Assign) && n.Kids[0].Is(syntax.List):
		return n.Kids[0].Kids
	case n.Is(syntax.Assign), n.Is(syntax.Pair):
		return n.Kids[:1]
	}
	return nil
}

// follows reports whether a name is an old one, or what the product has renamed that to.
// Only what the product defines can be renamed: to raise another library's error is to behave in another way.
func (r *renames) follows(old, now string) bool {
	if old == now {
		return true
	}
	if to, seen := r.followed[old]; seen {
		return to == now
	}
	_, stays := r.after[old]
	_, was := r.before[now]
	bothDefined := r.before[old] && r.after[now]
	if !bothDefined || stays || was {
		return false
	}
	r.followed[old], r.used = now, true
	return true
}

// alike reports whether two nodes of one kind have the same text, but for a rename.
func (r *renames) alike(old, now *syntax.Node) bool {
	switch old.Kind {
	case syntax.Name, syntax.Member, syntax.List, syntax.Import:
		return r.follows(old.Text, now.Text)
	case syntax.String:
		// A field's or a module's name may be a string. It counts as renamed only if the same rename has been seen in code.
		return old.Text == now.Text || r.followed[old.Text] == now.Text && now.Text != ""
	default:
		return old.Text == now.Text
	}
}

// sameImport reports whether two imports bring in the same thing, which the product may have renamed or moved.
func (r *renames) sameImport(old, now *syntax.Node) bool {
	if len(old.Kids) != len(now.Kids) || hashOf(&syntax.Node{Attrs: old.Attrs}) != hashOf(&syntax.Node{Attrs: now.Attrs}) {
		return false
	}
	for i := 1; i < len(old.Kids); i++ {
		if !r.follows(old.Kids[i].Text, now.Kids[i].Text) {
			return false
		}
	}
	from, to := old.Kids[0].Text, now.Kids[0].Text
	last := func(module string) string { return module[strings.LastIndexAny(module, "./")+1:] }
	if from == to {
		return true
	}
	_, stays := r.after[last(from)]
	moved := r.before[last(from)] && !stays && r.after[last(to)]
	if moved {
		r.modules[last(from)], r.used = last(to), true
	}
	return moved
}
