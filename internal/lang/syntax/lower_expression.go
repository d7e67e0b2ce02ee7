package syntax

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/dojo/dojo/internal/sys/lazy"
)

func (l lowering) expression(c *concrete) *Node {
	switch c.kind {
	case "identifier", "type_identifier", "property_identifier", "field_identifier", "private_property_identifier",
		"self", "crate", "super", "primitive_type":
		return node(Name, c.text)
	case "this", "self_parameter":
		return node(Name, "self")
	case "true", "false", "boolean_literal":
		return node(Name, strings.ToLower(c.text))
	case "none", "null", "null_literal":
		return node(Name, "nil")
	case "undefined":
		return node(Name, c.text)
	case "integer", "float", "number", "integer_literal", "float_literal", "decimal_integer_literal",
		"hex_integer_literal", "decimal_floating_point_literal":
		return number(c.text)
	case "string", "template_string", "string_literal", "raw_string_literal", "char_literal", "character_literal":
		return l.text(c)
	case "concatenated_string":
		joined := node(String, "")
		for _, part := range l.all(c.parts()) {
			if part.Kind != String {
				return nil
			}
			joined.Text += part.Text
		}
		return joined
	case "parenthesized_expression", "expression_statement", "as_expression", "satisfies_expression", "non_null_expression",
		"generic_function", "generic_type", "else_clause", "finally_clause", "with_item", "case_pattern", "computed_property_name",
		"interpolation", "template_substitution", "typed_parameter", "unsafe_block":
		if c.kind == "expression_statement" && len(c.parts()) > 1 {
			return node(List, "", l.all(c.parts())...)
		}
		return l.lower(c.first())
	case "reference_expression", "reference_pattern", "mut_pattern", "cast_expression":
		return l.lower(c.last())
	case "call", "call_expression", "new_expression", "object_creation_expression", "method_invocation", "annotation":
		return l.call(c)
	case "marker_annotation":
		return l.lower(c.get("name"))
	case "macro_invocation":
		return node(Call, "!", append([]*Node{l.lower(c.get("macro"))}, l.tokens(c.get("token_tree"))...)...)
	case "attribute":
		if l.grammar != grammarRust {
			return node(Member, c.get("attribute").String(), l.lower(c.get("object")))
		} else if len(c.parts()) == 1 {
			return l.lower(c.first())
		} else if value := c.get("value"); value != nil {
			return node(Call, "", l.lower(c.first()), l.lower(value))
		}
		return node(Call, "", append([]*Node{l.lower(c.first())}, l.tokens(c.get("arguments"))...)...)
	case "member_expression", "field_expression", "field_access", "scoped_identifier", "scoped_type_identifier":
		parts := c.parts()
		return node(Member, parts[len(parts)-1].text, l.lower(parts[0]))
	case "subscript", "subscript_expression", "index_expression", "array_access":
		return node(Index, "", l.lower(c.first()), tuple(l.all(c.parts()[1:])))
	case "binary_expression", "binary_operator", "boolean_operator", "comparison_operator",
		"unary_expression", "unary_operator", "not_operator", "await", "await_expression", "try_expression":
		return l.operation(c)
	case "conditional_expression":
		parts := l.all(c.parts())
		return node(Op, "?:", parts[1], parts[0], parts[2])
	case "ternary_expression":
		return l.of(Op, "?:", c, "condition", "consequence", "alternative")
	case "list", "tuple", "array", "array_expression", "tuple_expression", "array_initializer", "element_value_array_initializer",
		"expression_list", "pattern_list", "tuple_pattern", "list_pattern", "array_pattern":
		if c.kind == "array_expression" && c.get("length") != nil {
			return nil
		}
		return node(List, "", l.all(c.parts())...)
	case "array_creation_expression":
		if c.get("value") != nil {
			return l.lower(c.get("value"))
		}
	case "dictionary", "object", "object_pattern", "set":
		return node(List, "{}", l.all(c.parts())...)
	case "struct_expression":
		name := l.lower(c.get("name")).Text
		return node(List, name, l.all(c.get("body").parts())...)
	case "pair", "pair_pattern", "keyword_argument", "field_initializer", "element_value_pair":
		key := l.lower(c.first())
		isEvaluated := c.first() != nil && c.first().kind == "computed_property_name" || c.kind == "pair" && l.grammar == grammarPython
		if key.Kind == Name && !isEvaluated {
			key.Kind = String
		}
		return node(Pair, "", key, l.lower(c.get("value")))
	case "shorthand_property_identifier", "shorthand_property_identifier_pattern", "shorthand_field_initializer":
		return node(Pair, "", node(String, c.text), node(Name, c.text))
	}
	return nil
}

var quoted = lazy.New("(?s)^([a-zA-Z]*)#*(?:\"\"\"(.*)\"\"\"|'''(.*)'''|[\"'`](.*)[\"'`])#*$")

var escape = lazy.New(`\\(?:x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|.)`)

func unescape(text string) string {
	return escape.ReplaceAllStringFunc(text, func(sequence string) string {
		if c, _, _, err := strconv.UnquoteChar(sequence, sequence[1]); err == nil {
			return string(c)
		}
		return strings.Replace(sequence, "\\`", "`", 1)
	})
}

// text gives a string with holes in it as the operation "format" on its pieces.
func (l lowering) text(c *concrete) *Node {
	if c.get("interpolation", "template_substitution") != nil {
		format := node(Op, "format")
		for _, part := range c.parts("string_content", "string_fragment", "escape_sequence", "interpolation", "template_substitution") {
			piece := node(String, unescape(part.text))
			if part.kind == "interpolation" || part.kind == "template_substitution" {
				piece = l.lower(part)
			}
			format.Kids = append(format.Kids, piece)
		}
		return format
	}
	match := quoted.FindStringSubmatch(c.text)
	if match == nil {
		return node(String, c.text)
	}
	text := strings.Join(match[2:], "")
	if !strings.ContainsAny(match[1], "rR") {
		text = unescape(text)
	}
	return node(String, text)
}

func (l lowering) call(c *concrete) *Node {
	call := l.of(Call, "", c, "function constructor type name")
	if object := c.get("object"); object != nil && c.kind == "method_invocation" {
		call.Kids[0] = node(Member, c.get("name").String(), l.lower(object))
	}
	if c.kind == "new_expression" || c.kind == "object_creation_expression" {
		call.Text = "new"
	}
	if args := c.get("arguments"); args != nil && !strings.Contains(args.kind, "argument") {
		call.Kids = append(call.Kids, l.lower(args))
	} else {
		call.Kids = append(call.Kids, l.all(args.parts())...)
	}
	if types := c.get("type_arguments"); types != nil && l.grammar != grammarJava {
		call.Attrs = []*Node{l.lower(types)} // they may be all that a test of types has
	}
	if body := c.get("class_body"); body != nil {
		call.Kids = append(call.Kids, l.lower(body).Kids...)
	}
	return call
}

func (l lowering) operation(c *concrete) *Node {
	op := node(Op, "")
	var words []string
	for _, kid := range c.kids {
		if kid.named {
			op.Kids = append(op.Kids, l.lower(kid))
		} else if kid.text != "." {
			words = append(words, kid.text)
		}
	}
	op.Text = strings.Join(strings.Fields(strings.Join(words, " ")), " ")
	spelling := map[string]string{"and": "&&", "or": "||", "not": "!", "===": "==", "!==": "!="}
	if l.grammar >= grammarJavaScript && l.grammar <= grammarTSX {
		spelling["=="], spelling["!="] = "~=", "!~"
	}
	op.Text = cmp.Or(spelling[op.Text], op.Text)
	if op.Text == "*" && len(op.Kids) == 1 {
		return op.Kids[0]
	}
	return op
}

// tokens reads a Rust macro's input as arguments or, failing that, as statements, if it is either.
func (l lowering) tokens(c *concrete) []*Node {
	if c == nil || len(c.text) < 2 {
		return nil
	}
	inner := c.text[1 : len(c.text)-1]
	if root, _, err := concreteTree(grammarRust, "const _: () = f("+inner+"\n);", c.line); err == nil {
		if call := l.lower(root.first().get("value")); call.Kind == Call {
			for _, arg := range call.Kids {
				if arg.Is(Assign, "=") && arg.Kids[0].Is(Name) {
					arg.Kind, arg.Text, arg.Kids[0].Kind = Pair, "", String
				}
			}
			return call.Kids[1:]
		}
	}
	if root, _, err := concreteTree(grammarRust, inner, c.line); err == nil {
		return l.block(root, "").Kids
	}
	return []*Node{l.lower(c)}
}
