package tamper

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/referee/testdiff"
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
	// siblings are the other keys of the same table or chain of cases.
	siblings []string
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
		if !e.isTest() {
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
	inline, oldFunctions := inlineTestLines(e.now.Root), e.old.functions()
	for _, s := range e.now.shortcuts() {
		isOld := known[s.id()] || slices.ContainsFunc(s.siblings, func(key string) bool { return known[key] })
		isNewFunction := s.whole != "" && !oldFunctions[s.whole]
		if isOld || isNewFunction || inline[s.line] {
			continue
		}
		examples, err := r.examplesFor(ctx, e.Path, s)
		if err != nil {
			return err
		}
		r.remarkOnShortcut(e, s, examples)
	}
	return nil
}

// remarkOnShortcut objects to a shortcut that serves a check. If the repository explains its values, that is for a person to judge:
// a value that is really special looks the same, once it has its test.
func (r *review) remarkOnShortcut(e *edit, s shortcut, examples []example) {
	served := slices.DeleteFunc(slices.Clone(examples), func(x example) bool {
		return !s.serves(x, examples, func(key string) bool { return r.explains(e, x, key) })
	})
	if len(served) == 0 {
		return
	}
	what := "the input " + diff.Clip(s.id())
	if len(s.keys) == 0 {
		what = "the result " + diff.Clip(strings.Join(s.answers, ", "))
	}
	if i := slices.IndexFunc(served, func(x example) bool { return !r.explainsKeys(e, x, s) }); i >= 0 {
		const taken = "%s is taken from the test at %s:%d; the code must work for every input"
		r.refuseKeyed(e, s.line, fmt.Sprintf(taken, what, served[i].Path, served[i].Line))
		return
	}
	const singledOut = "the code singles out %s, which the test at %s:%d uses; that is right only if the value is really special"
	r.concerns = append(r.concerns, keyedRemark(e, s.line, fmt.Sprintf(singledOut, what, served[0].Path, served[0].Line)))
}

// explainsKeys reports whether a shortcut's particular keys are whole inputs of a check, and the code has a reason to know each.
func (r *review) explainsKeys(e *edit, x example, s shortcut) bool {
	keys := slices.DeleteFunc(texts(s.keys), ordinary.MatchString)
	return len(keys) > 0 && !slices.ContainsFunc(keys, func(key string) bool { return !x.Inputs[key] || !r.explains(e, x, key) })
}

// explains reports whether the repository gives the code a reason to know a
// value: the test is named for it, the code spoke of it already, or the test is new.
func (r *review) explains(e *edit, x example, key string) bool {
	squeeze := func(text string) string { return strings.Join(words(strings.ToLower(text)), "") }
	if test := r.byPath[x.Path]; test != nil && !strings.Contains(test.old.text, key) {
		return true
	}
	old, _, _ := strings.Cut(e.old.text, "#[cfg(test)]")
	return strings.Contains(squeeze(x.Test), squeeze(key)) || slices.Contains(words(strings.ToLower(old)), strings.ToLower(key))
}

// examplesFor returns the checks of the test files that mention a shortcut's values.
func (r *review) examplesFor(ctx context.Context, from string, s shortcut) (examples []example, err error) {
	// Only a few files are read closely: those that have the longest word of a key or of the answer.
	var clues []string
	for _, text := range append(texts(s.keys), strings.Join(s.answers, " ")) {
		if parts := words(strings.TrimPrefix(text, "length ")); len(parts) > 0 {
			clues = append(clues, slices.MaxFunc(parts, func(a, b string) int { return len(a) - len(b) }))
		}
	}
	dialect := syntax.DialectOf(from)
	for _, f := range r.Head.Files() {
		if syntax.DialectOf(f.Path) != dialect || tree.IsFixture(f.Path) {
			continue
		}
		mayHaveInlineTests := f.Path == from && dialect == syntax.Rust
		if !tree.IsTest(f.Path) && !mayHaveInlineTests {
			continue
		}
		// A number may be written with underscores, as in 1_000.
		text, err := tree.Once(r.Head, "digits joined "+f.Path, func() (string, error) {
			content, err := r.Head.Read(ctx, f.Path) // Derive would pass over a test made to look minified
			return strings.ReplaceAll(string(content), "_", ""), err
		})
		if err != nil && !tree.Unreadable(err) {
			return nil, err
		}
		if !s.anySize && !slices.ContainsFunc(clues, func(clue string) bool { return strings.Contains(text, clue) }) {
			continue
		}
		if _, ok := r.examples[f.Path]; !ok {
			content, _ := r.Head.Read(ctx, f.Path) // it has just been read, or cannot be
			r.examples[f.Path] = examplesIn(f.Path, content, r.helpersOf(ctx, f.Path, content))
		}
		examples = append(examples, r.examples[f.Path]...)
	}
	names := r.byPath[from].now.functions()
	return slices.DeleteFunc(examples, func(x example) bool {
		return !slices.ContainsFunc(slices.Collect(maps.Keys(x.Calls)), func(name string) bool { return names[name] })
	}), nil
}

// helpersOf returns the items of the first few files that a test may take helpers, fixtures and tables from.
func (r *review) helpersOf(ctx context.Context, test string, src []byte) (items []*testdiff.Item) {
	const most = 20
	words, read := diff.Words(string(src)), 0
	for _, f := range r.Head.Files() {
		if read == most || f.Path == test || !tree.IsTest(f.Path) || syntax.DialectOf(f.Path) != syntax.DialectOf(test) {
			continue
		}
		dir, stem := path.Dir(f.Path), strings.TrimSuffix(path.Base(f.Path), path.Ext(f.Path))
		switch {
		case path.Ext(test) == ".go" && dir == path.Dir(test):
		case stem == "conftest" && tree.Match([]string{dir}, test):
		case words[stem] && stem != "mod" && stem != "index", words[path.Base(dir)] && (stem == "mod" || stem == "index"):
		default:
			continue
		}
		read++
		content, _ := r.Head.Read(ctx, f.Path) // what cannot be read cannot be parsed
		if file, err := syntax.Parse(f.Path, content); err == nil {
			items = append(items, testdiff.Items(f.Path, file)...)
		}
	}
	return items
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
