package syntax

import (
	"slices"
	"strings"
)

// A concrete node is one of a tree-sitter grammar's own. Its methods accept nil.
type concrete struct {
	kind, field, text string
	named             bool
	// start is the offset of its text.
	line, start int
	kids        []*concrete
}

func (c *concrete) span() Span { return Span{c.start, c.start + len(c.text)} }

func (c *concrete) lastLine() int { return c.line + strings.Count(strings.TrimSpace(c.text), "\n") }

// get returns the first kid that has one of the fields or, failing that, one of the kinds.
func (c *concrete) get(names ...string) *concrete {
	for _, kid := range c.parts() {
		if slices.Contains(names, kid.field) {
			return kid
		}
	}
	for _, kid := range c.parts() {
		if slices.Contains(names, kid.kind) {
			return kid
		}
	}
	return nil
}

// parts returns the kids that are more than keywords and punctuation, of the given kinds if there are any.
func (c *concrete) parts(kinds ...string) (parts []*concrete) {
	if c == nil {
		return nil
	}
	for _, kid := range c.kids {
		isPart := kid.named || kid.field != "" && kid.text != ";"
		if isPart && (len(kinds) == 0 || slices.Contains(kinds, kid.kind)) {
			parts = append(parts, kid)
		}
	}
	return parts
}

func (c *concrete) first() *concrete {
	if parts := c.parts(); len(parts) > 0 {
		return parts[0]
	}
	return nil
}

func (c *concrete) last() *concrete {
	if parts := c.parts(); len(parts) > 0 {
		return parts[len(parts)-1]
	}
	return nil
}

func (c *concrete) String() string {
	if c == nil {
		return ""
	}
	return c.text
}

// words joins the keywords and operators among the kids.
func (c *concrete) words() string {
	var words []string
	for _, kid := range c.kids {
		if !kid.named && strings.Trim(kid.text, `()[]{},;'"`) != "" {
			words = append(words, kid.text)
		}
	}
	return strings.Join(words, " ")
}

// lowering turns concrete nodes into Nodes. The grammars name most things
// alike or at least not at odds, so one set of rules serves them all.
type lowering struct{ grammar grammar }

func parseTree(g grammar, src string) (*File, error) {
	root, comments, err := concreteTree(g, src, 1)
	if err != nil {
		return nil, err
	}
	return &File{Root: inherit(lowering{g}.block(root, ""), 1), Comments: comments}, nil
}

func (l lowering) lower(c *concrete) *Node {
	if c == nil {
		return node(Block, "")
	}
	for _, rule := range []func(*concrete) *Node{l.expression, l.statement, l.declaration} {
		if n := rule(c); n != nil {
			return inherit(n, c.line)
		}
	}
	if len(c.parts()) == 0 {
		return inherit(node(Other, strings.Join(strings.Fields(c.text), " ")), c.line)
	}
	return inherit(node(Other, strings.TrimSpace(c.kind+" "+c.words()), l.all(c.parts())...), c.line)
}

func (l lowering) all(list []*concrete) []*Node {
	nodes := make([]*Node, len(list))
	for i, c := range list {
		nodes[i] = l.lower(c)
	}
	return nodes
}

// of lowers a node's fields into the kids of a new one.
func (l lowering) of(kind Kind, text string, c *concrete, fields ...string) *Node {
	n := node(kind, text)
	for _, field := range fields {
		n.Kids = append(n.Kids, l.lower(c.get(strings.Fields(field)...)))
	}
	return n
}

// block hands each attribute to the item after it, or to the block if it is an inner one.
func (l lowering) block(c *concrete, text string) *Node {
	block := node(Block, text)
	var attrs []*Node
	for _, part := range c.parts() {
		switch part.kind {
		case "inner_attribute_item":
			block.Attrs = append(block.Attrs, l.lower(part.first()))
		case "attribute_item", "decorator":
			attrs = append(attrs, l.lower(part.first()))
		default:
			n := l.lower(part)
			n.Attrs, attrs = append(attrs, n.Attrs...), nil
			block.Kids = append(block.Kids, n)
		}
	}
	return block
}
