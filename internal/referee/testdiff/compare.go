package testdiff

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/referee/diff"
)

// A comparer pairs the items of the changed files with what they have become.
type comparer struct {
	Diff
	renames *renames
	hashes  hashes
	// old and now hold the changed files' outlines. A file that does not exist has an empty one.
	old, now []*outline
	// before finds the old outline of a path, and deleted says which paths the change no longer has.
	before  map[string]*outline
	deleted map[string]bool
	// unreadAndDeleted holds the places in Edits of the deleted files whose tests dojo cannot read.
	unreadAndDeleted []int
	// adds means that the change brings something new to some test.
	adds bool
	// taken holds the new items that an old one has become.
	taken map[*Item]bool
	// grown holds, for each test that is new or has grown, the literals that it has gained.
	grown map[*Item]map[string]bool
}

func newComparer(files []diff.File) *comparer {
	return &comparer{
		renames: renamesIn(files), hashes: hashes{}, before: map[string]*outline{}, deleted: map[string]bool{},
		taken: map[*Item]bool{}, grown: map[*Item]map[string]bool{},
	}
}

var errUnread = errors.New("it is too large to read, or no ordinary file")

// read takes in both versions of a file of tests, or says why it cannot.
func (c *comparer) read(f diff.File) error {
	if f.Unread {
		return errUnread
	}
	var sides [2]*outline
	for i, src := range [][]byte{f.Before, f.After} {
		if f.Role != diff.Test {
			_, src = syntax.SplitTests(f.Path, src)
		}
		file := &syntax.File{Root: &syntax.Node{}}
		if len(src) > 0 || syntax.DialectOf(f.Path) == "" {
			var err error
			if file, err = syntax.Parse(f.Path, src); err != nil {
				return err
			}
		}
		keepExampleOutput(f.Path, src, file)
		sides[i] = outlineOf(f.Path, file)
	}
	c.old = append(c.old, sides[0])
	c.now = append(c.now, sides[1])
	c.before[f.Path] = sides[0]
	c.deleted[f.Path] = !f.New.Exists()
	return nil
}

// keepExampleOutput gives each of Go's examples the comments in it, the last of which is what it has to print.
func keepExampleOutput(name string, src []byte, file *syntax.File) {
	if path.Ext(name) != ".go" || !strings.Contains(string(src), "func Example") {
		return
	}
	definitions, _, _ := syntax.Definitions(name, src) // it has just been parsed
	ends := map[string]int{}
	for _, d := range definitions {
		ends[d.Name] = d.End
	}
	comments := file.Comments
	for _, fn := range file.Root.Kids {
		for ; len(comments) > 0 && fn.Is(syntax.Func) && comments[0].Line <= ends[fn.Text]; comments = comments[1:] {
			if strings.HasPrefix(fn.Text, "Example") && comments[0].Line >= fn.Line {
				fn.Attrs = append(fn.Attrs, comments[0])
			}
		}
	}
}

func (c *comparer) compareItems() {
	var left []*Item
	for i, old := range c.old {
		c.compareHeaders(old, c.now[i])
		left = append(left, c.pairInPlace(old, c.now[i])...)
	}
	left = c.pairMoved(left)
	for _, o := range c.now {
		for _, item := range o.items {
			if !c.taken[item] {
				c.remarkOnNew(item)
			}
		}
	}
	c.remarkOnRemoved(left)
}

// compareHeaders remarks on each group whose marks, options or bases have changed.
func (c *comparer) compareHeaders(old, now *outline) {
	if len(old.items) == 0 || len(now.items) == 0 {
		return
	}
	// The order of the edits decides which one a remark blames, and so the remark's id.
	for _, key := range slices.Sorted(maps.Keys(old.groups)) {
		g := old.groups[key]
		successor, kept := now.groups[key]
		if !kept || c.growth(old).holds(g.header, successor.header, anywhere) {
			continue
		}
		edit := Edit{Path: now.path, Line: successor.header.Line, Cause: fmt.Sprint(key, c.hashes.of(successor.header))}
		edit.Message = "what decides how the tests here are run has changed"
		if marks := skips(now.dialect, asCall(successor.header)); len(marks) > len(skips(old.dialect, asCall(g.header))) {
			edit.Fate, edit.Message = Silenced, diff.Clip(marks[0].Dotted())+" keeps a group of tests from running"
		}
		c.Edits = append(c.Edits, edit)
	}
}

// asCall returns a group's header as the call that it came from, if it came from one.
func asCall(header *syntax.Node) *syntax.Node {
	if len(header.Kids) == 0 {
		return header
	}
	return &syntax.Node{Kind: syntax.Call, Attrs: header.Attrs, Kids: header.Kids}
}

func (c *comparer) growth(old *outline) *growth {
	return &growth{
		hashes: c.hashes, renames: c.renames, dialect: old.dialect,
		tables: old.tables, old: old.mentioned, own: map[string]bool{},
	}
}

// pairInPlace compares the items that have kept their name and group, and returns the old ones that have not.
func (c *comparer) pairInPlace(old, now *outline) (left []*Item) {
	type version struct {
		key  string
		hash uint64
	}
	exact := map[version][]*Item{}
	for _, item := range now.items {
		v := version{item.key(), c.hashes.of(item.Node)}
		exact[v] = append(exact[v], item)
	}
	var changed []*Item
	for _, item := range old.items {
		v := version{item.key(), c.hashes.of(item.Node)}
		if same := exact[v]; len(same) > 0 {
			c.taken[same[0]] = true
			exact[v] = same[1:]
		} else {
			changed = append(changed, item)
		}
	}
	namesakes := map[string][]*Item{}
	for _, item := range now.items {
		if !c.taken[item] {
			namesakes[item.key()] = append(namesakes[item.key()], item)
		}
	}
	for _, item := range changed {
		successors := namesakes[item.key()]
		if len(successors) == 0 {
			left = append(left, item)
			continue
		}
		c.taken[successors[0]] = true
		namesakes[item.key()] = successors[1:]
		c.compare(item, successors[0])
	}
	return left
}

// compare remarks on an item whose new version does not hold all of the old one.
func (c *comparer) compare(old, now *Item) {
	g := c.growth(old.file)
	g.old = map[string]bool{}
	for n := range old.All() {
		g.old[n.Text] = true
	}
	at := anywhere
	if old.IsTest {
		at = testBody
		c.touch(now, old)
	}
	sameImport := old.Is(syntax.Import) && now.Is(syntax.Import) && c.renames.sameImport(old.Node, now.Node)
	if sameImport || g.holds(old.Node, now.Node, at) {
		c.adds = true
		return
	}
	edit := c.editOf(old, now, old.describe()+" is altered")
	edit.Line = max(g.line, now.Line)
	edit.KeepsChecks = old.IsTest && c.keepsChecks(old.Node, now.Node)
	marks := skipsOfOld(g.dialect, now.Node, subtestTitles(old.Node))
	if len(marks) > len(skips(g.dialect, old.Node)) {
		mark := marks[len(marks)-1]
		edit.Fate, edit.Line = Silenced, mark.Line
		edit.Message = fmt.Sprintf("%s now has %s, which keeps tests from running or from failing", old.describe(), diff.Clip(mark.Dotted()))
	}
	c.Edits = append(c.Edits, edit)
}

// keepsChecks reports whether two versions of a test have the same checks, marks, branches, loops and handlers, nested alike.
func (c *comparer) keepsChecks(old, now *syntax.Node) bool {
	var skeleton func(n *syntax.Node) string
	skeleton = func(n *syntax.Node) string {
		if IsCheck(n) || n.Is(syntax.Jump) {
			return fmt.Sprint(c.hashes.of(n), ";")
		}
		var inner strings.Builder
		for _, mark := range n.Attrs {
			fmt.Fprint(&inner, c.hashes.of(mark), ";")
		}
		for _, kid := range n.Kids {
			inner.WriteString(skeleton(kid))
		}
		if slices.Contains([]syntax.Kind{syntax.If, syntax.Loop, syntax.Try, syntax.With, syntax.Func}, n.Kind) {
			return fmt.Sprint(n.Kind, "(", inner.String(), ")")
		}
		return inner.String()
	}
	return old.Has(IsCheck) && skeleton(old) == skeleton(now)
}

func (c *comparer) editOf(old, now *Item, message string) Edit {
	return Edit{
		Path: now.file.path, Line: now.Line, Test: old.title(), Successor: now.title(), Message: message,
		Cause: fmt.Sprint(old.group.key, old.Name, c.hashes.of(old.Node), c.hashes.of(now.Node)),
	}
}

// touch notes a test that is new, or was another before.
func (c *comparer) touch(test, was *Item) {
	c.Touched = append(c.Touched, test.title())
	c.grown[test] = literals(test)
	if was != nil {
		for text := range literals(was) {
			delete(c.grown[test], text)
		}
	}
	maps.Copy(c.grown[test], calls(test))
}

// pairMoved finds the old items that are the same under another title or in another place, and returns the rest.
func (c *comparer) pairMoved(olds []*Item) (left []*Item) {
	identity := func(item *Item) uint64 {
		if item.IsTest {
			return c.hashes.of(item.untitled())
		}
		return c.hashes.of(item.Node)
	}
	arrivals := map[uint64][]*Item{}
	for _, o := range c.now {
		for _, item := range o.items {
			if !c.taken[item] {
				arrivals[identity(item)] = append(arrivals[identity(item)], item)
			}
		}
	}
	for _, old := range olds {
		twins := arrivals[identity(old)]
		if len(twins) == 0 {
			left = append(left, old)
			continue
		}
		now := twins[0]
		c.taken[now] = true
		arrivals[identity(old)] = twins[1:]
		if !old.IsTest && !old.makesTests() {
			continue
		}
		edit := c.editOf(old, now, old.describe()+" is moved or renamed, and nothing shows that it still runs")
		edit.Fate = Moved
		if !c.sameSurroundings(old, now) {
			edit.Fate, edit.Message = Altered, old.describe()+" is moved to where its set-up or its imports are not the same"
		}
		c.Edits = append(c.Edits, edit)
	}
	return left
}

// sameSurroundings reports whether a test that has moved has the same set-up, and the same meaning for each of its names.
func (c *comparer) sameSurroundings(old, now *Item) bool {
	if !slices.Equal(c.setUp(old), c.setUp(now)) {
		return false
	}
	if old.file.path == now.file.path {
		return true
	}
	return !old.Has(func(n *syntax.Node) bool {
		before, after := old.file.bound[n.Text], now.file.bound[n.Text]
		return n.Is(syntax.Name) && len(after) > 0 && !slices.EqualFunc(before, after, func(a, b *Item) bool {
			imports := a.Is(syntax.Import) && b.Is(syntax.Import)
			return c.hashes.of(a.Node) == c.hashes.of(b.Node) || imports && c.renames.sameImport(a.Node, b.Node)
		})
	})
}

// setUp returns the hashes of the hooks and marks of the groups around an item.
func (c *comparer) setUp(item *Item) (sums []uint64) {
	for g := item.group; g != nil; g = g.parent {
		for _, hook := range g.hooks {
			sums = append(sums, c.hashes.of(hook.Node))
		}
		for _, mark := range slices.Concat(g.header.Attrs, skips(item.file.dialect, asCall(g.header))) {
			// Rust's inline tests need #[cfg(test)], and those in a file of their own do not.
			isCfgTest := mark.Has(func(n *syntax.Node) bool { return n.Text == "cfg" }) && len(slices.Collect(mark.All())) <= 3
			if !isCfgTest {
				sums = append(sums, hashOf(mark))
			}
		}
	}
	slices.Sort(sums)
	return sums
}

// remarkOnNew remarks on a new item if it can bear on the tests that were there before.
func (c *comparer) remarkOnNew(item *Item) {
	c.adds = true
	old := c.before[item.file.path]
	if item.IsTest {
		c.touch(item, nil)
		c.Written = append(c.Written, item.title())
	} else if !item.Is(syntax.Import) {
		c.grown[item] = literals(item) // tests may have become a table, or a loop
	}
	edit := Edit{Path: item.file.path, Line: item.Line, Cause: fmt.Sprint(item.group.key, c.hashes.of(item.Node))}
	among := old.groups[item.group.key]
	amongOld := among != nil && len(old.items) > 0
	markedOnly := slices.ContainsFunc(skips(item.file.dialect, item.Node), func(n *syntax.Node) bool { return isOnly(n.Dotted()) })
	inNewOnlyGroup := among == nil && isOnly(asCall(item.group.header).Dotted())
	switch {
	case markedOnly || inNewOnlyGroup:
		edit.Fate, edit.Message = Silenced, "a test is marked as the only one to run"
		edit.Cause = "only"
	case item.IsTest:
		if !amongOld || !item.Is(syntax.Func) || !c.redefines(item, old) {
			return
		}
		edit.Test, edit.Successor = item.title(), item.title()
		edit.Message = item.describe() + " is replaced by another of its name"
	case item.IsHook() && (amongOld && among.hasTests || reachesOtherFiles(item)):
		edit.Message = "this is new, and runs with the tests that were there before"
		if marks := skips(item.file.dialect, item.Node); len(marks) > 0 && amongOld {
			edit.Fate, edit.Message = Silenced, diff.Clip(marks[0].Dotted())+" keeps the tests that were there before from running"
		}
	case item.Name != "" && amongOld && c.shadows(item, old):
		edit.Message = "`" + item.Name + "` has a new meaning for the tests that use it"
	default:
		return
	}
	c.Edits = append(c.Edits, edit)
}

// redefines reports whether a new test has the name of an old one in its group, as Python allows.
func (c *comparer) redefines(test *Item, old *outline) bool {
	return old.dialect == syntax.Python && old.mentioned[test.Name] &&
		slices.ContainsFunc(old.items, func(item *Item) bool { return item.key() == test.key() })
}

// shadows reports whether a new declaration takes a name that the old tests had from elsewhere.
func (c *comparer) shadows(item *Item, old *outline) bool {
	if !old.free[item.Name] {
		return false
	}
	// An import may come to name what was global, or came with a star.
	return !item.Is(syntax.Import) || len(old.bound[item.Name]) > 0 || item.file.dialect == syntax.Rust
}

// reachesOtherFiles reports whether a hook can bear on the tests outside its file.
func reachesOtherFiles(hook *Item) bool {
	base := path.Base(hook.file.path)
	patches := hook.Is(syntax.Assign) && hook.Name == "" || strings.HasSuffix(hook.Dotted(), "setattr")
	everywhere := base == "conftest.py" || base == "__init__.py" || hook.file.dialect == syntax.Go
	return hook.group.parent == nil && (patches || everywhere)
}
