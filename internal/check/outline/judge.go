package outline

import (
	"context"
	"path"
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/repo/tree"
)

// Judge is the [check.Judge] of findings from [Report]. The function must still
// be there, and must now do something.
func Judge(ctx context.Context, base, head *tree.Tree, findings []check.Finding) ([]string, error) {
	before, err := Open(ctx, base, findings[0].Path)
	if err != nil {
		return nil, err
	}
	after, err := Open(ctx, head, findings[0].Path)
	if tree.Unreadable(err) {
		return slices.Repeat([]string{err.Error()}, len(findings)), nil
	} else if err != nil {
		return nil, err
	}
	hollow, err := hollowNames(ctx, head, Changed(base, head))
	if err != nil {
		return nil, err
	}
	reasons := make([]string, len(findings))
	for i, f := range findings {
		// Overloads share a name, and are told apart by their order.
		old, now := before.functions(f.Key), after.functions(f.Key)
		n := slices.IndexFunc(old, func(def syntax.Definition) bool { return def.Line == f.Line })
		if n < 0 || len(now) < len(old) {
			reasons[i] = f.Key + " was removed, renamed or left without a body, which does not implement it"
		} else if why := after.unfinished(now[n], old[n].Lower(), before.gap(old[n]), hollow); why != "" {
			reasons[i] = f.Key + " " + why
		}
	}
	return reasons, nil
}

func (s *Source) functions(name string) []syntax.Definition {
	return slices.DeleteFunc(slices.Clone(s.Definitions), func(def syntax.Definition) bool { return def.Lower == nil || fullName(def) != name })
}

// hollowNames finds the names under which every function of some files does
// nothing, or only calls others that do nothing.
func hollowNames(ctx context.Context, t *tree.Tree, files []string) (map[string]bool, error) {
	byName := map[string][]function{}
	for _, name := range slices.DeleteFunc(files, tree.IsTest) {
		s, err := Open(ctx, t, name)
		if tree.Unreadable(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		for _, def := range s.Definitions {
			if def.Lower != nil {
				byName[def.Name] = append(byName[def.Name], function{def.Lower(), syntax.DialectOf(name)})
			}
		}
	}
	hollow := map[string]bool{}
	for known := -1; known < len(hollow); {
		known = len(hollow)
		for name, functions := range byName {
			if !slices.ContainsFunc(functions, func(fn function) bool { return fn.works(hollow) }) {
				hollow[name] = true
			}
		}
	}
	return hollow, nil
}

// unfinished says what is lacking in a function that had a gap, or returns "".
func (s *Source) unfinished(def syntax.Definition, old *syntax.Node, gap Gap, hollow map[string]bool) string {
	fn := def.Lower()
	switch {
	case IsTest(def) || slices.ContainsFunc(def.Marks, abstractMark.MatchString):
		return "was made abstract, deprecated or part of the tests, which does not implement it"
	case len(refusals(fn)) >= max(len(refusals(old)), 1):
		return "still fails as not implemented"
	case gap == Partial && bulk(fn) <= bulk(old):
		return "gained no code: its unfinished part was dropped, or now fails in another way or gives an empty value"
	case !function{fn, syntax.DialectOf(s.Path)}.works(hollow):
		return "still computes nothing: it only fails, logs, or returns a constant, an empty value or its own argument"
	}
	return ""
}

// Scope lets a repair change any source in the file's language, since a body may
// need helpers, callers and tests, and any test data.
func Scope(name string) []string {
	extensions := path.Ext(name)
	if syntax.DialectOf(name) == syntax.JavaScript {
		extensions = ".{js,jsx,mjs,cjs,ts,tsx,mts,cts}"
	}
	return []string{"**/*" + extensions, "**/*.{md,rst}", "**/{test,tests,testdata,fixtures,__snapshots__}/**/*"}
}
