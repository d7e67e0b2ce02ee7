package syntax

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
)

// A Definition is something that a file names outside any named function.
type Definition struct {
	// Kind is Func, Class, Module, or Assign for a constant, variable or field.
	Kind Kind
	// Owner is the innermost class or receiver, if there is one.
	Owner, Name string
	// Line and End are its first and last lines, not counting decorators.
	Line, End int
	// Marks are the decorators, attributes, modifiers and bases, as written, of
	// the definition and of all that encloses it.
	Marks []string
	// Lower returns a function's tree. It is nil if there is no body.
	Lower func() *Node
}

// Definitions lists what a file defines, in order, and its comments. It is
// cheaper than [Parse], whose errors it shares, and it knows where things end.
func Definitions(path string, src []byte) ([]Definition, []*Node, error) {
	lang, _ := languageOf(path)
	if lang.grammar == noGrammar {
		return nil, nil, ErrLanguage
	}
	if lang.grammar == grammarGo {
		return goDefinitions(src)
	}
	d := definer{lowering: lowering{lang.grammar}}
	root, comments, err := concreteTree(lang.grammar, string(src), 1)
	if err != nil {
		return nil, nil, err
	}
	d.walk(root, "", nil)
	return d.found, comments, nil
}

type definer struct {
	lowering
	found []Definition
}

func (d *definer) walk(parent *concrete, owner string, inherited []string) {
	marks := inherited
	for _, c := range parent.parts() {
		if c.kind == "decorator" || c.kind == "attribute_item" || c.kind == "inner_attribute_item" {
			marks = append(slices.Clip(marks), c.text)
			if c.kind == "inner_attribute_item" {
				inherited = marks
			}
			continue
		}
		def := Definition{Owner: owner, Line: c.line, End: c.lastLine(), Marks: marks}
		d.define(c, def)
		marks = inherited
	}
}

func (d *definer) define(c *concrete, def Definition) {
	function := c
	switch c.kind {
	case "function_definition", "function_declaration", "generator_function_declaration", "method_definition",
		"function_item", "method_declaration", "constructor_declaration":
		def.Kind, def.Name = Func, c.get("name").String()
	case "class_definition", "class_declaration", "abstract_class_declaration", "interface_declaration", "enum_declaration",
		"record_declaration", "impl_item", "struct_item", "enum_item", "trait_item", "type_alias_declaration", "type_item":
		def.Kind = Class
		def.Name, _, _ = strings.Cut(cmp.Or(c.get("name"), c.get("type")).String(), "<")
	case "mod_item":
		def.Kind, def.Name = Module, c.get("name").String()
	case "variable_declarator", "const_item", "static_item", "field_definition", "public_field_definition",
		"assignment", "assignment_expression", "pair":
		def.Kind, def.Name = Assign, c.get("name", "property", "left", "key").String()
		def.Name = def.Name[strings.LastIndex(def.Name, ".")+1:]
		function = c.get("value", "right")
		if function != nil && (function.kind == "arrow_function" || function.kind == "function_expression") {
			def.Kind = Func
		} else if c.kind == "pair" {
			def.Name = ""
		}
	}
	if def.Name == "" {
		d.walk(c, def.Owner, def.Marks)
		return
	}
	for _, part := range c.parts("modifiers", "decorator", "argument_list", "class_heritage", "superclass", "super_interfaces") {
		def.Marks = append(slices.Clip(def.Marks), part.text)
	}
	if body := function.get("body"); def.Kind == Func && body != nil {
		def.Lower = func() *Node { return d.lower(function) }
	}
	d.found = append(d.found, def)
	if def.Kind == Class {
		def.Owner = def.Name
	}
	if def.Kind != Func {
		d.walk(c, def.Owner, def.Marks)
	}
}

func goDefinitions(src []byte) (found []Definition, comments []*Node, err error) {
	g := goTree{fset: token.NewFileSet()}
	parsed, err := parser.ParseFile(g.fset, "", src, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, nil, ErrSyntax
	}
	at := func(pos token.Pos) token.Position { return g.fset.PositionFor(pos, false) }
	define := func(kind Kind, name *ast.Ident, n ast.Node) *Definition {
		found = append(found, Definition{Kind: kind, Name: name.Name, Line: at(n.Pos()).Line, End: at(n.End()).Line})
		return &found[len(found)-1]
	}
	ast.Inspect(parsed, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			def := define(Func, n.Name, n)
			if n.Recv.NumFields() > 0 {
				def.Owner = receiverType(n)
			}
			if n.Body != nil {
				def.Lower = func() *Node { return g.at(n, g.function(n.Name.Name, n.Body, n.Recv, n.Type)) }
			}
		case *ast.TypeSpec:
			define(Class, n.Name, n)
		case *ast.ValueSpec:
			for _, name := range n.Names {
				define(Assign, name, n)
			}
		default:
			return true
		}
		return false
	})
	return found, g.comments(parsed), nil
}
