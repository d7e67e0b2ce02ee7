package taskfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A role says what becomes of a node.
type role int

const (
	// open is work for an agent.
	open role = iota
	// done is finished or cancelled.
	done
	// passed is no work of its own. Whatever depends on it gets its dependencies instead.
	passed
	// held is not to be done now, and nor is anything that depends on it.
	held
)

// A node is an item of the file or, if it has no key, a point in the plan such as the end of a phase.
type node struct {
	Item
	role role
	// why completes "left out, as …" for an item that is passed or held.
	why string
	// urgency is 0 for the most urgent.
	urgency int
	links   []link
	// index is its place in the file.
	index int
}

// A linkKind says why one node waits for another.
type linkKind int

const (
	// byOrder only keeps the order of the file. It does not spread a hold.
	byOrder linkKind = iota
	// byPart joins a whole and its parts.
	byPart
	// byStatement is a dependency that the file states.
	byStatement
	// byHold only spreads a hold. It gives no order.
	byHold
)

type link struct {
	to   *node
	kind linkKind
}

func (n *node) waitFor(kind linkKind, others ...*node) {
	for _, other := range others {
		if other != nil {
			n.links = append(n.links, link{other, kind})
		}
	}
}

// leaveOut gives an open item another role.
func (n *node) leaveOut(r role, why string) {
	if n.role == open {
		n.role, n.why = r, why
	}
}

// A graph is all that was read from a file.
type graph struct {
	format string
	global bool
	nodes  []*node
	// byID has more than one node for an id that the file repeats.
	byID     map[string][]*node
	keys     map[string]bool
	warnings []string
}

func newGraph(format string) *graph {
	return &graph{format: format, byID: map[string][]*node{}, keys: map[string]bool{}}
}

func (g *graph) warnf(format string, args ...any) {
	g.warnings = append(g.warnings, fmt.Sprintf(format, args...))
}

// point adds a node that is no item.
func (g *graph) point() *node {
	n := &node{role: passed, index: len(g.nodes)}
	g.nodes = append(g.nodes, n)
	return n
}

// add adds an item. One whose id is taken gets a key of its own.
func (g *graph) add(id, title, details string, finished bool) *node {
	// JSON can spell a character that no database stores.
	storable := strings.NewReplacer("\x00", "")
	id = storable.Replace(id)
	n := g.point()
	n.Item = Item{Key: id, Title: strings.TrimSpace(storable.Replace(title)), Details: storable.Replace(details)}
	for count := len(g.byID[id]) + 1; n.Key == "" || g.keys[n.Key]; count++ {
		n.Key = fmt.Sprintf("%s (%d)", id, count)
	}
	g.keys[n.Key] = true
	g.byID[id] = append(g.byID[id], n)
	n.role = open
	if finished {
		n.role = done
	}
	if n.Title == "" {
		n.leaveOut(passed, "each has no title")
	}
	return n
}

// warnOfRepeats names the ids that an open item shares with another.
func (g *graph) warnOfRepeats() {
	var ids []string
	for id, nodes := range g.byID {
		if len(nodes) > 1 && slices.ContainsFunc(nodes, func(n *node) bool { return n.role != done }) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	if len(ids) > 0 {
		g.warnf("several items share an id, so each is taken by itself, and what depends on the id waits for them all: %s", some(ids))
	}
}

// find returns the items with an id that n depends on, and warns if there is none.
func (g *graph) find(n *node, id string) []*node {
	if len(g.byID[id]) == 0 && n.role != done {
		g.warnf("%s depends on %s, which is not in the file, so that is ignored", n.Key, id)
	}
	return g.byID[id]
}

// file reduces the graph to its open items.
func (g *graph) file() File {
	g.breakCycles()
	r := reducer{reached: map[*node]*reach{}}
	for _, n := range g.nodes {
		r.visit(n)
	}
	f := File{Format: g.format, Global: g.global}
	var reasons []string
	leftOut := map[string][]string{}
	nodes := slices.Clone(g.nodes)
	slices.SortStableFunc(nodes, func(a, b *node) int { return cmp.Compare(a.urgency, b.urgency) })
	for _, n := range nodes {
		switch {
		case n.Key == "":
			continue
		case n.role == open:
			f.Items = append(f.Items, n.Item)
			continue
		case n.role == done:
			f.Done++
		default:
			if leftOut[n.why] == nil {
				reasons = append(reasons, n.why)
			}
			leftOut[n.why] = append(leftOut[n.why], n.Key)
		}
		f.LeftOut = append(f.LeftOut, n.Key)
	}
	for _, why := range reasons {
		g.warnf("left out, as %s: %s", why, some(leftOut[why]))
	}
	f.Warnings = g.warnings
	return f
}

// The reasons for leaving an item out that several formats have.
const (
	isDeferred = "each is deferred"
	isBlocked  = "each is marked blocked, by nothing that is open in the file"
	onlyHolds  = "each only holds other items, which stand for it"
)

// some lists the first few of some names.
func some(names []string) string {
	const most = 12
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// waitsForOpen reports whether the file states that n depends on something unfinished.
func (n *node) waitsForOpen() bool {
	return slices.ContainsFunc(n.links, func(l link) bool { return l.kind == byStatement && l.to.role != done })
}
