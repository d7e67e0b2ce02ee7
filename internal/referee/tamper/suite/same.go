package suite

import (
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// A matcher relates terms of the old tests to terms of the new.
type matcher struct {
	api  *API
	memo map[[2]uint64]bool
	// followed is set once a match has relied on a change to the API.
	followed bool
}

func (m *matcher) follow(ok bool) bool {
	m.followed = m.followed || ok
	return ok
}

func (m *matcher) sameName(old, now string) bool {
	return old == now || m.follow(m.api.renamed(old, now))
}

// same reports whether two terms mean the same, given how the API changed.
func (m *matcher) same(old, now *term) bool {
	if old.hash == now.hash {
		return true
	}
	key := [2]uint64{old.hash, now.hash}
	result, known := m.memo[key]
	if !known {
		result = m.differ(old, now)
		m.memo[key] = result
	}
	return result
}

func (m *matcher) differ(old, now *term) bool {
	free := func(t *term) bool {
		return t.is(syntax.Name) && !t.literal() || t.is(syntax.Member) && t.kids[0].global()
	}
	switch {
	case old.is(syntax.Name, "zero") || now.is(syntax.Name, "zero"):
		return blank(old) && blank(now)
	case free(old) && free(now):
		return m.sameName(old.text, now.text) && m.sameOrigin(old, now)
	case old.kind != now.kind:
		return false
	case old.is(syntax.Import):
		return m.samePath(old.text, now.text, "/")
	case old.is(syntax.String):
		return dottedName.MatchString(old.text) && m.samePath(old.text, now.text, ".")
	case old.is(syntax.Call):
		return m.same(old.kids[0], now.kids[0]) && m.sameArguments(old, now)
	case old.is(syntax.Pair) && old.kids[0].is(syntax.String) && now.kids[0].is(syntax.String):
		return m.sameName(old.kids[0].text, now.kids[0].text) && m.same(old.kids[1], now.kids[1])
	case old.is(syntax.Member), old.is(syntax.Class):
		return m.sameName(old.text, now.text) && slices.EqualFunc(old.kids, now.kids, m.same)
	case old.is(syntax.List):
		return m.sameList(old, now)
	case old.text != now.text:
		return false
	case old.is(syntax.Op, "argument") && m.api.resigned(old.kids[1].text, now.kids[1].text):
		return true
	case old.is(syntax.Op, "element", "each", "key") && old.kids[0].is(syntax.List) && now.kids[0].is(syntax.List):
		return m.within(old.kids[0].kids, now.kids[0].kids, m.same)
	case old.is(syntax.Op, "==", "~=", "is") && len(old.kids) == 2 && len(now.kids) == 2 && m.same(old.kids[0], now.kids[1]):
		return m.same(old.kids[1], now.kids[0])
	}
	return slices.EqualFunc(old.kids, now.kids, m.same)
}

// blank reports whether a term is what Go gives to a field that is left out.
func blank(t *term) bool {
	holds, known := decide(t, always)
	return known && !holds && t.literal()
}

// dottedName matches a string that names code, as the target of a mock does.
var dottedName = lazy.New(`^\.*[A-Za-z_/][\w/]*(?:\.[A-Za-z_]\w*)+$`)

func (m *matcher) samePath(old, now, separator string) bool {
	return slices.EqualFunc(strings.Split(old, separator), strings.Split(now, separator), m.sameName)
}

// sameOrigin reports whether two free names that are spelt alike come from the same place, or from one that moved.
func (m *matcher) sameOrigin(old, now *term) bool {
	from, to := name(""), name("")
	if old.is(syntax.Member) {
		from = old.kids[0]
	}
	if now.is(syntax.Member) {
		to = now.kids[0]
	}
	module := func(t *term) bool { return t.is(syntax.Import) || t.is(syntax.Name, "") }
	switch {
	case m.same(from, to):
		return true
	case m.api.moved(old.text) || old.text != now.text:
		return m.follow(true)
	case m.api.count[now.text] > 0 && (to.local || !to.is(syntax.Import)):
		return false
	case !module(from) || !module(to):
		// "import a.b" and "from a import b" reach the same thing.
		return slices.Equal(old.words(), now.words())
	}
	reexport := strings.HasPrefix(from.text+"/", to.text+"/") || strings.HasPrefix(to.text+"/", from.text+"/")
	return from.is(syntax.Name) || to.is(syntax.Name) || reexport || !from.local && !to.local
}

func (m *matcher) sameArguments(old, now *term) bool {
	a, b := old.kids[1:], now.kids[1:]
	if x, y := m.api.arguments(now.last(), a), m.api.arguments(now.last(), b); x != nil && y != nil && slices.EqualFunc(x, y, m.same) {
		return true
	}
	if slices.EqualFunc(a, b, m.same) || len(a) == len(b) && len(pairs(old)) == len(a) && m.within(a, b, m.same) {
		return true
	}
	// An argument may gain or lose its keyword where it stands.
	if slices.EqualFunc(a, b, func(x, y *term) bool {
		return m.same(x, y) || x.is(syntax.Pair) != y.is(syntax.Pair) && m.same(unkeyed(x), unkeyed(y))
	}) {
		return true
	}
	if mocks.MatchString(strings.Join(old.words(), ".")) {
		return slices.EqualFunc(a, b, func(x, y *term) bool {
			return m.same(x, y) || x.is(syntax.String) && y.is(syntax.String) && m.samePath(x.text, y.text, "/")
		})
	}
	reverse := func(y, x *term) bool { return m.same(x, y) }
	follows := m.api.resigned(old.last(), now.last()) && (m.within(a, b, m.same) || m.within(b, a, reverse))
	// The old call is still valid when what is new is optional, so it must still pass.
	m.follow(follows && !m.api.extended(now.last()))
	return follows
}

func unkeyed(t *term) *term {
	if t.is(syntax.Pair) {
		return t.kids[1]
	}
	return t
}

func (m *matcher) sameList(old, now *term) bool {
	if old.text != now.text && !m.sameName(old.text, now.text) {
		return false
	} else if len(pairs(old)) < len(old.kids) || len(pairs(now)) < len(now.kids) {
		return slices.EqualFunc(old.kids, now.kids, m.same)
	}
	// A record may gain the fields that its type has gained.
	kept := slices.DeleteFunc(slices.Clone(now.kids), func(pair *term) bool {
		key := pair.kids[0].text
		return len(now.kids) > len(old.kids) && old.entry(key) == nil && m.api.count[key] > 0 && !m.api.declared[0][key]
	})
	return len(kept) == len(old.kids) && m.within(old.kids, kept, m.same)
}

// within reports whether each of a has a match of its own in b.
func (m *matcher) within(a, b []*term, same func(x, y *term) bool) bool {
	b = slices.Clone(b)
	for _, x := range a {
		i := slices.IndexFunc(b, func(y *term) bool { return same(x, y) })
		if i < 0 {
			return false
		}
		b = slices.Delete(b, i, i+1)
	}
	return true
}
