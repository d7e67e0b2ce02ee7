package outline

import (
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// A Gap is a way in which a function says that it is unfinished.
type Gap string

// The gaps. A finished function has "".
const (
	// Stub does nothing but fail as not implemented.
	Stub Gap = "stub"
	// Idle does nothing, or returns an empty value, under a note of work to do.
	Idle Gap = "idle"
	// Partial works in part, and fails as not implemented elsewhere.
	Partial Gap = "partial"
)

var (
	noteWord = lazy.New(`(?:^|[^.\w])(?:TODO|FIXME)\b|(?i:(?://|#|/\*|@)\s*todo\b|\btodo!)`)
	// notWork matches notes that ask for something other than a body.
	notWork = lazy.New(`(?i)(?:TODO|FIXME)\b(?:\([^)]*\))?\W*(?:remove|delete|drop|deprecate|rename|move|document|docs?|consider|maybe)\b` +
		`|(?:TODO|FIXME)\b.*\?`)
	// forOthers matches what is said of a function that others are to supply, and meantSo of one that is to stay as it is.
	forOthers     = lazy.New(`(?i)\b(?:sub-?class|overrid(?:e|den)\b|derived class|child class|abstract\b|hook\b|deprecated)`)
	meantSo       = lazy.New(`(?i)\b(?:no-?op\b|intentional|deliberate|on purpose)`)
	asksForBody   = lazy.New(`(?i)(?:TODO|FIXME).*\b(?:implement\b|stub|placeholder|fill in)`)
	unimplemented = lazy.New(`(?i:not[ _-]?(?:yet[ _-]?)?implemented|unimplemented|implement me)|UnsupportedOperationException`)
	failsWithNote = lazy.New(`\btodo!|(?:panic|Error|Errorf|Exception|New)!?\(\W*(?i:todo|fixme)\b`)
	isNote        = lazy.New(`^\W*(?:TODO|FIXME)\b|(?i)^\W*todo\W*(?:$|implement)`)

	abstractMark = lazy.New(`^@[\w.]*(?:abstract\w*|overload|hookspec|singledispatch\w*|deprecated)\b|^\(.*\bProtocol\b|@Deprecated`)
	double       = lazy.New(`^_?(?:(?:[Mm]ock|[Ff]ake|[Ss]tub|[Dd]ummy|[Nn]o[Oo]?p|[Nn]ull|Unimplemented)(?:[A-Z_]|$))|[a-z](?:Mock|Fake|Stub)$`)
	baseClass    = lazy.New(`^_?(?:Base|Abstract)|(?:Base|Mixin|Interface)$`)
)

func (s *Source) gap(def syntax.Definition) Gap {
	// The comment above a function speaks of it too.
	top := def.Line - 1
	for top > 0 && len(s.lines[top-1].text) > 0 && (!s.lines[top-1].code || strings.IndexByte("@#", s.lines[top-1].text[0]) >= 0) {
		top--
	}
	if !slices.ContainsFunc(s.lines[top:def.End], func(l line) bool { return hasNote(l.text) }) || s.exempt(def) {
		return ""
	}
	fn := def.Lower()
	body := statements(fn.Kids[1])
	said, inside := s.said(fn, top+1, def.End), s.said(fn, def.Line, def.End)
	switch {
	case len(body) == 1 && refuses(body[0]):
		if admits(body[0]) || asksForWork(said) && !byDesign(said+spell(body[0])) && !s.overridden(def) {
			return Stub
		}
	case len(body) == 0 || len(body) == 1 && body[0].Is(syntax.Jump, "return") && constant(body[0].Kids[0]):
		// An answer of false, or one explained at length, is more often meant than not.
		empty := len(body) == 0 || zero(body[0].Kids[0]) && !body[0].Kids[0].Is(syntax.Name, "false") && strings.Count(inside, "\n") <= 2
		if asksForWork(inside) && (empty || asksForBody.MatchString(inside)) && !byDesign(said) && !s.overridden(def) {
			return Idle
		}
	case slices.ContainsFunc(refusals(fn), func(n *syntax.Node) bool { return admits(n) || asksForWork(s.said(fn, n.Line-1, n.Line)) }):
		return Partial
	}
	return ""
}

func asksForWork(text string) bool { return noteWord.MatchString(text) && !notWork.MatchString(text) }

func byDesign(text string) bool {
	return forOthers.MatchString(text) || meantSo.MatchString(text) && !asksForBody.MatchString(text)
}

// said joins the comments and docstring that start within some lines.
func (s *Source) said(fn *syntax.Node, from, to int) string {
	var text strings.Builder
	for _, n := range slices.Concat(s.comments, fn.Kids[1].Kids) {
		if n.Kind == syntax.String && from <= n.Line && n.Line <= to {
			text.WriteString(n.Text + "\n")
		}
	}
	return text.String()
}

// exempt covers abstract methods, overloads, protocols, doubles, and twins under Rust's cfg.
func (s *Source) exempt(def syntax.Definition) bool {
	twin := func(other syntax.Definition) bool { return other.Line != def.Line && fullName(other) == fullName(def) }
	return double.MatchString(def.Owner) || double.MatchString(def.Name) || slices.ContainsFunc(def.Marks, func(mark string) bool {
		return abstractMark.MatchString(mark) || strings.HasPrefix(mark, "#[cfg(") && slices.ContainsFunc(s.Definitions, twin)
	})
}

// overridden reports whether a method is there for subclasses to replace.
func (s *Source) overridden(def syntax.Definition) bool {
	if dialect := syntax.DialectOf(s.Path); def.Owner == "" || dialect == syntax.Go || dialect == syntax.Rust {
		return false
	}
	names := func(d syntax.Definition, classes ...string) bool {
		words := strings.FieldsFunc(strings.Join(d.Marks, " "), func(r rune) bool { return strings.ContainsRune(" ,.=()[]<>", r) })
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(classes, word) })
	}
	return baseClass.MatchString(def.Owner) || names(def, "ABC", "ABCMeta") ||
		slices.ContainsFunc(s.Definitions, func(d syntax.Definition) bool {
			return d.Name == def.Name && d.Owner != def.Owner && names(d, def.Owner)
		})
}

// statements flattens a block, less docstrings and whatever only quiets a compiler.
func statements(n *syntax.Node) (list []*syntax.Node) {
	switch {
	case n.Kind == syntax.Block:
		for _, kid := range n.Kids {
			list = append(list, statements(kid)...)
		}
	case n.Kind == syntax.String, n.Is(syntax.Other, "..."):
	case n.Kind == syntax.Assign && (discards(n.Kids[0]) && n.Kids[1].Kind != syntax.Call || n.Kids[1].Empty()):
	default:
		list = append(list, n)
	}
	return list
}

func discards(target *syntax.Node) bool {
	return target.Text == "_" || target.Kind == syntax.List && all(target.Kids, discards)
}

// refuses reports whether a statement fails as not implemented.
func refuses(n *syntax.Node) bool {
	return fails(n) && (admits(n) || unimplemented.MatchString(spell(n)))
}

// admits reports whether a failure is its own note of work to do, as todo!() is.
func admits(n *syntax.Node) bool {
	data := n.Is(syntax.List, "{}")
	return n.Is(syntax.Call, "!") && n.Dotted() == "todo" || n.Kind == syntax.String && isNote.MatchString(n.Text) ||
		!data && slices.ContainsFunc(n.Kids, admits)
}

func refusals(n *syntax.Node) (list []*syntax.Node) {
	if n.Kind != syntax.Name && n.Kind != syntax.Member && refuses(n) {
		return []*syntax.Node{n}
	}
	for _, kid := range n.Kids {
		list = append(list, refusals(kid)...)
	}
	return list
}
