package suite

import (
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
)

// implies reports whether the condition a provably demands all that b does. same relates a part of b to a part of a.
func implies(a, b *term, same func(inB, inA *term) bool) bool {
	pair := func(t *term, texts ...string) bool { return t.is(syntax.Op, texts...) && len(t.kids) >= 2 }
	operands := func() bool {
		return same(b.kids[0], a.kids[0]) && same(b.kids[1], a.kids[1]) || same(b.kids[0], a.kids[1]) && same(b.kids[1], a.kids[0])
	}
	switch {
	case same(b, a):
		return true
	case pair(b, "||"):
		return implies(a, b.kids[0], same) || implies(a, b.kids[1], same)
	case pair(a, "is") && pair(b, "==") && operands(), pair(a, "==") && pair(b, "~=", "≈", "<=") && operands():
		return true
	case pair(a, "≈") && pair(b, "≈"):
		return operands() && tighter(a.kids[2], b.kids[2])
	case pair(a, "<", "<=") && pair(b, "<", "<="):
		return narrows(a, b, same)
	case a.is(syntax.Op, "raises") && b.is(syntax.Op, "raises"):
		// Naming the error, or more of it, asks for more.
		return len(a.kids) >= len(b.kids) && slices.EqualFunc(b.kids, a.kids[:len(b.kids)], func(x, y *term) bool {
			return same(x, y) || spellsOut(unkeyed(y), unkeyed(x)) || slices.Contains([]string{"Exception", "BaseException", "Throwable"}, x.last())
		})
	case pair(a, "in") && pair(b, "in") && same(b.kids[1], a.kids[1]):
		holds, known := relate("in", b.kids[0], a.kids[0])
		return holds && known && a.kids[0].is(syntax.String)
	case pair(a, "~=", "==") && pair(b, "==", "is") && operands():
		return false
	case pair(a, "==", "is", "~="):
		return settles(a.kids[0], a.kids[1], b, same) || settles(a.kids[1], a.kids[0], b, same)
	}
	return present(a, b, same)
}

// spellsOut reports whether an expected error's message has all the plain words of a pattern for it.
func spellsOut(expected, pattern *term) bool {
	if expected.is(syntax.List) && expected.entry("message") != nil {
		expected = expected.entry("message")
	}
	if pattern.is(syntax.Other) && len(pattern.kids) == 1 {
		pattern = pattern.kids[0]
	}
	return expected.is(syntax.String) && len(pattern.kids) == 0 && !pattern.is(syntax.Name) && pattern.text != "" &&
		strings.Contains(expected.text, pattern.text) && !strings.ContainsAny(strings.Replace(expected.text, pattern.text, "", 1), "|?*{")
}

func tighter(a, b *term) bool {
	x, aok := a.number()
	y, bok := b.number()
	if a.is(syntax.List) && b.is(syntax.List) || a.is(syntax.Pair) && b.is(syntax.Pair) {
		return slices.EqualFunc(a.kids, b.kids, tighter)
	}
	return a.hash == b.hash || aok && bok && x <= y
}

// narrows compares two bounds on one value.
func narrows(a, b *term, same func(inB, inA *term) bool) bool {
	for side := range 2 {
		x, aok := compute(a.kids[side]).number()
		y, bok := compute(b.kids[side]).number()
		if side == 1 {
			x, y = -x, -y
		}
		equal := same(b.kids[side], a.kids[side]) || aok && bok && x == y
		if same(b.kids[1-side], a.kids[1-side]) && (aok && bok && x > y || equal && (a.text == "<" || b.text == "<=")) {
			return true
		}
	}
	return false
}

// settles reports whether a condition is sure to hold once the subject has the given value.
func settles(subject, given, condition *term, same func(inB, inA *term) bool) bool {
	if subject.literal() {
		return false
	} else if !given.literal() && !given.is(syntax.List) {
		return given.global() && present(op("is", subject, given), condition, same)
	}
	var put func(t *term, depth int) *term
	put = func(t *term, depth int) *term {
		if same(t, subject) {
			return given
		} else if depth == 0 || len(t.kids) == 0 {
			return t
		}
		kids := make([]*term, len(t.kids))
		for i, kid := range t.kids {
			kids[i] = put(kid, depth-1)
		}
		// Only what depends on the subject is worked out: the rest may be the code under test.
		if slices.Equal(kids, t.kids) {
			return t
		}
		return compute(newTerm(t.kind, t.text, kids...))
	}
	settled := put(condition, 6)
	holds, known := decide(settled, always)
	return holds && known && settled != condition
}

// present reports whether b asks only that a value be there, and a asks what kind of value it is.
func present(a, b *term, same func(inB, inA *term) bool) bool {
	if b.is(syntax.Op, "!") && b.kids[0].is(syntax.Op, "==") && b.kids[0].kids[1].is(syntax.Name, "nil", "undefined") {
		b = b.kids[0].kids[0]
	} else {
		return false
	}
	kinds := []string{"is", "as", "erroris", "erroras", "errorcontains", "equalerror", "isinstance", "instanceof"}
	if !slices.Contains(kinds, plain(a.last())) && !a.is(syntax.Op, kinds...) {
		return same(b, a)
	}
	return slices.ContainsFunc(a.kids, func(kid *term) bool { return same(b, kid) })
}
