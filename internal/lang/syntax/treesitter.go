//go:build cgo

package syntax

import (
	"bytes"
	"strings"
	"unsafe"

	sitter "github.com/tree-sitter/go-tree-sitter"
	java "github.com/tree-sitter/tree-sitter-java/bindings/go"
	javascript "github.com/tree-sitter/tree-sitter-javascript/bindings/go"
	python "github.com/tree-sitter/tree-sitter-python/bindings/go"
	rust "github.com/tree-sitter/tree-sitter-rust/bindings/go"
	typescript "github.com/tree-sitter/tree-sitter-typescript/bindings/go"
)

const treeSitter = true

// parse returns the syntax tree of src, which the caller closes.
func parse(g grammar, src []byte) (*sitter.Tree, error) {
	tables := map[grammar]func() unsafe.Pointer{
		grammarPython:     python.Language,
		grammarJavaScript: javascript.Language,
		grammarTypeScript: typescript.LanguageTypescript,
		grammarTSX:        typescript.LanguageTSX,
		grammarRust:       rust.Language,
		grammarJava:       java.Language,
	}
	parser := sitter.NewParser()
	defer parser.Close()
	if err := parser.SetLanguage(sitter.NewLanguage(tables[g]())); err != nil {
		return nil, err
	}
	return parser.Parse(src, nil), nil
}

// scanTree records the tree's shape along with its leaves, since in Python and
// JavaScript blank space can change the one and not the other.
func (r *reading) scanTree(g grammar) bool {
	tree, err := parse(g, r.src)
	if err != nil {
		return false
	}
	defer tree.Close()
	cursor := tree.Walk()
	defer cursor.Close()
	done := 0
	for {
		node := cursor.Node()
		kind, start, end := node.Kind(), int(node.StartByte()), int(node.EndByte())
		// A grammar may hide a token, which then lies between two nodes.
		if gap := bytes.TrimSpace(r.src[min(done, start):start]); len(gap) > 0 {
			r.token(string(gap))
		}
		done = end
		switch {
		case strings.HasSuffix(kind, "comment"):
			r.comment(start, end)
		case g == grammarPython && isDocstring(node, r.src):
			r.comment(start, end)
			if node.NextSibling() == nil && node.Parent().Kind() == "block" {
				r.token("pass") // the body cannot do without it, though the grammar thinks so
			}
		case strings.Contains(kind, "string") && kind != "concatenated_string", !cursor.GotoFirstChild():
			r.token(string(r.src[start:end]))
		default:
			r.token("(" + kind)
			done = start
			continue
		}
		for !cursor.GotoNextSibling() {
			if !cursor.GotoParent() {
				return !tree.RootNode().HasError()
			}
			r.code = append(r.code, ")")
		}
	}
}

// isDocstring reports whether a Python node is a plain string that opens a
// module, class or function.
func isDocstring(node *sitter.Node, src []byte) bool {
	if node.Kind() != "expression_statement" || node.ChildCount() != 1 || node.Child(0).Kind() != "string" {
		return false
	}
	if prefix := node.Child(0).Child(0).Utf8Text(src); strings.ContainsAny(prefix, "fFbBtT") {
		return false
	}
	for before := node.PrevSibling(); before != nil; before = before.PrevSibling() {
		if before.Kind() != "comment" {
			return false
		}
	}
	owner := node.Parent()
	return owner.Kind() == "module" || owner.Kind() == "block" && strings.HasSuffix(owner.Parent().Kind(), "_definition")
}
