//go:build cgo

package syntax

import "strings"

// concreteTree copies tree-sitter's tree of a text that starts on the given line, and sets its comments aside.
func concreteTree(g grammar, src string, line int) (root *concrete, comments []*Node, err error) {
	const deepest = 1000
	tree, err := parse(g, []byte(src))
	if err != nil {
		return nil, nil, err
	}
	defer tree.Close()
	if tree.RootNode().HasError() {
		return nil, nil, ErrSyntax
	}
	cursor := tree.Walk()
	defer cursor.Close()
	stack := []*concrete{{}}
	for len(stack) < deepest {
		n, parent := cursor.Node(), stack[len(stack)-1]
		c := &concrete{
			kind: n.Kind(), field: cursor.FieldName(), named: n.IsNamed(),
			text: src[n.StartByte():n.EndByte()], line: line + int(n.StartPosition().Row), start: int(n.StartByte()),
		}
		if strings.HasSuffix(c.kind, "comment") {
			comments = append(comments, &Node{Kind: String, Text: c.text, Line: c.line})
		} else {
			parent.kids = append(parent.kids, c)
			if cursor.GotoFirstChild() {
				stack = append(stack, c)
				continue
			}
		}
		for !cursor.GotoNextSibling() {
			if !cursor.GotoParent() {
				return stack[0].kids[0], comments, nil
			}
			stack = stack[:len(stack)-1]
		}
	}
	return nil, nil, ErrSyntax
}
