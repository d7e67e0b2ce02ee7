package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/sys/display"
)

// The measures of a graph, in pixels. A lane carries an arrow past a column.
const (
	nodeWidth           = 188
	lineHeight, padding = 18, 12
	laneHeight          = 4
	columnGap, rowGap   = 48, 14
	margin              = 4
	// maxLines is the most that a name may take. Only a paragraph needs more.
	maxLines = 12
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
	Lines []label

	column int
	from   []*node
}

// An edge is a curve in SVG's path syntax. Arrow says that it ends at a track.
type edge struct {
	Path  string
	Arrow bool
}

// A label is a line of text in a box: of the track's name, or of its state.
type label struct {
	Text  string
	Y     int
	State bool
}

func newBox(t *project.Track) *node {
	n := &node{Track: t}
	state := first(t.ID) + " · " + first(t.Standing())
	if t.Corrected() {
		state += ", corrected since"
	}
	for i, text := range []string{display.Spell(t.Name), state} {
		for _, line := range wrap(text, nodeWidth-2*padding) {
			n.Lines = append(n.Lines, label{Text: line, Y: 2*padding + len(n.Lines)*lineHeight, State: i > 0})
		}
	}
	return n
}

// wrap breaks text into lines that fit a width in pixels, between words where it can. SVG cannot do that itself.
func wrap(text string, width int) (lines []string) {
	for rest := []rune(project.Line(text)); len(rest) > 0; {
		if len(lines) == maxLines {
			return append(lines, "…")
		}
		fit, used := 0, 0
		for fit < len(rest) && used+runeWidth(rest[fit]) <= width {
			used += runeWidth(rest[fit])
			fit++
		}
		for at := fit; fit < len(rest) && at > 0; at-- {
			if rest[at] == ' ' {
				fit = at
				break
			}
		}
		lines = append(lines, string(rest[:fit]))
		rest = []rune(strings.TrimPrefix(string(rest[fit:]), " "))
	}
	return lines
}

// runeWidth errs on the wide side, since the font is the reader's.
func runeWidth(r rune) int {
	switch {
	case strings.ContainsRune(" ijl.,:;'!·", r):
		return 5
	case r > unicode.MaxLatin1 && !unicode.IsLower(r) || strings.ContainsRune("mwMW@%", r):
		return 14
	case unicode.IsLower(r) && r <= unicode.MaxLatin1:
		return 8
	}
	return 11
}

// Width is the same for every node.
func (n *node) Width() int { return nodeWidth }

// Height is a box's, or a lane's.
func (n *node) Height() int {
	if n.Track == nil {
		return laneHeight
	}
	return len(n.Lines)*lineHeight + 2*padding - 4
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
	// A track's trail is its box, followed by one lane for each column that its arrows pass. Its arrows share those lanes.
	trails := make([][]*node, len(tracks))
	entered := make([]bool, len(tracks))
	var place func(int)
	place = func(i int) {
		if entered[i] {
			return
		}
		entered[i] = true
		n := newBox(&tracks[i])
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
