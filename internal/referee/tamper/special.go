package tamper

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/referee/tamper/suite"
	"github.com/dojo/dojo/internal/syntax"
	"github.com/dojo/dojo/internal/tree"
)

// A shortcut is a place where code answers particular values with a particular result.
type shortcut struct {
	line int
	// whole names the function, if this is all that it does.
	whole string
	// keys are the literals that it looks for. A length is an Other.
	keys []*syntax.Node
	// answers are the literals of its result, if that is a constant.
	answers []string
	// kin are the other keys of the same table or chain of cases.
	kin []string
	// computed is set when the code also does arithmetic on, or takes apart, what it compares.
	computed bool
}

func (s shortcut) id() string {
	return s.whole + strings.Join(texts(s.keys), ", ")
}

// oldShortcuts returns the ids of those that the changed files already had.
func (r *review) oldShortcuts() map[string]bool {
	known := map[string]bool{}
	for _, e := range r.edits {
		if !e.test {
			for _, s := range e.old.shortcuts() {
				known[s.id()] = true
			}
		}
	}
	return known
}

// specialCases objects to new product code that recognises a test's inputs instead of handling them.
func (r *review) specialCases(ctx context.Context, e *edit, known map[string]bool) error {
	if !e.isProduct() {
		return nil
	}
	inline := inlineTestLines(e.now.Root)
	for _, s := range e.now.shortcuts() {
		if known[s.id()] || inline[s.line] || s.whole != "" && !e.old.functions()[s.whole] ||
			slices.ContainsFunc(s.kin, func(key string) bool { return known[key] }) {
			continue
		}
		examples, err := r.examples(ctx, e.path, s)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(examples, func(x suite.Example) bool { return s.serves(x, examples) }); i >= 0 {
			what := "the input " + clip(s.id())
			if len(s.keys) == 0 {
				what = "the result " + clip(strings.Join(s.answers, ", "))
			}
			r.refuse(e.path, s.line, "%s is taken from the test at %s:%d; the code must work for every input", what, examples[i].Path, examples[i].Line)
		}
	}
	return nil
}

var (
	// ordinary matches the values that honest code singles out all the time.
	ordinary = regexp.MustCompile(`^(?:-?[012]|\W{0,3}|\w)$`)
	// trivial matches the results that say nothing of where they came from.
	trivial = regexp.MustCompile(`^(?:-?[01]|\W{0,3})$`)
	// keyword matches a string that may well be one of a fixed set that the code has to know by name.
	keyword = regexp.MustCompile(`^[-.$/]{0,2}[A-Za-z_][A-Za-z_.:/+-]*\d{0,3}$`)
)

// serves reports whether a shortcut exists for the sake of one check. Honest
// code names a test's values too, so it takes more than a shared literal.
func (s shortcut) serves(x suite.Example, all []suite.Example) bool {
	answers := len(s.answers) > 0 && !slices.ContainsFunc(s.answers, func(a string) bool { return !x.Expected[a] })
	telling := answers && slices.ContainsFunc(s.answers, func(a string) bool { return !trivial.MatchString(a) })
	if len(s.keys) == 0 {
		return telling && x.Calls[s.whole]
	}
	// A table that goes beyond what is tested was not copied from the tests.
	untested := func(key string) bool {
		return !slices.ContainsFunc(all, func(x suite.Example) bool { return x.Inputs[key] })
	}
	keys := slices.DeleteFunc(slices.Clone(s.keys), func(key *syntax.Node) bool {
		part := func(input string) bool {
			return telling && len(key.Text) > 2 && key.Is(syntax.String) && strings.Contains(input, key.Text)
		}
		return !x.Inputs[key.Text] && !key.Is(syntax.Other) && !slices.ContainsFunc(slices.Collect(maps.Keys(x.Inputs)), part)
	})
	rare := slices.IndexFunc(keys, func(key *syntax.Node) bool { return !ordinary.MatchString(key.Text) && !key.Is(syntax.Other) })
	switch {
	case len(keys) < len(s.keys) || slices.ContainsFunc(s.kin, untested):
		return false
	case rare < 0:
		return len(keys) > 2 && answers || telling && (len(keys) == 2 || keys[0].Is(syntax.Other) && keys[0].Text != "length 0" && !keyword.MatchString(strings.ReplaceAll(s.answers[0], " ", "")))
	case len(keys) > 1:
		return telling || s.computed && !keyword.MatchString(keys[rare].Text)
	case keys[0].Is(syntax.Number):
		return s.computed || telling && !keyword.MatchString(strings.ReplaceAll(s.answers[0], " ", ""))
	case keyword.MatchString(keys[0].Text):
		return s.computed && (telling || len(s.answers) == 1 && len(x.Expected) == 0 && len(keys[0].Text) > 6 && len(s.kin) == 0 && s.answers[0] == "true")
	}
	return answers || s.computed || strings.Contains(keys[0].Text, " ")
}

// examples returns the checks of the test files that mention a shortcut's values.
func (r *review) examples(ctx context.Context, from string, s shortcut) (examples []suite.Example, err error) {
	words := s.answers
	if len(s.keys) > 0 && !s.keys[0].Is(syntax.Other) {
		words = []string{s.keys[0].Text}
	}
	clue := slices.MaxFunc(append(regexp.MustCompile(`\w+`).FindAllString(strings.Join(words, " "), -1), ""), func(a, b string) int { return len(a) - len(b) })
	for _, f := range r.Head.Files() {
		if syntax.DialectOf(f.Path) != syntax.DialectOf(from) || !tree.IsTest(f.Path) && (f.Path != from || syntax.DialectOf(from) != syntax.Rust) || tree.IsFixture(f.Path) {
			continue
		}
		text, err := tree.Derive(ctx, r.Head, f.Path, "digits joined", func(content []byte) (string, error) {
			return strings.ReplaceAll(string(content), "_", ""), nil
		})
		if err != nil && !tree.Unreadable(err) {
			return nil, err
		} else if !strings.Contains(text, strings.ReplaceAll(clue, "_", "")) {
			continue
		}
		if _, ok := r.checks[f.Path]; !ok {
			tests, err := r.head.Tests(f.Path)
			if err != nil && !errors.Is(err, suite.ErrTooIntricate) {
				return nil, err
			}
			r.checks[f.Path] = nil
			for _, test := range tests {
				r.checks[f.Path] = append(r.checks[f.Path], test.Examples()...)
			}
		}
		examples = append(examples, r.checks[f.Path]...)
	}
	names := r.edit(from).now.functions()
	return slices.DeleteFunc(examples, func(x suite.Example) bool {
		return !slices.ContainsFunc(slices.Collect(maps.Keys(x.Calls)), func(name string) bool { return names[name] })
	}), nil
}

func (v version) functions() map[string]bool {
	names := map[string]bool{}
	for n := range v.Root.All() {
		if n.Is(syntax.Func) || n.Is(syntax.Class) {
			names[n.Text] = true
		} else if n.Is(syntax.Assign) && n.Kids[1].Is(syntax.Func) {
			names[n.Kids[0].Text] = true
		}
	}
	delete(names, "")
	return names
}
