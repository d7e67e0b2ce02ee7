package taskfile

import "slices"

// breakCycles drops the dependencies that make items wait for one another, and warns of each.
// The order of the file is the best guess at what was meant, so those against it go first.
func (g *graph) breakCycles() {
	for _, suspect := range []func(n *node, l link) bool{
		func(n *node, l link) bool { return l.kind == byStatement && l.to.index >= n.index },
		func(_ *node, l link) bool { return l.kind == byStatement },
		func(n *node, l link) bool { return l.to.index >= n.index },
	} {
		cycles := g.cycles()
		for _, n := range g.nodes {
			n.links = slices.DeleteFunc(n.links, func(l link) bool {
				drop := cycles[n.index] == cycles[l.to.index] && suspect(n, l)
				if drop && n.role != done && l.to.role != done {
					g.warnf("%s depends on %s, which closes a circle, so that is ignored", n.name(), l.to.name())
				}
				return drop
			})
		}
	}
}

// name is an item's key, or the title that a point was given.
func (n *node) name() string {
	if n.Key == "" {
		return n.Title
	}
	return n.Key
}

// cycles returns a number for each node, by its index. Nodes on a cycle together get the same number.
// It is Tarjan's algorithm for strongly connected components.
func (g *graph) cycles() []int {
	entered, cycles := make([]int, len(g.nodes)), make([]int, len(g.nodes))
	var stack []*node
	clock := 0
	var visit func(n *node) (lowest int)
	visit = func(n *node) int {
		clock++
		entered[n.index] = clock
		lowest, depth := clock, len(stack)
		stack = append(stack, n)
		for _, l := range n.links {
			if entered[l.to.index] == 0 {
				lowest = min(lowest, visit(l.to))
			} else if cycles[l.to.index] == 0 {
				lowest = min(lowest, entered[l.to.index])
			}
		}
		if lowest == entered[n.index] {
			for _, member := range stack[depth:] {
				cycles[member.index] = lowest
			}
			stack = stack[:depth]
		}
		return lowest
	}
	for _, n := range g.nodes {
		if entered[n.index] == 0 {
			visit(n)
		}
	}
	return cycles
}
