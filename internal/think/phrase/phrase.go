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
	"cmp"
	_ "embed"
	"hash/crc32"
	"math"
	"slices"
	"strings"
)

//go:embed english.txt
var english string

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
	// opens has a bit for each word that a match can begin with, and empty says
	// that it can have no words. They let most terms be ruled out at a glance.
	opens bits
	empty bool
}

// bits is a Bloom filter of words.
type bits [8]uint64

func bitOf(word string) uint32 { return crc32.ChecksumIEEE([]byte(word)) % 512 }

func (b *bits) has(bit uint32) bool { return b[bit/64]&(1<<(bit%64)) != 0 }

func (t *term) addWord(word string) {
	bit := bitOf(word)
	t.words = append(t.words, word)
	t.opens[bit/64] |= 1 << (bit % 64)
}

func (t *term) addSequence(sequence ...*term) {
	t.sequences = append(t.sequences, sequence)
	for _, next := range sequence {
		for i := range t.opens {
			t.opens[i] |= next.opens[i]
		}
		if !next.empty {
			return
		}
	}
	t.empty = true
}

// marked returns the term of a symbol.
func marked(mark string) *term {
	t := &term{mark: mark, empty: true}
	if mark == "..." {
		t.opens = bits(slices.Repeat([]uint64{math.MaxUint64}, len(t.opens)))
	}
	return t
}

// Parse reads a grammar. All the lines of a name come before its first use, and Parse panics on an unknown one.
func Parse(text string) *Grammar {
	g := &Grammar{names: map[string]*term{}, spellings: map[string][]string{}}
	for line := range strings.Lines(english + text) {
		switch fields := strings.Fields(line); {
		case len(fields) < 2 || fields[0] == "#":
		case fields[1] == "~":
			for typed := range strings.SplitSeq(fields[0], "|") {
				g.spellings[typed] = fields[2:]
			}
		default:
			g.names[fields[0]] = cmp.Or(g.names[fields[0]], new(term))
			g.names[fields[0]].addSequence(g.sequence(fields[2:])...)
		}
	}
	return g
}

func (g *Grammar) sequence(fields []string) (terms []*term) {
	for _, field := range fields {
		t := new(term)
		if rest, ok := strings.CutPrefix(field, "!"); ok {
			t, field = marked("!"), rest
		} else if rest, ok := strings.CutSuffix(field, "?"); ok {
			t, field = marked("?"), rest
		}
		for choice := range strings.SplitSeq(field, "|") {
			switch {
			case strings.Contains(choice, "_"):
				t.addSequence(g.sequence(strings.Split(choice, "_"))...)
			case choice == "^" || choice == "$" || choice == "...":
				t.addSequence(marked(choice))
			case choice[0] == '@' && g.names[choice[1:]] == nil:
				panic("phrase: " + choice + " is not defined")
			case choice[0] == '@':
				t.addSequence(g.names[choice[1:]])
			default:
				t.addWord(choice)
			}
		}
		terms = append(terms, t)
	}
	return terms
}
