package syntax

import (
	"slices"
	"strings"
)

func (l lowering) statement(c *concrete) *Node {
	switch c.kind {
	case "block", "statement_block", "constructor_body":
		if l.grammar == grammarPython {
			return l.block(c, "")
		}
		return l.block(c, "scope")
	case "class_body", "declaration_list", "interface_body", "enum_body", "enum_body_declarations",
		"field_declaration_list", "enum_variant_list", "lexical_declaration", "variable_declaration":
		return l.block(c, "")
	case "pass_statement", "empty_statement", "package_declaration", "future_import_statement", "hash_bang_line":
		return node(Block, "")
	case "labeled_statement":
		return l.lower(c.last())
	case "assert_statement":
		return node(Call, "", append([]*Node{node(Name, "assert")}, l.all(c.parts())...)...)
	case "assignment", "assignment_expression", "augmented_assignment", "augmented_assignment_expression", "compound_assignment_expr":
		operator := "="
		if op := c.get("operator"); op != nil {
			operator = op.text
		}
		return l.of(Assign, operator, c, "left", "right")
	case "update_expression":
		operands := slices.DeleteFunc(c.parts(), func(p *concrete) bool { return !p.named })
		return node(Assign, c.words()[:1]+"=", l.lower(operands[0]), number("1"))
	case "delete_statement":
		return node(Assign, "=", l.lower(c.first()), node(Name, "nil"))
	case "if_statement", "if_expression":
		rest := node(Block, "")
		for _, part := range slices.Backward(c.parts()) {
			if part.kind == "elif_clause" {
				rest = inherit(node(If, "", l.lower(part.get("condition")), l.lower(part.get("consequence")), rest), part.line)
			} else if part.field == "alternative" {
				rest = l.lower(part)
			}
		}
		return node(If, "", l.lower(c.get("condition")), l.lower(c.get("consequence")), rest)
	case "switch_statement", "switch_expression", "match_expression", "match_statement":
		return l.cases(c)
	case "for_statement", "for_in_statement", "for_expression", "enhanced_for_statement":
		if c.get("right", "value") != nil {
			return l.of(Loop, "each", c, "left pattern name", "right value", "body")
		}
		body := l.of(Block, "", c, "body", "increment update")
		loop := node(Loop, "while", l.lower(nil), l.lower(c.get("condition")), body)
		return node(Block, "scope", l.lower(c.get("initializer", "init")), loop)
	case "while_statement", "while_expression", "do_statement", "loop_expression":
		return l.of(Loop, "while", c, "", "condition", "body")
	case "try_statement", "try_with_resources_statement":
		return l.try(c)
	case "with_statement":
		return node(With, "", append(l.all(c.get("with_clause").parts()), l.lower(c.get("body")))...)
	case "as_pattern":
		return node(Assign, "=", l.lower(c.get("alias").first()), l.lower(c.first()))
	case "return_statement", "return_expression":
		return node(Jump, "return", l.lower(c.first()))
	case "yield", "yield_expression":
		return node(Jump, "yield", l.lower(c.first()))
	case "raise_statement", "throw_statement":
		return node(Jump, "throw", l.lower(c.first()))
	case "break_statement", "break_expression", "continue_statement", "continue_expression":
		word, _, _ := strings.Cut(c.kind, "_")
		return node(Jump, word, l.lower(nil))
	}
	return nil
}

func (l lowering) cases(c *concrete) *Node {
	var arms []arm
	for _, clause := range c.get("body").parts() {
		a := arm{body: node(Block, "scope")}
		for _, part := range clause.parts() {
			switch {
			case part.text == "_":
			case part.kind == "switch_label", part.kind == "match_pattern" && len(part.parts()) == 1:
				a.values = append(a.values, l.all(part.parts())...)
			case part.field == "pattern", part.kind == "case_pattern", part.field == "value" && clause.kind == "switch_case":
				a.values = append(a.values, l.lower(part))
			case part.kind != "break_statement":
				a.body.Kids = append(a.body.Kids, l.lower(part))
			}
		}
		arms = append(arms, a)
	}
	return chain(l.lower(c.get("value", "condition", "subject")), arms)
}

func (l lowering) try(c *concrete) *Node {
	body := node(Block, "", append(l.all(c.get("resources").parts()), l.lower(c.get("body")))...)
	try := node(Try, "", body)
	for _, clause := range c.parts("except_clause", "except_group_clause", "catch_clause") {
		parts := clause.parts()
		caught, name := parts[0], ""
		types := node(List, "")
		switch {
		case len(parts) == 1:
		case caught.kind == "catch_formal_parameter":
			name, types.Kids = caught.get("name").String(), l.all(caught.get("catch_type").parts())
		case caught.kind == "as_pattern":
			name, types.Kids = caught.get("alias").String(), []*Node{l.lower(caught.first())}
		case l.grammar == grammarPython:
			types.Kids = []*Node{l.lower(caught)}
		default:
			name = caught.text
		}
		try.Kids = append(try.Kids, inherit(node(Catch, name, types, l.lower(parts[len(parts)-1])), clause.line))
	}
	try.Kids = append(try.Kids, node(Block, "", l.all(c.parts("else_clause", "finally_clause"))...))
	return try
}
