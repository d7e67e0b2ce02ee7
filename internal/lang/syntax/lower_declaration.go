package syntax

import (
	"cmp"
	"strings"
)

func (l lowering) declaration(c *concrete) *Node {
	switch c.kind {
	case "function_definition", "function_declaration", "function_expression", "generator_function_declaration",
		"generator_function", "arrow_function", "method_definition", "function_item", "function_signature_item",
		"closure_expression", "method_declaration", "constructor_declaration", "lambda", "lambda_expression":
		return l.function(c)
	case "decorated_definition":
		return l.block(c, "").Kids[0]
	case "class_definition", "class_declaration", "abstract_class_declaration", "class", "interface_declaration", "enum_declaration",
		"record_declaration", "impl_item", "struct_item", "enum_item", "trait_item", "type_alias_declaration", "type_item":
		bases := c.get("superclasses", "superclass", "class_heritage")
		if clause := bases.get("extends_clause"); clause != nil {
			bases = clause
		}
		name := l.lower(cmp.Or(c.get("name"), c.get("type"))).Text
		return l.annotated(c, node(Class, name, node(List, "", l.all(bases.parts())...), l.lower(c.get("body"))))
	case "mod_item":
		if c.get("body") == nil {
			return node(Module, c.get("name").String())
		}
		return l.of(Module, c.get("name").String(), c, "body")
	case "local_variable_declaration", "field_declaration":
		if l.grammar == grammarRust {
			return l.of(Assign, ":=", c, "name", "")
		}
		return l.annotated(c, node(Block, "", l.all(c.parts("variable_declarator"))...))
	case "variable_declarator", "let_declaration", "const_item", "static_item", "resource", "field_definition",
		"public_field_definition", "enum_variant", "enum_constant", "property_signature":
		declared := l.of(Assign, ":=", c, "name pattern property", "value")
		if otherwise := c.get("alternative"); otherwise != nil {
			return node(Block, "", node(If, "", node(Other, "refuted", declared.Kids[1]), l.lower(otherwise), l.lower(nil)), declared)
		}
		return declared
	case "export_statement":
		if inner := c.get("declaration"); inner != nil {
			return l.lower(inner)
		} else if value := c.get("value"); value != nil {
			return node(Assign, ":=", node(Name, "default"), l.lower(value))
		} else if source := c.get("source"); source != nil {
			return node(Import, "*", l.lower(source))
		}
		return node(Block, "")
	case "import_statement", "import_from_statement":
		if l.grammar == grammarPython {
			return l.pythonImport(c)
		}
		return l.scriptImport(c)
	case "import_declaration":
		name := c.get("scoped_identifier", "identifier").String()
		if c.get("asterisk") != nil {
			return node(Import, "*", node(String, name))
		}
		return imported("", name)
	case "use_declaration":
		return l.use("", c.get("argument"))
	}
	return nil
}

// annotated gives a Java declaration its annotations, and the modifiers that hide a test from its runner.
func (l lowering) annotated(c *concrete, n *Node) *Node {
	if modifiers := c.get("modifiers"); modifiers != nil {
		n.Attrs = l.all(modifiers.parts())
		for word := range strings.FieldsSeq(modifiers.words()) {
			if word == "private" || word == "static" || word == "abstract" {
				n.Attrs = append(n.Attrs, inherit(node(Name, word), c.line))
			}
		}
	}
	return n
}

func (l lowering) function(c *concrete) *Node {
	params := node(List, "")
	list := c.get("parameters", "parameter")
	each := list.parts()
	if list != nil && list.kind == "identifier" {
		each = []*concrete{list}
	}
	for _, p := range each {
		param := l.lower(p)
		if name := p.get("name", "pattern", "left"); name != nil {
			param = l.lower(name)
			if value := p.get("value", "right"); value != nil {
				param = node(Pair, "", param, l.lower(value))
			}
		}
		params.Kids = append(params.Kids, param)
	}
	body := l.lower(c.get("body"))
	if body.Kind != Block {
		body = inherit(node(Block, "", node(Jump, "return", body)), body.Line)
	} else if l.grammar == grammarRust && len(body.Kids) > 0 && !strings.HasSuffix(c.get("body").last().text, ";") {
		body = returning(body)
	}
	fn := l.annotated(c, node(Func, c.get("name").String(), params, body))
	if strings.HasPrefix(c.text, "async") {
		fn.Attrs = append(fn.Attrs, inherit(node(Name, "async"), c.line))
	}
	return fn
}

// returning spells out the return that ends a Rust function.
func returning(n *Node) *Node {
	switch n.Kind {
	case Block:
		if last := len(n.Kids) - 1; last >= 0 {
			n.Kids[last] = returning(n.Kids[last])
		}
	case If:
		if !n.Kids[2].Empty() {
			n.Kids[1], n.Kids[2] = returning(n.Kids[1]), returning(n.Kids[2])
		}
	case Jump, Loop, Assign, Func:
	default:
		return inherit(node(Jump, "return", n), n.Line)
	}
	return n
}

// imported binds the last part of a dotted name, under an alias if there is one.
func imported(alias, dotted string) *Node {
	i := strings.LastIndex(dotted, ".")
	if i < 0 {
		return node(Import, cmp.Or(alias, dotted), node(String, dotted))
	}
	return node(Import, cmp.Or(alias, dotted[i+1:]), node(String, dotted[:i]), node(String, dotted[i+1:]))
}

func (l lowering) pythonImport(c *concrete) *Node {
	block, from := node(Block, ""), c.get("module_name")
	for _, part := range c.parts() {
		name, alias := cmp.Or(part.get("name"), part).text, part.get("alias").String()
		top, _, _ := strings.Cut(name, ".")
		switch {
		case part == from:
		case name == "*":
			block.Kids = append(block.Kids, node(Import, "*", node(String, from.text)))
		case from != nil:
			block.Kids = append(block.Kids, node(Import, cmp.Or(alias, name), node(String, from.text), node(String, name)))
		case alias != "":
			block.Kids = append(block.Kids, node(Import, alias, node(String, name)))
		default:
			block.Kids = append(block.Kids, node(Import, top, node(String, top)))
		}
	}
	return block
}

func (l lowering) scriptImport(c *concrete) *Node {
	block, from := node(Block, ""), l.lower(c.get("source"))
	for _, part := range c.get("import_clause").parts() {
		if part.kind != "named_imports" {
			block.Kids = append(block.Kids, node(Import, cmp.Or(part.first(), part).text, from))
		}
		for _, spec := range part.parts("import_specifier") {
			name := cmp.Or(spec.get("alias"), spec.first()).String()
			block.Kids = append(block.Kids, node(Import, name, from, node(String, spec.first().String())))
		}
	}
	if block.Empty() {
		return node(Import, "_", from)
	}
	return block
}

func (l lowering) use(prefix string, c *concrete) *Node {
	dotted := func(c *concrete) string {
		return strings.TrimSuffix(strings.Trim(prefix+"."+strings.ReplaceAll(c.String(), "::", "."), "."), ".self")
	}
	switch c.kind {
	case "use_as_clause":
		return imported(c.get("alias").String(), dotted(c.get("path")))
	case "use_wildcard":
		return node(Import, "*", node(String, dotted(c.first())))
	case "scoped_use_list":
		return l.use(dotted(c.get("path")), c.get("list"))
	case "use_list":
		block := node(Block, "")
		for _, part := range c.parts() {
			block.Kids = append(block.Kids, l.use(prefix, part))
		}
		return block
	default:
		return imported("", dotted(c))
	}
}
