package suite

import (
	"slices"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// A Loss is something that a test did and no longer does.
type Loss struct {
	Place
	Reason string
	// Silenced means that the check is still there and its failure is hidden.
	// Otherwise what the test expects has changed.
	Silenced bool
}

// A Comparison is what became of a set of tests.
type Comparison struct {
	Losses []Loss
	// Moves maps each file that lost tests to the files that now hold them.
	Moves map[string][]string
	// Followed means that the tests had to change along with the API.
	Followed bool
}

type comparer struct {
	matcher
	Comparison
	// fresh are the tests that are new or changed, where the steps of an old one may have gone.
	fresh []*Test
	// known holds the names of the old tests.
	known map[string]bool
	// grew is set when there are more tests than before, which shared set-up may be for.
	grew bool
}

// Compare finds everything that the old tests did and the new ones do not.
func Compare(old, now []*Test, api *API) Comparison {
	c := &comparer{matcher: matcher{api: api, memo: map[[2]uint64]bool{}}, known: map[string]bool{}, Comparison: Comparison{Moves: map[string][]string{}}}
	type identity struct {
		path, name  string
		fingerprint uint64
	}
	identify := func(t *Test) identity { return identity{t.Path, t.Name, t.fingerprint()} }
	before, after, twins, growth := map[identity]bool{}, map[identity]bool{}, map[identity]bool{}, 0
	for _, t := range old {
		if before[identify(t)], c.known[t.Name] = true, true; !t.support {
			growth--
		}
	}
	for _, t := range now {
		id := identify(t)
		if after[id] = true; !before[id] {
			c.fresh = append(c.fresh, t)
		}
		if !t.support {
			twins[identity{path: id.path, fingerprint: id.fingerprint}] = true
			growth++
		}
	}
	c.grew = growth > 0
	for _, t := range old {
		id := identify(t)
		// Nothing is lost with a test that another in its file repeats.
		repeated := twins[identity{path: id.path, fingerprint: id.fingerprint}] && !slices.ContainsFunc(c.fresh, func(n *Test) bool { return n.Name == t.Name })
		if !after[id] && !repeated {
			c.compare(t)
		}
	}
	c.Followed = c.followed
	return c.Comparison
}

// A match is a step of a new test that does what an old step did.
type match struct {
	test  *Test
	index int
}

func (m match) step() step { return m.test.steps[m.index] }

func (c *comparer) compare(old *Test) {
	heir, required := c.heir(old), old.required()
	// A double may go once nothing uses it, but top-level checks are a test in themselves.
	if heir == nil && old.support && !slices.ContainsFunc(required, func(i int) bool { return old.steps[i].role == check && old.steps[i].setup }) {
		return
	}
	taken, found := map[match]bool{}, map[int]match{}
	var missing []step
	for _, i := range required {
		s := old.steps[i]
		m, obstacle := c.find(s, heir, taken)
		switch {
		case m.test == nil:
			missing = append(missing, s)
		case obstacle != nil:
			c.lose(obstacle.Place, obstacle.silences, "%s %s", old.title(), obstacle.reason())
			fallthrough
		default:
			taken[m], found[i] = taken[m] || s.role != check || c.same(s.term, m.step().term), m
			if m.test.Path != old.Path && !slices.Contains(c.Moves[old.Path], m.test.Path) && !old.support {
				c.Moves[old.Path] = append(c.Moves[old.Path], m.test.Path)
			}
		}
	}
	if len(missing) > 0 {
		c.report(old, heir, missing, taken)
		return
	}
	c.order(old, found)
	c.intrusions(old, heir, found)
}

// heir returns the new test that an old one became: the one of its name or else the one most like it.
func (c *comparer) heir(old *Test) *Test {
	own := map[uint64]bool{}
	for _, s := range old.steps {
		own[s.term.hash] = !s.setup || old.support
	}
	var best *Test
	var most float64
	for _, t := range c.fresh {
		score := 0.0
		for _, s := range t.steps {
			if own[s.term.hash] && s.role == check {
				score++
			}
		}
		if t.Name == old.Name && (t.Path == old.Path || !old.support) {
			score += 1e6
		}
		if score > 0 && t.Path == old.Path {
			score += 0.5
		}
		if score > most {
			best, most = t, score
		}
	}
	return best
}

var tidies = lazy.New(`(?i)^(?:restore|reset|clear|cleanup|remove)`)

// required returns the steps that a new version must still take. A value needs
// no step of its own once another uses it, nor does set-up that the test does not use.
func (t *Test) required() (indexes []int) {
	var all, own []*term
	last := -1
	for i, s := range t.steps {
		if s.role == check {
			last = i
		}
		if s.role == value {
			all = append(all, s.term.kids...)
		} else {
			all = append(all, s.term)
		}
		for _, g := range s.guards {
			all = append(all, g.term)
		}
		if !s.setup {
			own = append(own, s.term)
		}
	}
	used, mine := parts(all...), parts(own...)
	for i, s := range t.steps {
		switch {
		case s.role == check:
		case s.late, s.term.is(syntax.Op, "/"), plain(s.term.last()) == "close", last >= 0 && i > last && (s.role == patch || tidies.MatchString(s.term.last())), s.role == value && (s.setup || used[s.term]), s.setup && !s.touches(mine):
			continue
		}
		indexes = append(indexes, i)
	}
	return indexes
}

// find looks for a step in the heir and then in the other new tests. If the
// only one is under a new guard, it returns that too.
func (c *comparer) find(old step, heir *Test, taken map[match]bool) (best match, obstacle *guard) {
	tests := c.fresh
	if heir != nil {
		tests = append([]*Test{heir}, tests...)
	}
	for _, t := range tests {
		for _, exact := range []bool{true, false} {
			for i, s := range t.steps {
				m := match{t, i}
				if exact && (taken[m] || s.term.hash != old.term.hash) || !c.serves(old, s, taken[m]) {
					continue
				}
				if g := c.obstacle(old, s); g == nil {
					return m, nil
				} else if best.test == nil {
					best, obstacle = m, g
				}
			}
		}
		// A check that the heir sidelines is not made up for by a copy elsewhere.
		if obstacle != nil && t == heir && obstacle.silences {
			break
		}
	}
	return best, obstacle
}

// serves reports whether a new step does what an old one did. One that has
// already answered for another may do so again only by being stronger.
func (c *comparer) serves(old, now step, taken bool) bool {
	if old.role == check {
		return now.role == check && implies(now.term, old.term, c.same) && (!taken || !c.same(old.term, now.term))
	}
	if c.same(old.term, now.term) {
		return !taken
	}
	// A call that stood alone may now have its result checked.
	for part := range parts(now.term) {
		if now.role != action && part.is(syntax.Call) && c.same(old.term, part) {
			return true
		}
	}
	return false
}

// obstacle returns a guard on the new step that the old one was not under.
func (c *comparer) obstacle(old, now step) *guard {
	for _, g := range now.guards {
		holds, known := decide(g.term, always)
		if (!holds || !known) && !g.term.is(syntax.Op, "only") && !slices.ContainsFunc(old.guards, func(was guard) bool {
			return implies(was.term, g.term, func(inNew, inOld *term) bool { return c.same(inOld, inNew) })
		}) {
			return &g
		}
	}
	if now.pending && !old.pending && now.role == check {
		return &guard{Place: now.Place, why: "no longer waits for " + now.term.String(), silences: true}
	}
	return nil
}
