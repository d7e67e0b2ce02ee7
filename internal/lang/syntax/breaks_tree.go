package syntax

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A treeBreaker finds the breaks of a file that tree-sitter has read.
type treeBreaker struct {
	*breaker
	grammar grammar
	src     string
	// tests holds the offsets at which the items that are only for tests begin.
	tests map[int]bool
}

func (b *breaker) readTree(g grammar, src string) error {
	root, _, err := concreteTree(g, src, 1)
	if err != nil {
		return err
	}
	t := treeBreaker{breaker: b, grammar: g, src: src, tests: map[int]bool{}}
	for _, item := range testItems(root) {
		t.tests[item.start] = true
	}
	for _, kid := range root.kids {
		t.visit(kid, root)
	}
	return nil
}

func (c *concrete) isFunction() bool {
	return c.get("body") != nil && slices.Contains([]string{
		"function_definition", "function_declaration", "function_expression", "generator_function_declaration",
		"arrow_function", "method_definition", "function_item", "method_declaration", "constructor_declaration",
	}, c.kind)
}

// declaresFunction reports whether a function with a name of its own lies below a node.
func (c *concrete) declaresFunction() bool {
	return slices.ContainsFunc(c.kids, func(kid *concrete) bool {
		return kid.isFunction() && kid.get("name") != nil || kid.declaresFunction()
	})
}

func (t treeBreaker) visit(c, parent *concrete) {
	if t.tests[c.start] || t.isInert(c, parent) {
		return
	}
	descend := func() {
		for _, kid := range c.kids {
			t.visit(kid, c)
		}
	}
	name := cmp.Or(c.get("name"), parent.get("name", "left", "key", "property")).String()
	// A function with no name may be no more than a wrapper around the whole module.
	if t.current == 0 && c.isFunction() && (name != "" || !c.declaresFunction()) {
		t.inFunction(cmp.Or(name, fmt.Sprintf("the function at line %d", c.line)), c.line, c.lastLine(), func() {
			t.function(c)
			descend()
		})
		return
	}
	switch c.kind {
	case "if_statement", "if_expression", "elif_clause", "ternary_expression":
		t.branch(c)
	case "binary_expression", "binary_operator", "boolean_operator", "comparison_operator",
		"augmented_assignment", "augmented_assignment_expression", "compound_assignment_expr":
		for _, kid := range c.kids {
			if !kid.named {
				t.operator(kid.line, kid.span(), kid.text)
			}
		}
	case "true", "false", "string", "string_literal", "raw_string_literal", "integer", "float", "number",
		"integer_literal", "float_literal", "decimal_integer_literal", "hex_integer_literal", "decimal_floating_point_literal":
		t.value(c.line, c.span(), c.text)
		return
	case "regex_pattern":
		t.add(ValueChanged, c.line, c.span(), "(?!)(?:"+c.text+")", "a pattern made to match nothing")
	}
	descend()
}

// isInert reports whether a node is one that says how code fits together, and not what it does.
func (t treeBreaker) isInert(c, parent *concrete) bool {
	docstring := c.kind == "string" && parent.kind == "expression_statement"
	return docstring || c.field == "source" || c.field == "type" || c.field == "return_type" ||
		c.kind == "call_expression" && c.get("function").String() == "require" ||
		slices.Contains([]string{
			"decorator", "attribute_item", "inner_attribute_item", "modifiers", "macro_definition",
			"type_alias_declaration", "literal_type",
		}, c.kind)
}

func (t treeBreaker) branch(c *concrete) {
	condition := c.get("condition")
	if condition == nil || strings.HasPrefix(condition.kind, "let_") {
		return
	}
	not, never := "(!(%s))", "(false && (%s))"
	switch t.grammar {
	case grammarPython:
		not, never = "not (%s)", "False and (%s)"
	case grammarRust:
		not, never = "!(%s)", "false && (%s)"
	default:
	}
	t.condition(condition.line, condition.span(), condition.text, not, never, c.get("alternative") == nil)
}

// function adds the breaks of a whole function. They are conditional where a compiler refuses code that cannot be reached.
func (t treeBreaker) function(fn *concrete) {
	body := fn.get("body")
	inside := Span{body.start + 1, body.start + 1}
	switch t.grammar {
	case grammarPython:
		// What comes before the first statement is either its indentation or the line of the def.
		before := t.src[strings.LastIndexByte(t.src[:body.start], '\n')+1 : body.start]
		then := "; "
		if strings.TrimSpace(before) == "" {
			then = "\n" + before
		}
		t.body(fn.line, Span{body.start, body.start}, `raise RuntimeError("broken on purpose")`+then, "return"+then)
	case grammarRust:
		nothing := "Default::default()"
		if strings.Contains(fn.get("return_type").String(), "Result") {
			nothing = "Ok(" + nothing + ")"
		}
		t.body(fn.line, inside, ` if true { panic!("broken on purpose"); }`, " if true { return "+nothing+"; }")
	case grammarJava:
		if first := body.first(); first != nil && first.kind == "explicit_constructor_invocation" {
			inside = Span{first.span().End, first.span().End}
		}
		t.body(fn.line, inside, ` if (true) throw new Error("broken on purpose");`, " if (true) return"+javaZero(fn)+";")
	default:
		t.script(fn, body)
	}
}

func javaZero(method *concrete) string {
	switch result := method.get("type"); {
	case result == nil || result.kind == "void_type":
		return ""
	case result.kind == "boolean_type":
		return " false"
	case result.kind == "integral_type" || result.kind == "floating_point_type":
		return " 0"
	}
	return " null"
}

// script adds the breaks of a whole function in JavaScript or TypeScript.
func (t treeBreaker) script(fn, body *concrete) {
	// No compiler knows that the condition holds, and it uses nothing that a test could replace, as fake timers do the clock.
	const always = ` if ("x".length > 0)`
	const crash = always + ` throw new Error("broken on purpose");`
	empty := always + " return undefined as never;"
	if t.grammar == grammarJavaScript {
		empty = always + " return;"
	}
	if body.kind == "statement_block" {
		t.body(fn.line, Span{body.start + 1, body.start + 1}, crash, empty)
		return
	}
	rest := " return (" + body.text + "); }"
	t.body(fn.line, body.span(), "{"+crash+rest, "{"+empty+rest)
}
