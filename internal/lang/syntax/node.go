package syntax

import (
	"errors"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// A Dialect is a language that [Parse] reads. TypeScript counts as JavaScript.
type Dialect string

// The dialects.
const (
	Go         Dialect = "Go"
	Python     Dialect = "Python"
	JavaScript Dialect = "JavaScript"
	Rust       Dialect = "Rust"
	Java       Dialect = "Java"
)

// DialectOf returns the dialect of a path, or "" if it has none.
func DialectOf(path string) Dialect {
	lang, _ := languageOf(path)
	return [...]Dialect{
		grammarGo: Go, grammarPython: Python, grammarJavaScript: JavaScript, grammarTypeScript: JavaScript,
		grammarTSX: JavaScript, grammarRust: Rust, grammarJava: Java,
	}[lang.grammar]
}

// A Kind is a construct that the dialects have in common.
type Kind uint8

// The kinds, each with the meaning of its Text and its Kids. A kid that the
// source leaves out is an empty Block.
const (
	Block  Kind = iota // statements
	Name               // Text; "nil", "true", "false" and "self" are spelt alike everywhere
	String             // Text is the value, without quotes
	Number             // Text is the value, in decimal
	Call               // callee, arguments; Text is "!" for a macro and "new" for a constructor
	Member             // Text of the one kid
	Index              // container, key
	Op                 // Text, spelt as in Go where Go has it, applied to operands
	List               // elements or Pairs; Text is the type of a record or map, or "{}"
	Pair               // key, value: an entry, a keyword argument or a parameter's default
	Func               // Text is its name; a List of parameters, body
	Class              // Text is its name; a List of bases, body. Also a struct, or the methods of one
	Module             // Text is its name; body, or no kid if that is in another file
	Assign             // target, value; Text is ":=" for a declaration, otherwise the operator
	If                 // condition, then, else. A switch is a chain of them
	Loop               // target, subject, body; Text is "each", "range" (key and value) or "while"
	Try                // body, Catches, then a Block that always runs
	Catch              // a List of types, body; Text names the error
	With               // resources, then body
	Jump               // Text is return, yield, throw, break or continue; value
	Import             // Text is the name bound, or "*"; Strings, the module and any member of it
	Other              // Text is the grammar's name for it; its parts
)

// A Node is a piece of a syntax tree, without its types, comments and layout.
type Node struct {
	Kind Kind
	Text string
	Line int
	Kids []*Node
	// Attrs are decorators, annotations and attributes, as expressions.
	Attrs []*Node
}

// A File is a parsed source file.
type File struct {
	// Root is a Block.
	Root *Node
	// Comments are Strings, markers included.
	Comments []*Node
}

// The reasons that a file has no syntax tree.
var (
	ErrLanguage = errors.New("dojo has no parser for its language")
	ErrNoCgo    = errors.New("this dojo was built without cgo, which its parser needs")
	ErrSyntax   = errors.New("it has syntax that the parser does not accept")
)

// Parse reads a source file in any [Dialect].
func Parse(path string, src []byte) (*File, error) {
	switch lang, _ := languageOf(path); lang.grammar {
	case noGrammar:
		return nil, ErrLanguage
	case grammarGo:
		return parseGo(src)
	default:
		return parseTree(lang.grammar, string(src))
	}
}

// All yields a node and everything below it, parents first.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	stop := func(kid *Node) bool { return !kid.walk(yield) }
	return yield(n) && !slices.ContainsFunc(n.Attrs, stop) && !slices.ContainsFunc(n.Kids, stop)
}

// Has reports whether a node, or any below it, is wanted.
func (n *Node) Has(wanted func(*Node) bool) bool {
	return !n.walk(func(part *Node) bool { return !wanted(part) })
}

// Is reports whether a node is of a kind and, if any are given, has one of the texts.
func (n *Node) Is(kind Kind, texts ...string) bool {
	return n.Kind == kind && (len(texts) == 0 || slices.Contains(texts, n.Text))
}

// Equal reports whether two trees are the same but for their lines.
func (n *Node) Equal(other *Node) bool {
	return n.Kind == other.Kind && n.Text == other.Text &&
		slices.EqualFunc(n.Attrs, other.Attrs, (*Node).Equal) && slices.EqualFunc(n.Kids, other.Kids, (*Node).Equal)
}

// Empty reports whether a node stands for something left out.
func (n *Node) Empty() bool { return n.Kind == Block && len(n.Kids) == 0 }

// Dotted spells a chain of names, members and calls without its arguments, as
// in "expect.not.toBe". Whatever else the chain starts from is spelt "".
func (n *Node) Dotted() string {
	switch n.Kind {
	case Name:
		return n.Text
	case Member:
		return n.Kids[0].Dotted() + "." + n.Text
	case Call:
		return n.Kids[0].Dotted()
	default:
		return ""
	}
}

func node(kind Kind, text string, kids ...*Node) *Node {
	return &Node{Kind: kind, Text: text, Kids: kids}
}

// number spells equal numbers alike.
func number(text string) *Node {
	text = strings.ReplaceAll(text, "_", "")
	if i, err := strconv.ParseInt(strings.TrimRight(text, "lL"), 0, 64); err == nil {
		text = strconv.FormatInt(i, 10)
	} else if f, err := strconv.ParseFloat(text, 64); err == nil && strings.ContainsAny(text, ".eE") {
		text = strconv.FormatFloat(f, 'f', -1, 64)
	}
	return node(Number, text)
}

// An arm is one case of a switch. The default has no values.
type arm struct {
	values []*Node
	body   *Node
}

// chain writes a switch as Ifs. Without a subject the values are conditions.
func chain(subject *Node, arms []arm) *Node {
	rest := node(Block, "")
	if i := slices.IndexFunc(arms, func(a arm) bool { return len(a.values) == 0 }); i >= 0 {
		rest = arms[i].body
	}
	for _, a := range slices.Backward(arms) {
		var cond *Node
		for _, value := range a.values {
			if !subject.Empty() {
				value = node(Op, "==", subject, value)
			}
			if cond != nil {
				value = node(Op, "||", cond, value)
			}
			cond = value
		}
		if cond != nil {
			rest = inherit(node(If, "", cond, a.body, rest), a.values[0].Line)
		}
	}
	return rest
}

// inherit gives a line to the nodes that have none of their own.
func inherit(n *Node, line int) *Node {
	if n.Line == 0 {
		n.Line = line
		for _, kid := range n.Kids {
			inherit(kid, line)
		}
	}
	return n
}
