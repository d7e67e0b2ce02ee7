package suite

import (
	"math"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// meanings gives the condition that each assertion demands of its operands a
// and b. The names are in lower case, without "assert", "to", "be" or "is", and
// the first word of a line is the condition.
const meanings = `
a        - ok true truthy that
!a       false falsy
a==b     equal equals eq equalto equalvalues exactly strictequal deepequal deepstrictequal eql arrayequals listequal dictequal setequal tupleequal sequenceequal multilineequal iterableequals
a!=b     ne notequal notequals notequalto notstrictequal notdeepequal notdeepstrictequal
a<b      less lessthan below lt
a<=b     lessequal lessorequal lessthanorequal lessthanorequalto atmost most lte
b<a      greater greaterthan above gt
b<=a     greaterequal greaterorequal greaterthanorequal greaterthanorequalto atleast least gte
a==nil   nil null none noerror nilerror iferror
a!=nil   notnil notnull notnone error defined exist
a∈b      in
a∉b      notin
b∈a      contain contains include includes
b∉a      notcontains doesnotcontain
len      len length lengthof havelength havelengthof hassize
≈        almostequal closeto indelta
same     same sameas sameinstanceas
`

// meaning returns the condition that an assertion demands, or nil if the name or the operands are not the usual ones.
func meaning(word string, args []*term) *term {
	var form string
	for line := range strings.Lines(meanings) {
		if names := strings.Fields(line); len(names) > 0 && slices.Contains(names[1:], word) {
			form = names[0]
		}
	}
	if form == "" || len(args) == 0 || len(args) == 1 && (strings.Contains(form, "b") || form[0] != 'a' && form != "!a") {
		return nil
	}
	a, b := args[0], args[min(1, len(args)-1)]
	switch form {
	case "a":
		return a
	case "!a":
		return not(a)
	case "a==nil", "a!=nil":
		return operate(form[1:3], a, name("nil"))
	case "len":
		return op("==", newTerm(syntax.Call, "", name("len"), a), b)
	case "same":
		return operate("is", a, b)
	case "≈":
		return op("≈", a, b, tolerance(word, args[2:]))
	}
	if form[0] == 'b' {
		a, b = b, a
	}
	return operate(strings.NewReplacer("∈", "in", "∉", "not in").Replace(form[1:len(form)-1]), a, b)
}

// tolerance returns how far apart two values may be, given an assertion's further arguments.
func tolerance(word string, rest []*term) *term {
	keywords := list(rest...)
	if delta := keywords.entry("delta"); delta != nil {
		return delta
	}
	digits := keywords.entry("places")
	if len(rest) > 0 && !rest[0].is(syntax.Pair) && !rest[0].is(syntax.String) {
		if digits = rest[0]; word == "indelta" || strings.Contains(digits.text, ".") {
			return digits
		}
	} else if digits == nil {
		digits = num(map[string]float64{"almostequal": 7, "closeto": 2}[word])
	}
	if n, ok := digits.number(); ok {
		return num(math.Pow(10, -n) / 2)
	}
	return op("digits", digits)
}

var (
	asserts  = lazy.New(`(?i)(?:^|\.)(?:(?:debug_)?assert\w*|require)(?:\.|$)|^t\.(?:is|not|ok|true|false|truthy|falsy|equal|deepEqual|throws)$`)
	raises   = lazy.New(`^(?:raises|throw|rejects|panics|warns)`)
	starts   = lazy.New(`(?:^|\.)(?:expect(?:\.soft|\.poll)?|assertThat|assertWithMessage\.that)$`)
	takesOne = lazy.New(`^(?:not)?(?:empty|zero|positive|negative)$`)
	takesTwo = lazy.New(`^(?:not|doesnot)?(?:match|regexp?|erroris|erroras|errorcontains|equalerror|elementsmatch|countequal|isinstance|instanceof|jsoneq|subset)$`)
	filler   = lazy.New(`^(?:debug)?(?:assert|require)?(?:to)?(?:be)?`)
)

// assertion traces a call of an assertion function. It returns nil for any other.
func (r *tracer) assertion(n *syntax.Node, callee *term, args []*term) *term {
	dotted, dialect := strings.Join(callee.words(), "."), r.scope.file.dialect
	if starts.MatchString(dotted) && (callee.global() || callee.last() == "that") && len(args) > 0 && (len(args) == 1 || dialect == syntax.JavaScript) {
		return op("subject", r.release(args[0], "assertion"))
	}
	if !asserts.MatchString(dotted) && dotted != "pytest.raises" && dotted != "pytest.warns" || callee.last() == "assertWithMessage" || strings.HasPrefix(callee.last(), "Assertion") {
		return nil
	}
	word := filler.ReplaceAllString(plain(callee.last()), "")
	if word == "all" {
		for _, arg := range args {
			if arg.fn != nil {
				r.invoke(arg.fn, nil, nil)
			}
		}
		return name("nil")
	}
	if result := r.attempt(n, word, args); result != nil {
		return result
	}
	args = r.operands(dialect, dotted, args)
	if word == "rejects" || word == "doesnotreject" {
		defer r.promise(len(r.steps))
	}
	return r.conclude(n, word, args, strings.Contains(dotted, "strict"))
}

// attempt reads assertRaises(E, f, x) and assertThrows(E, () -> f(x)) as a block that must raise. It returns nil for any other.
func (r *tracer) attempt(n *syntax.Node, word string, args []*term) *term {
	i := map[string]int{"raises": 1, "raisesregex": 2, "throws": 1}[word]
	if dialect := r.scope.file.dialect; i == 0 || len(args) <= i || args[i].is(syntax.Pair) || dialect != syntax.Python && (dialect != syntax.Java || args[i].fn == nil) {
		return nil
	}
	return r.expectError(n, args[:i], func() {
		if args[i].fn != nil {
			r.perform(n, r.invoke(args[i].fn, args[i+1:], nil))
		} else {
			r.perform(n, newTerm(syntax.Call, "", args[i:]...))
		}
	})
}

// operands drops what an assertion takes beside the values that it compares.
func (r *tracer) operands(dialect syntax.Dialect, dotted string, args []*term) []*term {
	var operands []*term
	for i, arg := range args {
		handle := i == 0 && dialect == syntax.Go && (arg.last() == "t" || arg.last() == "T")
		if !handle && (!arg.is(syntax.Pair) || arg.kids[0].text != "msg") {
			operands = append(operands, r.release(arg, "assertion"))
		}
	}
	// JUnit 4 puts the message first.
	arity := 1
	if strings.Contains(dotted, "Equals") || strings.Contains(dotted, "Same") {
		arity = 2
	}
	if dialect == syntax.Java && len(operands) > arity && !strings.Contains(dotted, "jupiter") && isText(operands[0]) &&
		(strings.Contains(dotted, ".Assert.") || !isText(operands[len(operands)-1])) {
		return operands[1:]
	}
	return operands
}

func isText(t *term) bool {
	return t.is(syntax.String) || t.is(syntax.Op, "format") || t.is(syntax.Op, "+") && slices.ContainsFunc(t.kids, isText)
}

// conclude demands what an assertion means.
func (r *tracer) conclude(n *syntax.Node, word string, args []*term, strict bool) *term {
	if raises.MatchString(word) {
		t := op("raises", args...)
		r.demand(n, t)
		return t
	}
	return r.demand(n, r.condition(word, args, strict))
}

func (r *tracer) condition(word string, args []*term, strict bool) *term {
	dialect := r.scope.file.dialect
	switch {
	case word == "" || word == "strict":
		word = "-"
	case word == "is" && dialect == syntax.Python:
		word = "same"
	case word == "is":
		word = "equal"
	case word == "equals" && len(args) > 2 && !isText(args[2]) && !args[2].is(syntax.Op, "func"):
		word = "indelta"
	}
	t := meaning(strings.TrimPrefix(word, "is"), args)
	switch {
	case t == nil || word == "that" && len(args) > 1:
		// Whatever follows the operands is a message.
		if takesOne.MatchString(word) {
			args = args[:min(1, len(args))]
		} else if takesTwo.MatchString(word) {
			args = args[:min(2, len(args))]
		}
		return op(word, args...)
	case dialect == syntax.JavaScript && !strict && (word == "equal" || word == "deepequal") && t.is(syntax.Op, "=="):
		return op("~=", t.kids...)
	case dialect != syntax.JavaScript && dialect != syntax.Python && t.is(syntax.Op, "=="):
		// Where types are fixed, to be true is to equal true.
		for i, kid := range t.kids {
			if kid.is(syntax.Name, "true") && !kid.fixed {
				return t.kids[1-i]
			} else if kid.is(syntax.Name, "false") && !kid.fixed {
				return not(t.kids[1-i])
			} else if parts := variant(t.kids[1-i], kid); parts != nil {
				return parts
			}
		}
	}
	return t
}

// variant reads a comparison with Rust's Some, Ok, None or Err as what unwrapping would demand. It returns nil for any other.
func variant(result, wanted *term) *term {
	succeeds := op("succeeds", result)
	switch {
	case wanted.is(syntax.Name, "None"):
		return not(succeeds)
	case !wanted.is(syntax.Call) || len(wanted.kids) != 2:
	case wanted.kids[0].is(syntax.Name, "Some", "Ok"):
		return op("&&", succeeds, op("==", result, wanted.kids[1]))
	case wanted.kids[0].is(syntax.Name, "Err"):
		return op("&&", not(succeeds), op("==", op("error", result), wanted.kids[1]))
	}
	return nil
}

// fluent takes expect(x).not.toBe apart into x and the words after it.
func fluent(t *term) (subject *term, words []string) {
	for ; t.is(syntax.Member); t = t.kids[0] {
		words = append([]string{t.text}, words...)
	}
	if !t.is(syntax.Op, "subject") {
		return nil, nil
	}
	return t.kids[0], words
}

var verdicts = lazy.New(`^(?:to|is|has|contain|does|starts|ends|matches|equal|eql|be|have|include|throw)`)

// matcher traces one link of a fluent assertion, and returns what the next link applies to.
func (r *tracer) matcher(n *syntax.Node, subject *term, words []string, args []*term) *term {
	for i, arg := range args {
		args[i] = r.release(arg, "assertion")
	}
	last := words[len(words)-1]
	if slices.Contains([]string{"as", "describedAs", "withFailMessage"}, last) {
		return op("subject", subject)
	} else if r.scope.file.dialect == syntax.Java && (!verdicts.MatchString(last) || strings.HasSuffix(last, "That")) {
		return op("subject", op(last, append([]*term{subject}, args...)...))
	}
	for _, word := range words {
		if word == "resolves" || word == "rejects" || word == "eventually" {
			defer r.promise(len(r.steps))
			subject = op(word, subject)
		}
	}
	word := filler.ReplaceAllString(plain(last), "")
	if word == "undefined" {
		word, args = "equal", []*term{name("undefined")}
	} else if last == "toBe" || last == "toStrictEqual" {
		// These ask for more than toEqual does, except of a literal.
		if word = "same"; len(args) == 1 && args[0].literal() {
			word = "equal"
		}
	}
	condition := op("raises", append([]*term{subject}, args...)...)
	if !raises.MatchString(word) {
		condition = r.condition(word, append([]*term{subject}, args...), true)
	}
	if slices.Contains(words, "not") {
		condition = not(condition)
	}
	r.demand(n, condition)
	return op("subject", subject)
}
