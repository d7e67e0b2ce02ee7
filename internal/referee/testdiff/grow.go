package testdiff

import (
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/dojo/dojo/internal/lang/syntax"
)

// hashes remembers a number for each tree, which is the same for two trees that demand the same.
type hashes map[*syntax.Node]uint64

func hashOf(n *syntax.Node) uint64 { return hashes{}.of(n) }

func (h hashes) of(n *syntax.Node) uint64 {
	if sum, known := h[n]; known {
		return sum
	}
	text := append([]byte{byte(n.Kind), byte(len(n.Attrs))}, n.Text...)
	for _, part := range slices.Concat(n.Attrs, meaningful(n)) {
		text = binary.LittleEndian.AppendUint64(text, h.of(part))
	}
	h[n] = xxhash.Sum64(text)
	return h[n]
}

// meaningful returns the kids of a node, without docstrings and the words that a failure is reported in.
func meaningful(n *syntax.Node) []*syntax.Node {
	switch {
	case n.Is(syntax.Block):
		return slices.DeleteFunc(slices.Clone(n.Kids), func(kid *syntax.Node) bool { return kid.Is(syntax.String) || kid.Empty() })
	case n.Is(syntax.Call) && reporting.MatchString(n.Dotted()):
		return n.Kids[:1]
	case n.Is(syntax.Call) && len(n.Kids) > 2 && n.Kids[0].Is(syntax.Name, "assert"):
		return n.Kids[:2]
	}
	return n.Kids
}

// A growth decides whether a new version of an item holds all of the old one.
type growth struct {
	hashes  hashes
	renames *renames
	dialect syntax.Dialect
	// tables holds the names of the lists whose rows are cases, and old the names that the old version used.
	tables, old map[string]bool
	// own holds the names that new statements have declared.
	own map[string]bool
	// line is where the two were last seen to differ.
	line int
}

// A place says what may be added to a node.
type place int

const (
	anywhere place = iota
	// testBody is a function that is a test, or the body of one. It may go on after its old end.
	testBody
	// table may gain rows.
	table
)

// holds reports whether now demands all that old did.
func (g *growth) holds(old, now *syntax.Node, at place) bool {
	if g.hashes.of(old) == g.hashes.of(now) {
		return true
	}
	if now.Line > 0 {
		g.line = now.Line
	}
	if old.Kind != now.Kind || len(old.Attrs) != len(now.Attrs) || !g.renames.alike(old, now) {
		return false
	}
	for i, attr := range old.Attrs {
		if !g.holds(attr, now.Attrs[i], anywhere) {
			return false
		}
	}
	olds, nows := meaningful(old), meaningful(now)
	switch {
	case old.Is(syntax.Block):
		return g.statements(olds, nows, at)
	case old.Is(syntax.List) && at == table:
		return g.rows(olds, nows)
	case len(olds) != len(nows):
		return false
	}
	for i, kid := range olds {
		if !g.holds(kid, nows[i], g.placeOf(old, kid, at)) {
			return false
		}
	}
	return true
}

// placeOf returns the place of a node's kid.
func (g *growth) placeOf(n, kid *syntax.Node, at place) place {
	_, subtest := callback(n)
	switch {
	case kid == subtest, n.Is(syntax.Func) && at == testBody && kid.Is(syntax.Block):
		return testBody
	case slices.Contains(rowsOf(n), kid), n.Is(syntax.Assign) && g.tables[n.Kids[0].Text]:
		return table
	case at == table && (n.Is(syntax.Pair) || n.Is(syntax.Member) || n.Is(syntax.Call) && len(n.Kids) <= 2):
		return table // as in ints = {1, 2}, [1, 2].iter() and enumerate([1, 2])
	case n.Is(syntax.Call) && kid == n.Kids[0] && kid.Is(syntax.Member, "forEach"):
		return table
	}
	return anywhere
}

// statements reports whether the old statements are all still there, in order, with nothing between them that could weaken them.
func (g *growth) statements(old, now []*syntax.Node, at place) bool {
	ahead := map[uint64]int{}
	for _, n := range now {
		ahead[g.hashes.of(n)]++
	}
	next := 0
	for i, wanted := range old {
		// What ends a test, as Ok(()) does, is no part of what it checks.
		isLast := at == testBody && i > 0 && i == len(old)-1
		atEnd := isLast && wanted.Is(syntax.Jump, "return") && !IsCheck(wanted.Kids[0])
		for found := false; !found; next++ {
			if next == len(now) {
				return false
			}
			n := now[next]
			if ahead[g.hashes.of(wanted)] > 0 {
				found = g.hashes.of(wanted) == g.hashes.of(n)
			} else {
				found = g.holds(wanted, n, anywhere)
			}
			ahead[g.hashes.of(n)]--
			if !found && !g.mayComeBetween(n) && (!atEnd || !g.mayFollow(n)) {
				return false
			}
		}
	}
	return !slices.ContainsFunc(now[next:], func(n *syntax.Node) bool {
		g.line = n.Line
		return !g.mayComeBetween(n) && (at != testBody || !g.mayFollow(n))
	})
}

// rows reports whether a table has all its old rows, and no new one that takes an old one's key or is skipped.
func (g *growth) rows(old, now []*syntax.Node) bool {
	if len(old) == len(now) && slices.EqualFunc(old, now, func(a, b *syntax.Node) bool { return g.holds(a, b, anywhere) }) {
		return true
	}
	missing, keys := map[uint64]int{}, map[uint64]bool{}
	for _, row := range old {
		missing[g.hashes.of(row)]++
		if row.Is(syntax.Pair) {
			keys[g.hashes.of(row.Kids[0])] = true
		}
	}
	kept := 0
	for _, row := range now {
		if hash := g.hashes.of(row); missing[hash] > 0 {
			missing[hash]--
			kept++
			continue
		}
		g.line = row.Line
		if row.Is(syntax.Pair) && keys[g.hashes.of(row.Kids[0])] {
			return false
		}
	}
	return kept == len(old)
}
