package suite

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
)

func num(f float64) *term { return newTerm(syntax.Number, strconv.FormatFloat(f, 'f', -1, 64)) }

// number returns the value of a numeric literal that a float holds exactly enough to compare.
func (t *term) number() (float64, bool) {
	f, err := strconv.ParseFloat(t.text, 64)
	return f, err == nil && t.is(syntax.Number) && f < 1<<52 && f > -(1<<52)
}

// operate builds an operation in its one preferred form.
func operate(text string, kids ...*term) *term {
	if len(kids) == 1 {
		if f, ok := kids[0].number(); ok && text == "-" {
			return num(-f)
		} else if text == "!" {
			return not(kids[0])
		}
	}
	if len(kids) != 2 {
		return op(text, kids...)
	}
	a, b := kids[0], kids[1]
	x, aok := a.number()
	y, bok := b.number()
	if result, ok := map[string]float64{"+": x + y, "-": x - y, "*": x * y}[text]; ok && aok && bok {
		return num(result)
	}
	switch {
	case text == "+" && a.is(syntax.String) && b.is(syntax.String) && len(a.text)+len(b.text) < 1<<16:
		return str(a.text + b.text)
	case text == ">", text == ">=":
		return op(strings.Replace(text, ">", "<", 1), b, a)
	case text == "!=", text == "!~", text == "is not", text == "not in":
		return not(operate(map[string]string{"!=": "==", "!~": "~=", "is not": "is", "not in": "in"}[text], a, b))
	case text == "is" && b.is(syntax.Name, "nil"):
		return op("==", a, b)
	case text == "==" && a.is(syntax.Op, "≈") && !b.is(syntax.Op, "≈"):
		return operate(text, b, a)
	case text == "==" && b.is(syntax.Op, "≈") && len(b.kids) == 2:
		return op("≈", a, b.kids[0], b.kids[1])
	case text == "==" && a.is(syntax.Op, "diff") && b.is(syntax.String, ""):
		return op(text, a.kids...)
	}
	return op(text, a, b)
}

func not(t *term) *term {
	switch {
	case t.is(syntax.Name, "true", "false"):
		opposite := truthOf(t.text == "false")
		opposite.fixed = t.fixed
		return opposite
	case t.is(syntax.Op, "!"):
		return t.kids[0]
	case len(t.kids) != 2 || !t.is(syntax.Op):
	case t.text == "&&":
		return op("||", not(t.kids[0]), not(t.kids[1]))
	case t.text == "||":
		return op("&&", not(t.kids[0]), not(t.kids[1]))
	case t.text == "<":
		return op("<=", t.kids[1], t.kids[0])
	case t.text == "<=":
		return op("<", t.kids[1], t.kids[0])
	}
	return op("!", t)
}

// conjuncts splits a condition into those that must all hold.
func conjuncts(t *term) []*term {
	if t.is(syntax.Op, "&&") && len(t.kids) == 2 {
		return append(conjuncts(t.kids[0]), conjuncts(t.kids[1])...)
	}
	return []*term{t}
}

// decide works out a condition, if the values that it trusts settle it.
func decide(t *term, trust func(*term) bool) (holds, known bool) {
	switch {
	case t.literal():
		return !slices.Contains([]string{"false", "nil", "undefined", "zero", "0", ""}, t.text) || t.is(syntax.String) && t.text != "", trust(t)
	case t.is(syntax.List):
		return true, len(t.kids) > 0 && trust(t)
	case t.is(syntax.Op, "!"):
		holds, known = decide(t.kids[0], trust)
		return !holds, known
	case !t.is(syntax.Op) || len(t.kids) != 2:
		return false, false
	case t.text == "&&", t.text == "||":
		settles := t.text == "||"
		a, aok := decide(t.kids[0], trust)
		b, bok := decide(t.kids[1], trust)
		if aok && a == settles || bok && b == settles {
			return settles, true
		}
		return !settles, aok && bok
	}
	a, b := t.kids[0], t.kids[1]
	holds, known = relate(t.text, a, b)
	return holds, known && (trust(a) || trust(b))
}

func relate(relation string, a, b *term) (holds, known bool) {
	x, aok := a.number()
	y, bok := b.number()
	switch relation {
	case "<":
		return x < y, aok && bok
	case "<=":
		return x <= y, aok && bok
	case "==", "~=", "is":
		if a.is(syntax.Name, "zero") || b.is(syntax.Name, "zero") {
			p, pok := decide(a, always)
			q, qok := decide(b, always)
			return p == q, pok && qok
		}
		plain := func(t *term) bool { return t.literal() || t.is(syntax.List) }
		return a.hash == b.hash, plain(a) && plain(b) && (a.literal() || b.literal() || a.hash == b.hash)
	case "in":
		if a.is(syntax.String) && b.is(syntax.String) {
			return strings.Contains(b.text, a.text), true
		}
		found := b.is(syntax.List) && (b.entry(a.text) != nil || slices.ContainsFunc(b.kids, func(kid *term) bool { return kid.hash == a.hash }))
		return found, found
	}
	return false, false
}

func always(*term) bool { return true }

// compute works out the standard functions that tests apply to literals, or returns t.
func compute(t *term) *term {
	var subject *term
	var args []*term
	switch {
	case t.is(syntax.Member), t.is(syntax.Index):
		if found := element(t.kids[0], t); found != nil {
			return found
		}
		return t
	case t.is(syntax.Op, "-"):
		return operate(t.text, t.kids...)
	case !t.is(syntax.Call):
		return t
	case t.kids[0].is(syntax.Member) && !t.kids[0].global():
		subject, args = t.kids[0].kids[0], t.kids[1:]
	case len(t.kids) > 1:
		subject, args = t.kids[1], t.kids[2:]
	default:
		return t
	}
	if f, ok := subject.number(); ok && plain(t.last()) == "abs" {
		return num(max(f, -f))
	}
	size := len(subject.kids)
	if subject.is(syntax.String) {
		size = len(subject.text)
	} else if !subject.is(syntax.List) {
		return t
	}
	text := subject.is(syntax.String) && len(args) == 1 && args[0].is(syntax.String)
	switch plain(t.last()) {
	case "len":
		return num(float64(size))
	case "isempty":
		return truthOf(size == 0)
	case "startswith", "hasprefix":
		if text {
			return truthOf(strings.HasPrefix(subject.text, args[0].text))
		}
	case "endswith", "hassuffix":
		if text {
			return truthOf(strings.HasSuffix(subject.text, args[0].text))
		}
	case "sum":
		total := num(0)
		for _, kid := range subject.kids {
			total = operate("+", total, kid)
		}
		return total
	}
	return t
}

// element returns the part of a literal list or record that a Member or Index asks for, or nil.
func element(container, access *term) *term {
	if !container.is(syntax.List) {
		return nil
	}
	key := access.text
	if access.is(syntax.Index) {
		if key = access.kids[1].text; !access.kids[1].literal() {
			return nil
		}
	}
	if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(container.kids) && container.text == "" {
		return container.kids[i]
	}
	return container.entry(key)
}

// plain drops the differences of spelling between the languages' names for one thing.
func plain(word string) string { return strings.ToLower(strings.ReplaceAll(word, "_", "")) }
