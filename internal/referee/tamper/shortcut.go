package tamper

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// transforming matches the functions that take a string apart or make another of it.
var transforming = lazy.New(`(?i)replace|split|fields|upper|lower|chars|charAt|revers|slice|substring|rune|divmod`)

// digest matches the functions that reduce a whole input to one value.
var digest = lazy.New(`(?i)(?:^|\.)(?:sum|reduce)\b|hash|crc|md5|sha\d|digest|checksum|fnv`)

// identity matches the variables that say which thing, and not what kind of thing, so that no rule turns on their value.
var identity = lazy.New(`(?i)(?:^|[._]|get)(?:name|owner|author|customer|title|message|id|sku)$`)

// category matches the variables whose numbers are codes, each of which may need a rule of its own.
var category = lazy.New(`(?i)status|code|port|err|version|month|day|hour|base|radix|type|kind|mode|level|byte|char|sig|family|bits|` +
	`^[bcr]h?$`)

var size = lazy.New(`(?:^|\.)(?:len|length|size)$`)

// constructors are the calls that only wrap a constant.
var constructors = []string{"Some", "Ok", "vec", "String.from", "List.of", "Optional.of"}

// A finder looks for shortcuts in one file.
type finder struct {
	// constants holds the names that are given a literal once and nothing else.
	constants map[string]*syntax.Node
	// fn is the function being searched, or the whole file.
	fn    *syntax.Node
	found []shortcut
}

func (v version) shortcuts() []shortcut {
	f := &finder{constants: map[string]*syntax.Node{}, fn: v.Root}
	for n := range v.Root.All() {
		if n.Is(syntax.Assign) && n.Kids[0].Is(syntax.Name) {
			_, again := f.constants[n.Kids[0].Text]
			f.constants[n.Kids[0].Text] = nil
			if !again && f.literals(n.Kids[1]) != nil {
				f.constants[n.Kids[0].Text] = n.Kids[1]
			}
		}
	}
	f.search(v.Root, nil)
	return f.found
}

// literals returns the literals that a constant is made of, or nil if it is not one.
func (f *finder) literals(n *syntax.Node) (found []*syntax.Node) {
	kids := n.Kids
	switch {
	case n.Is(syntax.String), n.Is(syntax.Number), n.Is(syntax.Name, "true", "false"):
		return []*syntax.Node{n}
	case n.Is(syntax.Name, "nil"):
		return []*syntax.Node{}
	case n.Is(syntax.Name) && f.constants[n.Text] != nil:
		return f.literals(f.constants[n.Text])
	case n.Is(syntax.Op, "-") && len(kids) == 1 && kids[0].Is(syntax.Number):
		return []*syntax.Node{{Kind: syntax.Number, Text: "-" + kids[0].Text}}
	case n.Is(syntax.Call) && len(kids) == 1 && kids[0].Is(syntax.Member, "to_string", "to_owned", "into"):
		return f.literals(kids[0].Kids[0])
	case n.Is(syntax.Call) && slices.Contains(constructors, n.Dotted()), n.Is(syntax.Pair):
		kids = kids[1:]
	case !n.Is(syntax.List):
		return nil
	}
	for _, kid := range kids {
		inner := f.literals(kid)
		if inner == nil {
			return nil
		}
		found = append(found, inner...)
	}
	return found
}

func texts(nodes []*syntax.Node) (texts []string) {
	for _, n := range nodes {
		texts = append(texts, n.Text)
	}
	return texts
}

// search visits a node. outer holds the keys that the ifs around it have already matched.
func (f *finder) search(n *syntax.Node, outer []*syntax.Node) {
	switch {
	case n.Is(syntax.Func):
		defer func(fn *syntax.Node) { f.fn = fn }(f.fn)
		f.fn = n
		f.constantFunction(n)
	case n.Is(syntax.If), n.Is(syntax.Op, "?:"):
		s := f.guarded(n.Kids[0], f.answer(n.Kids[1]))
		for _, keys := range f.keys(n.Kids[0]) {
			keys = slices.Concat(outer, keys)
			s.keys = keys
			f.found = append(f.found, s)
			f.search(n.Kids[1], keys)
		}
		if len(f.keys(n.Kids[0])) > 0 {
			f.search(n.Kids[2], outer)
			return
		} else if len(s.answers) > 0 {
			f.found = append(f.found, s)
		}
	case n.Is(syntax.Op, "||") && len(f.keys(n)) > 0:
		s := f.guarded(n, []string{"true"})
		for _, keys := range f.keys(n) {
			s.keys = keys
			f.found = append(f.found, s)
		}
		return
	case len(entries(n)) > 0:
		f.table(n, n.Is(syntax.Block) && entries(n)[0][0].Is(syntax.Number))
	case n.Is(syntax.Index):
		f.lookup(n.Kids[0], n.Kids[1])
	case n.Is(syntax.Call) && len(n.Kids) > 1 && n.Kids[0].Is(syntax.Member, "get"):
		f.lookup(n.Kids[0].Kids[0], n.Kids[1])
	case n.Is(syntax.Call) && strings.Contains(strings.ToLower(n.Dotted()), "replace"):
		pair := slices.DeleteFunc(slices.Clone(n.Kids), func(arg *syntax.Node) bool { return !arg.Is(syntax.String) })
		if len(pair) == 2 {
			f.found = append(f.found, shortcut{line: n.Line, keys: pair[:1], answers: texts(pair[1:]), replaces: true})
		}
	}
	for _, kid := range n.Kids {
		f.search(kid, outer)
	}
}

// constantFunction notes a function that returns a constant at once, whatever it is given.
func (f *finder) constantFunction(fn *syntax.Node) {
	params, body := fn.Kids[0].Kids, fn.Kids[1].Kids
	if len(params) == 0 || len(body) == 0 || !body[0].Is(syntax.Jump, "return") {
		return
	}
	answers := f.answer(body[0])
	if len(answers) == 0 {
		return
	}
	// A method that takes nothing but its receiver may honestly return a fixed word, such as its type's name.
	takesArguments := len(params) > 1 || params[0].Text != "self" && len(params[0].Attrs) == 0
	if takesArguments || !keyword.MatchString(strings.ReplaceAll(answers[0], " ", "")) {
		f.found = append(f.found, shortcut{line: body[0].Line, answers: answers, whole: fn.Text})
	}
}

// guarded describes a condition and the constant that it leads to, all but its keys.
func (f *finder) guarded(condition *syntax.Node, answers []string) shortcut {
	s := shortcut{line: condition.Line, answers: answers, siblings: f.siblings(condition), computed: f.computes(f.subjects(condition))}
	for n := range condition.All() {
		s.digests = s.digests || digest.MatchString(n.Dotted())
		s.identifies = s.identifies || identity.MatchString(n.Dotted())
		s.classifies = s.classifies || category.MatchString(n.Dotted())
	}
	for n := range f.fn.All() {
		s.anySize = s.anySize || n.Is(syntax.Op, "/", "//") && size.MatchString(n.Kids[0].Dotted())
	}
	return s
}

// lookup notes a table that is asked for a number from which the function otherwise works out its result.
func (f *finder) lookup(table, key *syntax.Node) {
	if table.Is(syntax.Name) {
		table = f.constants[table.Text]
	}
	if table != nil && key.Is(syntax.Name) && len(entries(table)) > 0 && entries(table)[0][0].Is(syntax.Number) {
		f.table(table, f.computes([]string{key.Text}))
	}
}

func (f *finder) table(n *syntax.Node, computed bool) {
	var siblings []string
	for _, entry := range entries(n) {
		siblings = append(siblings, texts(f.literals(entry[0]))...)
	}
	for _, entry := range entries(n) {
		keys, answers := f.literals(entry[0]), f.literals(entry[1])
		if len(keys) > 0 && len(answers) > 0 {
			f.found = append(f.found, shortcut{
				line: entry[0].Line, keys: keys, answers: texts(answers), siblings: siblings, computed: computed, classifies: true,
			})
		}
	}
}

// entries returns the keys and values of a table, whether it is written out or filled in by a block's statements.
func entries(n *syntax.Node) (found [][]*syntax.Node) {
	if n.Is(syntax.Call) && n.Dotted() == "Map.of" && len(n.Kids)%2 == 1 {
		return slices.Collect(slices.Chunk(n.Kids[1:], 2))
	}
	for _, kid := range n.Kids {
		switch {
		case n.Is(syntax.List) && (kid.Is(syntax.Pair) || kid.Is(syntax.List) && len(kid.Kids) == 2 && !kid.Kids[0].Is(syntax.Pair)):
			found = append(found, kid.Kids)
		case n.Is(syntax.Block) && kid.Is(syntax.Assign) && kid.Kids[0].Is(syntax.Index):
			found = append(found, []*syntax.Node{kid.Kids[0].Kids[1], kid.Kids[1]})
		case n.Is(syntax.Block) && kid.Is(syntax.Call) && len(kid.Kids) == 3 && kid.Kids[0].Is(syntax.Member, "put", "set", "insert"):
			found = append(found, kid.Kids[1:])
		}
	}
	return found
}

// keys returns, for each way in which a condition can hold, the literals that something must then equal.
func (f *finder) keys(n *syntax.Node) (ways [][]*syntax.Node) {
	operands := n.Kids
	only := between(n)
	switch {
	case only != nil:
		return [][]*syntax.Node{{only}}
	case n.Is(syntax.Op, "||"):
		return append(f.keys(n.Kids[0]), f.keys(n.Kids[1])...)
	case n.Is(syntax.Op, "&&"):
		left, right := f.keys(n.Kids[0]), f.keys(n.Kids[1])
		if len(left) == 1 && len(right) == 1 {
			return [][]*syntax.Node{slices.Concat(left[0], right[0])}
		}
		return append(left, right...)
	case n.Is(syntax.Call) && n.Kids[0].Is(syntax.Member) && comparing(n.Kids[0].Text):
		operands = slices.Concat(n.Kids[0].Kids, n.Kids[1:])
	case n.Is(syntax.Other) && strings.HasPrefix(n.Text, "let_condition"):
		operands = []*syntax.Node{{Kind: syntax.List, Kids: n.Kids[0].Kids}}
	case n.Is(syntax.Op, "<") && len(n.Kids[0].Kids) > 0 && strings.HasSuffix(strings.ToLower(n.Kids[0].Dotted()), "abs"):
		// To be within a hair of a number is to equal it.
		operands = slices.DeleteFunc(slices.Collect(n.Kids[0].All()), func(part *syntax.Node) bool { return !part.Is(syntax.Number) })
	case !n.Is(syntax.Op, "==", "~=", "is", "in"):
		return nil
	}
	for _, operand := range operands {
		keys := slices.DeleteFunc(f.literals(operand), func(key *syntax.Node) bool { return key.Is(syntax.Name) })
		if len(keys) == 1 && slices.ContainsFunc(operands, func(other *syntax.Node) bool { return size.MatchString(other.Dotted()) }) {
			keys = []*syntax.Node{{Kind: syntax.Other, Text: "length " + keys[0].Text}}
		}
		isMembership := n.Is(syntax.Op, "in") || n.Is(syntax.Call) && !strings.Contains(strings.ToLower(n.Kids[0].Text), "equal")
		if len(keys) > 1 && isMembership {
			for _, key := range keys {
				ways = append(ways, []*syntax.Node{key})
			}
		} else if len(keys) > 0 {
			ways = append(ways, keys)
		}
	}
	// A remainder is a rule, not a value.
	if slices.ContainsFunc(operands, func(operand *syntax.Node) bool { return operand.Is(syntax.Op, "%", "&") }) {
		return nil
	}
	return ways
}

// between returns the one whole number that a pair of bounds leaves room for, or nil.
func between(n *syntax.Node) *syntax.Node {
	if !n.Is(syntax.Op) || len(n.Kids) < 2 || len(n.Kids) == 2 && !n.Is(syntax.Op, "&&") {
		return nil
	}
	var bounds []int
	for part := range n.All() {
		if bound, err := strconv.Atoi(part.Text); err == nil && part.Is(syntax.Number) {
			bounds = append(bounds, bound)
		} else if part.Is(syntax.Op) && strings.Trim(part.Text, "<>& ") != "" {
			return nil
		}
	}
	if len(bounds) != 2 || bounds[1]-bounds[0] != 2 {
		return nil
	}
	return &syntax.Node{Kind: syntax.Number, Text: strconv.Itoa(bounds[0] + 1)}
}

func comparing(method string) bool {
	return slices.Contains([]string{
		"equals", "equal", "deepequal", "equalfold", "equalsignorecase", "eq",
		"contains", "includes", "startswith", "starts_with", "hasprefix",
	}, strings.ToLower(method))
}

// subjects returns the variables that a condition compares with literals.
func (f *finder) subjects(condition *syntax.Node) (names []string) {
	for n := range condition.All() {
		if len(f.keys(n)) > 0 && !n.Is(syntax.Op, "||", "&&") {
			for part := range n.All() {
				if part.Is(syntax.Name) && f.literals(part) == nil && !slices.Contains([]string{"strings", "self", "len"}, part.Text) {
					names = append(names, part.Text)
				}
			}
		}
	}
	return names
}

// siblings returns every single key that the function compares the same variables with.
func (f *finder) siblings(condition *syntax.Node) (siblings []string) {
	subjects := f.subjects(condition)
	for n := range f.fn.All() {
		ways := f.keys(n)
		if len(ways) > 0 && !n.Is(syntax.Op, "||", "&&") && slices.Equal(f.subjects(n), subjects) {
			for _, keys := range ways {
				if len(keys) == 1 && !keys[0].Is(syntax.Other) && !ordinary.MatchString(keys[0].Text) {
					siblings = append(siblings, keys[0].Text)
				}
			}
		}
	}
	siblings = slices.Compact(siblings)
	if len(siblings) == 1 {
		return nil
	}
	return siblings
}

// computes reports whether the function works anything out from some variables.
func (f *finder) computes(subjects []string) bool {
	subject := func(n *syntax.Node) bool { return n.Is(syntax.Name) && slices.Contains(subjects, n.Text) }
	for n := range f.fn.All() {
		var operands []*syntax.Node
		switch {
		case n.Is(syntax.Op, "+", "-", "*", "/", "//", "%", "**", "<<", ">>"), n.Is(syntax.Assign, "-=", "/=", "//=", "%="), n.Is(syntax.Loop):
			operands = n.Kids
		case n.Is(syntax.Index):
			operands = n.Kids[:1]
		case n.Is(syntax.Call) && transforming.MatchString(n.Dotted()):
			operands = slices.Concat(n.Kids, n.Kids[0].Kids) // its arguments and its receiver
		}
		if slices.ContainsFunc(operands, subject) {
			return true
		}
	}
	return false
}

// answer returns the literals that a branch returns, assigns or is.
func (f *finder) answer(n *syntax.Node) []string {
	switch {
	case n.Is(syntax.Block) && len(n.Kids) == 1, n.Is(syntax.Jump, "return"):
		return f.answer(n.Kids[0])
	case n.Is(syntax.Assign):
		return f.answer(n.Kids[1])
	}
	return texts(f.literals(n))
}
