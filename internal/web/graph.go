package web

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dojo/dojo/internal/plan/project"
)

// The measures of a graph, in pixels. A lane carries an arrow past a column.
const (
	nodeWidth, nodeHeight = 188, 56
	laneHeight            = 4
	columnGap, rowGap     = 48, 14
	margin                = 4
	// nameLength is how many characters fit across a node.
	nameLength = 25
)

// A graph is tracks in columns, each to the right of all that it depends on.
type graph struct {
	Width, Height int
	Nodes         []*node
	Edges         []edge
}

// A node is a track's box or, if it has no track, a lane.
type node struct {
	Track *project.Track
	X, Y  int

	column int
	from   []*node
}

// An edge is a curve in SVG's path syntax. Arrow says that it ends at a track.
type edge struct {
	Path  string
	Arrow bool
}

// Label is the track's name, cut to fit.
func (n *node) Label() string {
	if name := []rune(first(n.Track.Name)); len(name) > nameLength {
		return string(name[:nameLength-1]) + "…"
	}
	return first(n.Track.Name)
}

// Width is the same for every node.
func (n *node) Width() int { return nodeWidth }

// Height is a box's, or a lane's.
func (n *node) Height() int {
	if n.Track == nil {
		return laneHeight
	}
	return nodeHeight
}

func (n *node) middle() int { return n.Y + n.Height()/2 }

// incomingY is the mean height of the arrows that come to a node.
func (n *node) incomingY() (sum int) {
	for _, from := range n.from {
		sum += from.middle()
	}
	return sum / max(1, len(n.from))
}

func drawGraph(tracks []project.Track) (g graph) {
	for x, column := range columnsOf(tracks) {
		// Putting each node beside those that it comes from keeps arrows from crossing.
		slices.SortStableFunc(column, func(a, b *node) int { return cmp.Compare(a.incomingY(), b.incomingY()) })
		y := margin
		for _, n := range column {
			n.X = margin + x*(nodeWidth+columnGap)
			n.Y = max(y, n.incomingY()-n.Height()/2)
			y = n.Y + n.Height() + rowGap
			g.Width = n.X + nodeWidth + margin
			g.Height = max(g.Height, n.Y+n.Height()+margin)
			for _, from := range n.from {
				path := fmt.Sprintf("M%d %dC%[3]d %[2]d %[3]d %[4]d %d %[4]d",
					from.X+nodeWidth, from.middle(), n.X-columnGap/2, n.middle(), n.X)
				if n.Track == nil {
					path += fmt.Sprintf("h%d", nodeWidth)
				}
				g.Edges = append(g.Edges, edge{path, n.Track != nil})
			}
			if n.Track != nil {
				g.Nodes = append(g.Nodes, n)
			}
		}
	}
	return g
}

// columnsOf places every track. People edit the file, so a dependency that is unknown or closes a circle is passed over.
func columnsOf(tracks []project.Track) (columns [][]*node) {
	add := func(n *node) *node {
		for len(columns) <= n.column {
			columns = append(columns, nil)
		}
		columns[n.column] = append(columns[n.column], n)
		return n
	}
	index := map[string]int{}
	for i, t := range slices.Backward(tracks) {
		index[t.ID] = i
	}
	// Each track's trail is its box, then the lanes that its arrows share, one to a column.
	trails := make([][]*node, len(tracks))
	entered := make([]bool, len(tracks))
	var place func(int)
	place = func(i int) {
		if entered[i] {
			return
		}
		entered[i] = true
		n := &node{Track: &tracks[i]}
		var needs []int
		for _, id := range tracks[i].Dependencies {
			if k, known := index[id]; known {
				place(k)
				if trails[k] != nil {
					needs = append(needs, k)
					n.column = max(n.column, trails[k][0].column+1)
				}
			}
		}
		for _, k := range needs {
			for last := trails[k][len(trails[k])-1]; last.column < n.column-1; {
				last = add(&node{column: last.column + 1, from: []*node{last}})
				trails[k] = append(trails[k], last)
			}
			n.from = append(n.from, trails[k][n.column-1-trails[k][0].column])
		}
		trails[i] = []*node{add(n)}
	}
	for i := range tracks {
		place(i)
	}
	return columns
}
