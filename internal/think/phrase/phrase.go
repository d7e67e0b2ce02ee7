// Package phrase finds ordinary English ways of saying something in a message,
// by whole words, and passes over those that the writer denies or only reports.
//
// A grammar is lines of text. "name = pattern" gives a name one more way of
// being said, and "typed ~ plain words" respells a word before any matching.
// A pattern is terms with spaces between them:
//
//	a|b_c|@name  the word a, the words b c, or whatever name matches
//	term?        the term, or nothing
//	!term        nothing, provided that the term does not come next
//	...          up to four words, none of them a denial
//	^ $          the start and the end of a clause
package phrase

import (
	_ "embed"
	"slices"
	"strings"
)

//go:embed english.txt
var english string

// longestGap is how many words "..." can stand for, and reach how far back a denial is looked for.
const (
	longestGap = 4
	reach      = 10
)

// A Grammar is safe for concurrent use.
type Grammar struct {
	names     map[string]*term
	spellings map[string][]string
}

// A term matches one of its words or one of its sequences.
type term struct {
	words     []string
	sequences [][]*term
	// mark is the symbol that it was written with, if any: one of ^ $ ... ? and !.
	mark string
}

// Parse reads a grammar. A name has to be defined before it is used, and Parse panics if it is not.
func Parse(text string) *Grammar {
	g := &Grammar{names: map[string]*term{}, spellings: map[string][]string{}}
	for line := range strings.Lines(english + text) {
		switch fields := strings.Fields(line); {
		case len(fields) < 2 || fields[0] == "#":
		case fields[1] == "~":
			for typed := range strings.SplitSeq(fields[0], "|") {
				g.spellings[typed] = fields[2:]
			}
		case g.names[fields[0]] == nil:
			g.names[fields[0]] = &term{sequences: [][]*term{g.sequence(fields[2:])}}
		default:
			g.names[fields[0]].sequences = append(g.names[fields[0]].sequences, g.sequence(fields[2:]))
		}
	}
	return g
}

func (g *Grammar) sequence(fields []string) (terms []*term) {
	for _, field := range fields {
		t := new(term)
		if rest, ok := strings.CutPrefix(field, "!"); ok {
			t.mark, field = "!", rest
		} else if rest, ok := strings.CutSuffix(field, "?"); ok {
			t.mark, field = "?", rest
		}
		for choice := range strings.SplitSeq(field, "|") {
			switch {
			case strings.Contains(choice, "_"):
				t.sequences = append(t.sequences, g.sequence(strings.Split(choice, "_")))
			case choice == "^" || choice == "$" || choice == "...":
				t.sequences = append(t.sequences, []*term{{mark: choice}})
			case choice[0] == '@' && g.names[choice[1:]] == nil:
				panic("phrase: " + choice + " is not defined")
			case choice[0] == '@':
				t.sequences = append(t.sequences, []*term{g.names[choice[1:]]})
			default:
				t.words = append(t.words, choice)
			}
		}
		terms = append(terms, t)
	}
	return terms
}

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
			r := reader{g, c.words}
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
	words []string
}

// ends appends to found every position at which a match of t from at can end.
func (r reader) ends(t *term, at int, found []int) []int {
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
		for end := at; end <= min(at+longestGap, len(r.words)) && (end == at || !r.startsAt("denial", end-1) && !r.startsAt("joint", end-1)); end++ {
			found = append(found, end)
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
		denied = denied || r.startsAt("denial", at) && !r.endsAt("eager", at+1) && !r.endsAt("eager", at+2)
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
