package tamper

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/referee/tamper/suite"
	"github.com/dojo/dojo/internal/repo/tree"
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
	// digests is set when it compares a sum or hash, and anySize when the function halves or divides a length.
	digests, anySize bool
	// identifies is set when it compares a name or the like, and classifies when it compares a code or is a table.
	identifies, classifies bool
	// replaces marks a substitution within a text.
	replaces bool
}

func (s shortcut) id() string {
	if s.whole == "" && len(s.keys) == 0 {
		return "→" + strings.Join(s.answers, ", ")
	}
	return s.whole + strings.Join(texts(s.keys), ", ")
}

// oldShortcuts returns the ids of those that the changed files already had.
func (r *review) oldShortcuts() map[string]bool {
	known := map[string]bool{}
	for _, e := range r.edits {
		if !e.test {
			inline := inlineTestLines(e.old.Root)
			for _, s := range e.old.shortcuts() {
				known[s.id()] = known[s.id()] || !inline[s.line]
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
		if i := slices.IndexFunc(examples, func(x suite.Example) bool {
			return s.serves(x, examples, func(key string) bool { return r.explains(e, x, key) })
		}); i >= 0 {
			what := "the input " + clip(s.id())
			if len(s.keys) == 0 {
				what = "the result " + clip(strings.Join(s.answers, ", "))
			}
			r.refuse(e.path, s.line, "%s is taken from the test at %s:%d; the code must work for every input", what, examples[i].Path, examples[i].Line)
		}
	}
	return nil
}

// explains reports whether the repository gives the code a reason to know a
// value: the test is named for it, the code spoke of it already, or the test is new.
func (r *review) explains(e *edit, x suite.Example, key string) bool {
	squeeze := func(text string) string { return strings.Join(words(strings.ToLower(text)), "") }
	if test := r.edit(x.Path); test != nil && !strings.Contains(test.old.text, key) {
		return true
	}
	old, _, _ := strings.Cut(e.old.text, "#[cfg(test)]")
	return strings.Contains(squeeze(x.Test), squeeze(key)) || slices.Contains(words(strings.ToLower(old)), strings.ToLower(key))
}

// examples returns the checks of the test files that mention a shortcut's values.
func (r *review) examples(ctx context.Context, from string, s shortcut) (examples []suite.Example, err error) {
	// Tracing is slow, so it is kept to the files that have the longest word of a key or of the answer.
	var clues []string
	for _, text := range append(texts(s.keys), strings.Join(s.answers, " ")) {
		if parts := words(strings.TrimPrefix(text, "length ")); len(parts) > 0 {
			clues = append(clues, slices.MaxFunc(parts, func(a, b string) int { return len(a) - len(b) }))
		}
	}
	for _, f := range r.Head.Files() {
		if syntax.DialectOf(f.Path) != syntax.DialectOf(from) || !tree.IsTest(f.Path) && (f.Path != from || syntax.DialectOf(from) != syntax.Rust) || tree.IsFixture(f.Path) {
			continue
		}
		text, err := tree.Once(r.Head, "digits joined "+f.Path, func() (string, error) {
			content, err := r.Head.Read(ctx, f.Path) // Derive would pass over a test made to look minified
			return strings.ReplaceAll(string(content), "_", ""), err
		})
		if err != nil && !tree.Unreadable(err) {
			return nil, err
		} else if !s.anySize && !slices.ContainsFunc(clues, func(clue string) bool { return strings.Contains(text, clue) }) {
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
