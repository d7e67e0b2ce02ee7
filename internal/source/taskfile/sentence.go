package taskfile

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// spec-kit's dependencies are sentences that a model wrote. These are the words that matter in one.
const (
	firmWords = `\bdepend(?:s|ent|ing)?[\s\p{Zs}]+(?:up)?on\b|\b(?:dependenc(?:y|ies)|depends|deps|prerequisites?)[*_]*:|\bblocked by\b`
	// referenceWords is a task, a story or a phase, with any range or further numbers of its kind.
	referenceWords = `\b(?:T|US|(?:user )?stor(?:y|ies) |phases? )\d+[a-z]?(?:\.\d+)*` +
		`(?:\s*(?:\p{Pd}|\.\.|to|through)\s*(?:T|US)?\d+\b|\s*(?:,|&|and|/|\+)\s*\d+\b)*`
	deniedWords = `\b(?:no|not|none|never|without|may|optional\w*)\b|n['’]t\b|\bn/a\b`
)

var (
	firmCue   = lazy.New(`(?i)` + firmWords)
	denied    = lazy.New(`(?i)` + deniedWords)
	reference = lazy.New(`(?i)` + referenceWords)
	// word has a group for each wordKind, in order.
	word = lazy.New(`(?i)(` + referenceWords + `)|(` + firmWords + `)` +
		`|\b(after|once|until|requires?|needs?|follows?|extends?|builds? on|waits? (?:on|for))\b` +
		`|\b(blocks|before)\b|(→|-+>|⇒)|(` + deniedWords + `)` +
		`|\b(parallel|independent\w*|alongside|concurrent\w*|together)\b|(;|\.\s|\s\p{Pd}\s|\bbut\b)`)
	// joiner is what may stand between the members of a list.
	joiner = lazy.New(`(?i)^(?:[\s*_,&/+()\x60]|and\b|\([^)]*\)?)*$`)
	// impliedByPhases matches a dependency that the order of the phases already gives.
	impliedByPhases = lazy.New(`(?i)\b(?:set-?up|foundation\w*|` +
		`(?:all|every|previous|prior|earlier|other|desired)\b.*\b(?:stor(?:y|ies)|phases?|tasks))\b`)
	number = lazy.New(`(?i)(\p{Pd}|\.\.|to|through)?\s*(?:T|US)?(\d+)([a-z]?(?:\.\d+)*)`)
)

type wordKind int

const (
	aName wordKind = iota
	aFirmCue
	aCue
	aReverseCue
	anArrow
	aDenial
	aParallel
	aStop
)

// A token is one of those words, or a list of names.
type token struct {
	kind wordKind
	// names are the keys of spans.
	names []string
	// opens says that a comma or a bracket comes before it.
	opens bool
	// more says that it follows a name, with nothing between them but what joins the members of a list.
	more bool
}

func tokens(text string) (all []token) {
	end := 0
	for _, at := range word.FindAllStringSubmatchIndex(text, -1) {
		t := token{}
		for at[2*(int(t.kind)+1)] < 0 { // find the group that matched
			t.kind++
		}
		between := text[end:at[0]]
		t.more = len(all) > 0 && all[len(all)-1].kind == aName && joiner.MatchString(between)
		t.opens = strings.HasSuffix(strings.TrimRight(between, " *"), ",") || strings.HasSuffix(between, "(")
		if t.kind == aFirmCue && !isFirm(text, at[0], at[1]) {
			t.kind = aCue
		}
		if t.kind == aName {
			t.names = names(text[at[0]:at[1]])
		}
		all = append(all, t)
		end = at[1]
	}
	return all
}

// isFirm tells the label "Dependencies:" from the end of a phrase such as "Install the dependencies:".
func isFirm(text string, start, end int) bool {
	before, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text[:start], " "))
	return text[end-1] != ':' || !unicode.IsLetter(before)
}

// names expands a reference such as "T003-T005" or "Phases 3 and 4".
func names(text string) (all []string) {
	const longestRange = 1000
	prefix := "US"
	switch strings.ToLower(text[:1]) {
	case "t":
		prefix = "T"
	case "p":
		prefix = "phase "
	}
	previous := 0
	for _, match := range number.FindAllStringSubmatch(text, -1) {
		n, _ := strconv.Atoi(match[2]) // one that is too large names nothing
		if match[1] != "" && len(all) > 0 && n-previous <= longestRange {
			for between := previous + 1; between < n; between++ {
				digits := strconv.Itoa(between)
				all = append(all, "?"+prefix+strings.Repeat("0", max(0, len(match[2])-len(digits)))+digits)
			}
		}
		name := prefix + match[2]
		if prefix == "T" {
			name += match[3]
		}
		all = append(all, name)
		previous = n
	}
	return all
}

// A voice says whose dependencies a line gives.
type voice int

const (
	// aboutSubject is a task's own text.
	aboutSubject voice = iota
	// namesSubject is a line that may begin with what it is about.
	namesSubject
)

// A clause is the state of reading a line, up to a stop.
type clause struct {
	subject []*span
	// cue is the last word that said how the names after it relate to the subject. It is aName if none has.
	cue wordKind
}

// readLine adds the dependencies in a line. A cue such as "depends on" or "after" states one. A name with no
// cue counts too if it comes earlier in the file, since a needless wait costs far less than a missing one.
func (p *specPlan) readLine(line passage, about []*span, v voice) {
	all := tokens(strings.Map(plainSpace, line.text))
	c := clause{subject: about}
	var (
		firm    bool // the line says outright that there is a dependency
		linked  bool // some dependency was read from it
		unknown bool // it depends on something that the file lacks
	)
	for i := 0; i < len(all); i++ {
		t := all[i]
		switch {
		case t.kind == aStop:
			c = clause{subject: about}
		case c.cue == aDenial && !t.opens:
			// A denial covers the words after it, up to a comma or a bracket.
		case t.kind != aName:
			c.cue = t.kind
			deniedNext := i+1 < len(all) && all[i+1].kind == aDenial
			if t.kind == aFirmCue && !deniedNext {
				firm = true
			}
		default:
			list, end := listAt(all, i, c.cue != aName)
			spans, found := p.lookUp(list)
			leads := end < len(all) && all[end].kind != aName && all[end].kind != aStop
			fresh := i == 0 || all[i-1].kind == aStop || t.opens && all[i-1].kind == aName
			lacksSubject := len(c.subject) == 0 && c.cue == aName
			if v == namesSubject && (lacksSubject || fresh && leads) {
				c = clause{subject: spans}
				if about == nil {
					about = spans
				}
			} else {
				if p.relate(c, spans) {
					linked = true
				}
				if !found && c.cue == aFirmCue {
					unknown = true
				}
				if c.cue == anArrow {
					c.subject = spans
				}
			}
			i = end - 1
		}
	}
	if unknown || firm && !linked && !impliedByPhases.MatchString(line.text) {
		p.warnUnread(line)
	}
}

// listAt returns the names of the list that starts at a token, and the index after it. If the list follows a
// cue, a last name with a cue of its own is no part of it: "T005 after T002, T006 after T003".
func listAt(all []token, start int, afterCue bool) (names []string, end int) {
	for end = start; end == start || end < len(all) && all[end].kind == aName && all[end].more; end++ {
		cued := end+1 < len(all) && all[end+1].more && slices.Contains([]wordKind{aFirmCue, aCue}, all[end+1].kind)
		if end > start && afterCue && all[end].opens && cued && !all[end+1].opens {
			break
		}
		names = append(names, all[end].names...)
	}
	return names, end
}

// lookUp also reports whether the file has all the names. One that only lies within a range, and starts with "?", may be absent.
func (p *specPlan) lookUp(names []string) (spans []*span, found bool) {
	found = true
	for _, name := range names {
		name, optional := strings.CutPrefix(name, "?")
		spans = append(spans, p.spans[name]...)
		found = found && (optional || len(p.spans[name]) > 0)
	}
	return spans, found
}

// relate links a clause's subject with some others, and reports whether there were both.
func (p *specPlan) relate(c clause, others []*span) bool {
	for _, subject := range c.subject {
		for _, other := range others {
			earlier, later := other.last < subject.first, other.first > subject.last
			switch {
			case (c.cue == aFirmCue || c.cue == aCue) && (earlier || later):
				subject.start.waitFor(byStatement, other.end)
			case (c.cue == aReverseCue || c.cue == anArrow) && later:
				other.start.waitFor(byOrder, subject.end)
			case (c.cue == aName || c.cue == anArrow) && earlier:
				subject.start.waitFor(byOrder, other.end)
			}
		}
	}
	return len(c.subject) > 0 && len(others) > 0
}
