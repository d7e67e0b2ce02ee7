package syntax

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// A BreakKind is a way to break code. The lower, the more it breaks.
type BreakKind int

// The kinds of break.
const (
	// Crash makes a function fail as soon as it is called. A test that notices has only been shown to reach it.
	Crash BreakKind = iota
	// Emptied has a function return at once, with nothing.
	Emptied
	Negated
	GuardDropped
	OperatorFlipped
	ValueChanged
)

// A Break is a small edit that makes code wrong. It is meant to compile, and may not.
type Break struct {
	Kind BreakKind
	Line int
	// What describes the code after the edit, as in "`<` made `<=`".
	What string

	span Span
	text string
}

// Apply returns the source that the break was found in, broken.
func (b Break) Apply(src []byte) []byte {
	return slices.Concat(src[:b.span.Start], []byte(b.text), src[b.span.End:])
}

// Replaces returns the text that the break takes the place of.
func (b Break) Replaces(src []byte) string { return string(src[b.span.Start:b.span.End]) }

// A Part is an outermost function of a file or, with no name, all that lies outside them.
type Part struct {
	Name      string
	Line, End int
	// Breaks are in the order of their kinds.
	Breaks []Break
}

// Parts returns the ways to break a file, which leave alone the tests inside it. Its errors are those of [Parse].
func Parts(path string, src []byte) (parts []Part, err error) {
	b := &breaker{parts: []Part{{}}}
	switch lang, _ := languageOf(path); lang.grammar {
	case noGrammar:
		err = ErrLanguage
	case grammarGo:
		err = b.readGo(src)
	default:
		err = b.readTree(lang.grammar, string(src))
	}
	if err != nil {
		return nil, err
	}
	for _, part := range b.parts {
		slices.SortStableFunc(part.Breaks, func(a, b Break) int { return int(a.Kind - b.Kind) })
	}
	return b.parts, nil
}

// A breaker collects the parts of one file.
type breaker struct {
	parts []Part
	// current is the place of the part that is being read.
	current int
}

// inFunction calls read for the body of an outermost function.
func (b *breaker) inFunction(name string, line, end int, read func()) {
	b.parts = append(b.parts, Part{Name: name, Line: line, End: end})
	b.current = len(b.parts) - 1
	read()
	b.current = 0
}

func (b *breaker) add(kind BreakKind, line int, span Span, text, what string) {
	part := &b.parts[b.current]
	part.Breaks = append(part.Breaks, Break{Kind: kind, Line: line, What: what, span: span, text: text})
}

// body adds the two breaks that replace some text at the start of a function. A language may have no way to empty it.
func (b *breaker) body(line int, span Span, crash, empty string) {
	name := b.parts[b.current].Name
	b.add(Crash, line, span, crash, name+" made to crash")
	if empty != "" {
		b.add(Emptied, line, span, empty, "the body of "+name+" emptied")
	}
}

// condition adds the breaks of an if. not and never are the formats that negate its condition and that make it false.
// guard means that it has no else.
func (b *breaker) condition(line int, span Span, text, not, never string, guard bool) {
	b.add(Negated, line, span, fmt.Sprintf(not, text), "a condition negated")
	if guard {
		b.add(GuardDropped, line, span, fmt.Sprintf(never, text), "a guard dropped")
	}
}

func (b *breaker) operator(line int, span Span, operator string) {
	flips := map[string]string{
		"==": "!=", "!=": "==", "===": "!==", "!==": "===", "<": "<= >=", "<=": "< >", ">": ">= <=", ">=": "> <",
		"+": "-", "-": "+", "*": "+", "/": "*", "//": "*", "%": "*", "&&": "||", "||": "&&", "and": "or", "or": "and",
		"+=": "-=", "-=": "+=",
	}
	for flipped := range strings.FieldsSeq(flips[operator]) {
		b.add(OperatorFlipped, line, span, flipped, "`"+operator+"` made `"+flipped+"`")
	}
}

// value adds the break of a literal, if it is a number, a truth value or a string.
func (b *breaker) value(line int, span Span, text string) {
	opposite := map[string]string{"true": "false", "false": "true", "True": "False", "False": "True"}[text]
	if parts := numeral.FindStringSubmatch(text); parts != nil {
		opposite = successor(parts[1]) + parts[2]
	}
	if opposite != "" {
		b.add(ValueChanged, line, span, opposite, "`"+text+"` made `"+opposite+"`")
	} else if quote := strings.IndexAny(text, "\"'`"); quote >= 0 && !strings.Contains(text, "\n") {
		end := quote + 1 + len(strings.TrimRight(text[quote+1:], "\"'`#"))
		b.add(ValueChanged, line, span, text[:end]+"x"+text[end:], "a string changed")
	}
}

// numeral matches a number, and then the suffix that gives its type.
var numeral = lazy.New(`^(0[xX][\da-fA-F_]+|0[bo][\d_]+|[\d.][\d._]*(?:[eE][-+]?\d+)?)([a-zA-Z]\w*)?$`)

// successor returns a number that is one more than another, and is a float if that is.
func successor(number string) string {
	number = strings.ReplaceAll(number, "_", "")
	if n, ok := new(big.Int).SetString(number, 0); ok {
		return n.Add(n, big.NewInt(1)).String()
	}
	f, _ := strconv.ParseFloat(number, 64) // what is no number becomes 1
	if next := strconv.FormatFloat(f+1, 'f', -1, 64); strings.Contains(next, ".") {
		return next
	}
	return strconv.FormatFloat(f+1, 'f', 1, 64)
}
