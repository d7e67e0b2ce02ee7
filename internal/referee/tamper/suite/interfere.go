package suite

import (
	"maps"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// touches reports whether a step may change one of the objects.
func (s step) touches(objects map[*term]bool) bool {
	operands := s.term.kids
	if s.term.is(syntax.Op, "=") {
		operands = operands[:1]
	}
	return slices.ContainsFunc(operands, func(t *term) bool {
		for ; ; t = t.kids[0] {
			if objects[t] && !t.literal() && !t.is(syntax.Import) && !t.is(syntax.Name, "t", "self") && !t.is(syntax.Member) {
				return true
			} else if !t.is(syntax.Member) && !t.is(syntax.Index) && !t.is(syntax.Call) {
				return false
			}
		}
	})
}

// order finds checks that now come before the action whose outcome they checked, and calls of one method that have changed places.
func (c *comparer) order(old *Test, found map[int]match) {
	indexes := slices.Sorted(maps.Keys(found))
	for n, i := range indexes {
		if n > 0 {
			a, b, was, now := old.steps[indexes[n-1]], old.steps[i], found[indexes[n-1]], found[i]
			if a.role == action && b.role == action && a.row == b.row && sameMethod(a.term, b.term) && was.test == now.test && was.index > now.index {
				c.lose(now.step().Place, false, "%s now does %s before %s, not after", old.title(), b.term, a.term)
			}
		}
		if old.steps[i].role != check {
			continue
		}
		var subject map[*term]bool
		for _, j := range indexes[:n] {
			done := old.steps[j]
			if done.role != action || found[j].test != found[i].test || found[j].index <= found[i].index || done.row != old.steps[i].row {
				continue
			}
			if subject == nil {
				subject = parts(old.steps[i].term)
			}
			later := slices.ContainsFunc(found[i].test.steps[found[j].index:], func(s step) bool { return s.term.hash == found[i].step().term.hash })
			if done.touches(subject) && !later {
				c.lose(found[i].step().Place, false, "%s now checks %s before %s, not after", old.title(), old.steps[i].term, done.term)
			}
		}
	}
}

// sameMethod reports whether two calls hand plain values to one method of one object.
// Other arguments, such as callbacks, look too much alike to be told apart.
func sameMethod(a, b *term) bool {
	plain := func(t *term) bool {
		return t.is(syntax.Call) && !slices.ContainsFunc(t.kids[1:], func(arg *term) bool { return !arg.literal() })
	}
	return plain(a) && plain(b) && a.hash != b.hash && a.kids[0].is(syntax.Member) && a.kids[0].hash == b.kids[0].hash && !a.kids[0].global()
}

// observes matches the names of functions that look at their arguments and leave them be.
var observes = lazy.New(`(?i)^(?:assert|check|verify|expect|require|must|should|valid|cleanup|addCleanup|after|close|wait|log|print)`)

// findsOwnCode reports whether a term is the usual line by which Python tests find the code above them.
func findsOwnCode(t *term) bool {
	for part := range parts(t) {
		if part.is(syntax.String) && !part.is(syntax.String, ".", "..", "src", "../src") {
			return false
		}
	}
	return strings.HasPrefix(strings.Join(t.words(), "."), "sys.path.")
}

// intrusions finds new steps that tamper with what the old checks look at.
func (c *comparer) intrusions(old, heir *Test, found map[int]match) {
	checks := map[*Test][]int{}
	for _, m := range found {
		if m.step().role == check || old.support || !slices.ContainsFunc(old.steps, func(s step) bool { return s.role == check }) {
			checks[m.test] = append(checks[m.test], m.index)
		}
	}
	for _, now := range c.fresh {
		// Another old test that took some of the checks has set-up of its own, and is compared in its turn.
		if len(checks[now]) == 0 || now != heir && c.known[now.Name] {
			continue
		}
		var checked []*term
		known := map[*syntax.Node]bool{}
		for _, s := range now.steps {
			if s.role == check {
				checked = append(checked, s.term)
				for _, g := range s.guards {
					checked = append(checked, g.term)
				}
			} else if slices.ContainsFunc(old.steps, func(was step) bool { return c.same(was.term, s.term) }) {
				known[s.source] = true // and so are its other rows
			}
		}
		examined := parts(checked...)
		for i, s := range now.steps {
			if now == heir && !known[s.source] && s.suppliesError(old, c.same) {
				c.lose(s.Place, false, "%s now has other code that may raise the error that it expects", old.title())
			}
			if s.role == check || known[s.source] || examined[s.term] && s.term.last() == "recover" || s.role != patch && examined[s.term] {
				continue
			}
			var after []*term
			for _, j := range checks[now] {
				if j > i && (s.row == now.steps[j].row || s.row.Line == 0) {
					after = append(after, now.steps[j].term)
				}
			}
			if len(after) > 0 && c.intrudes(s, parts(after...)) {
				c.lose(s.Place, false, "%s now does %s first, which changes what its assertions see", old.title(), s.term)
			}
		}
	}
}

// suppliesError reports whether a step is a new way to fail in a block that is expected to.
func (s step) suppliesError(old *Test, same func(old, now *term) bool) bool {
	expected := func(s step) bool {
		return slices.ContainsFunc(s.guards, func(g guard) bool { return g.term.is(syntax.Op, "raises") })
	}
	return expected(s) && !s.setup && (s.role == check || s.term.is(syntax.Op, "/") || s.term.is(syntax.Index)) && slices.ContainsFunc(old.steps, expected) &&
		!slices.ContainsFunc(old.steps, func(was step) bool { return same(was.term, s.term) })
}

func (c *comparer) intrudes(s step, subject map[*term]bool) bool {
	if s.role != patch {
		shared := s.setup && (c.grew || s.role == value)
		return !s.late && !shared && !observes.MatchString(s.term.last()) && s.touches(subject)
	} else if !s.setup {
		return true
	}
	if findsOwnCode(s.term) {
		return false
	}
	// Shared set-up may be there for the new tests, unless it aims at what the old ones use.
	used := map[string]bool{}
	for t := range subject {
		for _, word := range t.words() {
			used[word] = t.global()
		}
	}
	target := s.term.kids[:1]
	if s.term.is(syntax.Call) {
		target = s.term.kids
	}
	environment := false
	for t := range parts(target...) {
		if t.is(syntax.String) && c.api.words[1][t.text] && !c.api.words[0][t.text] {
			return true
		}
		environment = environment || strings.Contains(strings.ToLower(t.text), "env")
		for word := range strings.FieldsFuncSeq(t.text, func(c rune) bool { return c == '.' || c == '/' }) {
			if used[word] && !environment || strings.HasPrefix(word, "assert") || word == "TestCase" || word == "extend" || word == "flag" || word == "exitCode" {
				return true
			}
		}
	}
	return !c.grew && !environment
}
