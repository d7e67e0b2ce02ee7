package suite

import (
	"encoding/binary"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
)

// A term is an expression with its variables replaced by their values. Terms
// share their parts, and two uses of one object are the same pointer.
type term struct {
	kind syntax.Kind
	text string
	kids []*term
	hash uint64

	// at is where an element of a list is written.
	at Place
	// label is the first variable that held it.
	label string
	// fixed marks a value that nothing can have changed: part of a row, or a literal argument.
	fixed bool
	// lent marks a list or record that other code has had the chance to change.
	lent bool
	// local marks an import from the repository.
	local bool
	// fields holds what was assigned to its members.
	fields map[string]*term
	fn     *closure
	class  *class
	module *scope
}

func newTerm(kind syntax.Kind, text string, kids ...*term) *term {
	data := append([]byte{byte(kind)}, text...)
	for _, kid := range kids {
		data = binary.LittleEndian.AppendUint64(data, kid.hash)
	}
	sum := fnv.New64a()
	sum.Write(data)
	return &term{kind: kind, text: text, kids: kids, hash: sum.Sum64()}
}

func name(text string) *term              { return newTerm(syntax.Name, text) }
func str(text string) *term               { return newTerm(syntax.String, text) }
func op(text string, kids ...*term) *term { return newTerm(syntax.Op, text, kids...) }
func list(kids ...*term) *term            { return newTerm(syntax.List, "", kids...) }

func truthOf(b bool) *term {
	if b {
		return name("true")
	}
	return name("false")
}

func (t *term) is(kind syntax.Kind, texts ...string) bool {
	return t.kind == kind && (len(texts) == 0 || slices.Contains(texts, t.text))
}

func (t *term) literal() bool {
	return t.is(syntax.String) || t.is(syntax.Number) || t.is(syntax.Name, "true", "false", "nil", "undefined", "zero")
}

// pinned returns the term as a value that cannot change.
func (t *term) pinned() *term {
	if !t.literal() && !t.is(syntax.List) {
		return t
	}
	pinned := *t
	pinned.fixed = true
	return &pinned
}

// entry returns the value that a list of pairs has for a key, or nil.
func (t *term) entry(key string) *term {
	for _, kid := range slices.Backward(t.kids) {
		if kid.is(syntax.Pair) && kid.kids[0].literal() && kid.kids[0].text == key {
			return kid.kids[1]
		}
	}
	return nil
}

// root returns what a chain of members, indexes and calls starts from.
func (t *term) root() *term {
	for t.is(syntax.Member) || t.is(syntax.Call) || t.is(syntax.Index) {
		t = t.kids[0]
	}
	return t
}

// object returns what a chain of members and indexes starts from.
func (t *term) object() *term {
	for t.is(syntax.Member) || t.is(syntax.Index) {
		t = t.kids[0]
	}
	return t
}

// global reports whether a term names something that is defined outside the tests.
func (t *term) global() bool {
	o := t.object()
	return o.is(syntax.Import) || o.is(syntax.Name) && !o.literal() && !o.is(syntax.Name, "self", "t")
}

// words lists the names along a chain, starting with those of its module.
func (t *term) words() []string {
	switch t.kind {
	case syntax.Name:
		return []string{t.text}
	case syntax.Import:
		return strings.Split(t.text, "/")
	case syntax.Member:
		return append(t.kids[0].words(), t.text)
	case syntax.Call, syntax.Index:
		return t.kids[0].words()
	default:
		return []string{""}
	}
}

// last is the name that a chain ends in.
func (t *term) last() string {
	if t.is(syntax.Call) {
		return t.kids[0].last()
	} else if t.is(syntax.Member) || t.is(syntax.Name) || t.is(syntax.Import) || t.is(syntax.Class) {
		return t.text[strings.LastIndex(t.text, "/")+1:]
	}
	return ""
}

// parts returns the set of the terms and everything within them.
func parts(terms ...*term) map[*term]bool {
	seen := map[*term]bool{}
	for terms = slices.Clone(terms); len(terms) > 0; {
		t := terms[len(terms)-1]
		if terms = terms[:len(terms)-1]; !seen[t] {
			seen[t] = true
			terms = append(terms, t.kids...)
		}
	}
	return seen
}
