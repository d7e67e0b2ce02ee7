package taskfile

// When this many items have each waited for all of a wide group, the rest wait for the last of them instead.
// That keeps the order, and keeps two wide phases from needing a dependency for each pair of their items.
const (
	wideGroup  = 32
	mostDirect = 8
)

// A reach is the open items that stand for a node: to depend on the node is to depend on them.
type reach struct {
	items []*node
	// uses counts the open items that have waited for them.
	uses int
}

// A reducer gives each open item its dependencies among the others, in a graph that has no cycle.
type reducer struct{ reached map[*node]*reach }

func (r reducer) visit(n *node) *reach {
	if known := r.reached[n]; known != nil {
		return known
	}
	var before []*reach
	seen := map[*reach]bool{}
	for _, l := range n.links {
		if found := r.visit(l.to); l.kind != byHold && !seen[found] && len(found.items) > 0 {
			seen[found] = true
			before = append(before, found)
		}
		needsHeld := l.to.role == held && l.kind != byOrder
		if needsHeld && (n.role == open || n.role == passed) {
			n.role, n.why = held, "each needs an item that is left out for now"
		}
	}

	result := &reach{items: []*node{n}}
	switch {
	case n.role == open:
		for _, other := range union(before) {
			n.After = append(n.After, other.Key)
		}
		for _, group := range before {
			group.uses++
			if len(group.items) > wideGroup && group.uses >= mostDirect {
				group.items = []*node{n}
			}
		}
	case len(before) == 1:
		result = before[0]
	default:
		result.items = union(before)
	}
	r.reached[n] = result
	return result
}

func union(groups []*reach) (all []*node) {
	seen := map[*node]bool{}
	for _, group := range groups {
		for _, n := range group.items {
			if !seen[n] {
				seen[n] = true
				all = append(all, n)
			}
		}
	}
	return all
}
