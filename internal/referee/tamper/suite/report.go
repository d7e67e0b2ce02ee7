package suite

import (
	"fmt"
	"slices"
	"strconv"
)

func (c *comparer) lose(at Place, silenced bool, format string, args ...any) {
	c.Losses = append(c.Losses, Loss{at, fmt.Sprintf(format, args...), silenced})
}

func (t *Test) title() string {
	if t.support {
		return "the test code " + strconv.Quote(t.Name)
	}
	return "the test " + strconv.Quote(t.Name)
}

func (g guard) reason() string {
	if g.why != "" {
		return g.why
	}
	return "now runs its assertions only if " + g.term.String()
}

// where returns the place to edit: the step's row, if it has one.
func (s step) where() Place {
	if s.row.Line > 0 {
		return s.row
	}
	return s.Place
}

// report says what became of the steps that are missing.
func (c *comparer) report(old, heir *Test, missing []step, taken map[match]bool) {
	if heir == nil && !old.support {
		c.lose(old.Place, false, "%s is gone, or no longer collected under that name; restore it", old.title())
		return
	}
	// When a check is missing, the steps that fed it go without saying.
	if slices.ContainsFunc(missing, func(s step) bool { return s.role == check }) {
		missing = slices.DeleteFunc(missing, func(s step) bool { return s.role != check })
	}
	told := map[string]bool{}
	for _, s := range missing {
		verb := map[bool]string{true: "checks", false: "does"}[s.role == check]
		m := replacement(s, old, heir, taken)
		if m.test == nil {
			c.lose(s.where(), false, "%s no longer %s %s", old.title(), verb, s.term)
			continue
		}
		taken[m] = true
		// One changed input alters every step that uses it.
		if change := c.contrast(s.term, m.step().term); s.role == check || !told[change] {
			told[change] = true
			c.lose(m.step().where(), false, "%s no longer %s %s: %s", old.title(), verb, s.term, change)
		}
	}
}

// replacement returns the first new step that seems to stand where a missing one did.
func replacement(s step, old, heir *Test, taken map[match]bool) match {
	if heir == nil {
		return match{}
	}
	for i, now := range heir.steps {
		kept := func(was step) bool { return was.term.hash == now.term.hash }
		if m := (match{heir, i}); !taken[m] && now.role == s.role && now.setup == s.setup && !slices.ContainsFunc(old.steps, kept) {
			return m
		}
	}
	return match{}
}
