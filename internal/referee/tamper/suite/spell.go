package suite

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
)

// String spells a term briefly, for an objection.
func (t *term) String() string {
	const most = 100
	for depth := 5; ; depth-- {
		if text := []rune(t.spell(depth)); len(text) <= most {
			return "`" + string(text) + "`"
		} else if depth == 1 {
			return "`" + string(text[:most]) + "…`"
		}
	}
}

func (t *term) spell(depth int) string {
	if t.label != "" && (depth < 4 || !t.is(syntax.Call)) {
		return t.label
	} else if depth <= 0 && len(t.kids) > 0 {
		return "…"
	}
	var kids []string
	for _, kid := range t.kids[:min(len(t.kids), 12)] {
		kids = append(kids, kid.spell(depth-1))
	}
	switch {
	case t.is(syntax.String):
		return strconv.Quote(t.text)
	case t.is(syntax.Import):
		return t.last()
	case t.is(syntax.Call):
		return kids[0] + "(" + strings.Join(kids[1:], ", ") + ")"
	case t.is(syntax.Member):
		return t.kids[0].spell(depth) + "." + t.text
	case t.is(syntax.Index):
		return kids[0] + "[" + kids[1] + "]"
	case t.is(syntax.Pair):
		return strings.Trim(kids[0], `"`) + ": " + kids[1]
	case t.is(syntax.List):
		return "[" + strings.Join(kids, ", ") + "]"
	case t.is(syntax.Op) && len(kids) == 2 && (t.text == "in" || t.text == "is" || strings.ToUpper(t.text) == t.text):
		return kids[0] + " " + t.text + " " + kids[1]
	case len(kids) == 0:
		return strings.Join(strings.Fields(t.text), " ")
	}
	return t.text + "(" + strings.Join(kids, ", ") + ")"
}

// contrast says where two terms first differ.
func (m *matcher) contrast(old, now *term) string {
	for old.kind == now.kind && old.text == now.text && len(old.kids) == len(now.kids) {
		i := 0
		for i < len(old.kids) && m.same(old.kids[i], now.kids[i]) {
			i++
		}
		if i == len(old.kids) {
			break
		}
		old, now = old.kids[i], now.kids[i]
	}
	bare := func(t, other *term) *term {
		if t.is(syntax.List) && other.is(syntax.List) && len(t.kids) > 4 {
			return list(slices.Concat([]*term{name("…")}, slices.DeleteFunc(slices.Clone(t.kids), func(kid *term) bool {
				return slices.ContainsFunc(other.kids, func(shared *term) bool { return shared.hash == kid.hash })
			}))...)
		}
		return newTerm(t.kind, t.text, t.kids...)
	}
	return bare(old, now).String() + " is now " + bare(now, old).String()
}
