package phrase

import "slices"

// longestGap is how many words "..." can stand for, and reach how far back a denial is looked for.
const (
	longestGap = 4
	reach      = 10
)

// A Match is where a phrase lies in the text, in bytes.
type Match struct {
	Name       string
	Start, End int
}

// Find returns a phrase that the writer means, of the first of the names that has one.
func (g *Grammar) Find(text string, names ...string) (Match, bool) {
	clauses := g.split(text)
	for _, name := range names {
		for _, c := range clauses {
			r := reader{g, c}
			for start := range c.words {
				for _, end := range r.ends(g.names[name], start, nil) {
					if end > start && r.meant(start, end) {
						return Match{name, c.from[start], c.to[end-1]}, true
					}
				}
			}
		}
	}
	return Match{}, false
}

// A reader matches terms against the words of one clause.
type reader struct {
	*Grammar
	clause
}

// ends appends to found every position at which a match of t from at can end.
func (r reader) ends(t *term, at int, found []int) []int {
	if !t.empty && (at == len(r.words) || !t.opens.has(r.bits[at])) {
		return found
	}
	before := len(found)
	if at < len(r.words) && slices.Contains(t.words, r.words[at]) {
		found = append(found, at+1)
	}
	for _, sequence := range t.sequences {
		found = r.follow(sequence, at, found)
	}
	switch {
	case t.mark == "!" && len(found) > before:
		return found[:before]
	case t.mark == "!", t.mark == "?",
		t.mark == "^" && (at == 0 || r.endsAt("joint", at)),
		t.mark == "$" && (at == len(r.words) || r.startsAt("joint", at)):
		return append(found, at)
	case t.mark == "...":
		found = append(found, at)
		for next := at; next < min(at+longestGap, len(r.words)); next++ {
			if r.startsAt("denial", next) || r.startsAt("joint", next) {
				break
			}
			found = append(found, next+1)
		}
	}
	return found
}

func (r reader) follow(sequence []*term, at int, found []int) []int {
	if len(sequence) == 1 {
		return r.ends(sequence[0], at, found)
	}
	for _, next := range r.ends(sequence[0], at, nil) {
		found = r.follow(sequence[1:], next, found)
	}
	return found
}

func (r reader) startsAt(name string, at int) bool { return len(r.ends(r.names[name], at, nil)) > 0 }

func (r reader) endsAt(name string, end int) bool {
	for at := max(0, end-longestGap); at < end; at++ {
		if slices.Contains(r.ends(r.names[name], at, nil), end) {
			return true
		}
	}
	return false
}

// meant reports whether the writer stands behind the words from start to end.
func (r reader) meant(start, end int) bool {
	denied := false
	for at := start - 1; at >= max(0, start-reach) && !r.startsAt("joint", at); at-- {
		if r.startsAt("hearsay", at) {
			return false
		}
		if r.startsAt("denial", at) && !r.endsAt("eager", at+1) && !r.endsAt("eager", at+2) {
			denied = true
		}
	}
	switch {
	case r.startsAt("retraction", end):
		return false
	case r.startsAt("proposal", start):
		return true
	case !r.startsAt("question", start):
		return !denied
	case r.endsAt("knowing", start):
		// Not to know what the options are is to ask for them, and to know is not.
		return denied || r.endsAt("wondering", start)
	}
	return !denied || !r.endsAt("asking", start)
}
