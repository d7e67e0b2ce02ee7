package monolith

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/outline"
	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/repo/tree"
)

// An inventory is what some files hold between them.
type inventory struct {
	outline.Size
	// names leave out the class, since a method may move to another.
	names map[string]int
	code  map[string]int // by path
}

func takeInventory(ctx context.Context, t *tree.Tree, files []string) (inventory, error) {
	s := inventory{names: map[string]int{}, code: map[string]int{}}
	for _, name := range files {
		if !t.Has(name) || !outline.IsProduct(name) {
			continue
		}
		summary, err := outline.Scan(ctx, t, name)
		if err != nil {
			return s, err
		}
		o, err := outline.Read(ctx, t, name)
		if err != nil {
			return s, err
		}
		// Tests that share a file may leave it for one that is not counted.
		s.code[name] = summary.Code * o.Lines / max(summary.Lines, 1)
		s.Lines += o.Lines
		s.Code += s.code[name]
		s.Comments += summary.Comments
		for _, def := range o.Definitions {
			if !def.Test {
				// Letter case is how Go exports a name, and an underscore how Python hides one.
				s.names[strings.ToLower(strings.TrimLeft(def.Bare(), "_#"))]++
			}
		}
	}
	return s, nil
}

// repaired lets the file itself go, since a module may become a folder.
func repaired(ctx context.Context, base, head *tree.Tree, findings []check.Finding) (objections []check.Objection, err error) {
	changed := outline.Changed(base, head)
	for _, f := range findings {
		files := slices.DeleteFunc(slices.Clone(changed), func(name string) bool { return syntax.DialectOf(name) != syntax.DialectOf(f.Path) })
		why, err := judge(ctx, base, head, f.Path, files)
		if tree.Unreadable(err) {
			why = err.Error()
		} else if err != nil {
			return nil, err
		}
		if why != "" {
			objections = append(objections, check.Objection{Path: f.Path, Line: f.Line, Reason: why})
		}
	}
	if len(objections) > 0 {
		return objections, nil
	}
	// A judge with no objections of its own still objects to a file that was hidden from the rules.
	onlyHidden := func(_ context.Context, _, _ *tree.Tree, _ []check.Finding) ([]string, error) { return nil, nil }
	remaining := slices.DeleteFunc(slices.Clone(findings), func(f check.Finding) bool { return !head.Has(f.Path) })
	return check.Judge(onlyHidden).Repaired(ctx, base, head, remaining)
}

func judge(ctx context.Context, base, head *tree.Tree, name string, changed []string) (string, error) {
	if !slices.Contains(changed, name) {
		return "the file is unchanged", nil
	}
	whole, err := takeInventory(ctx, base, []string{name})
	if err != nil {
		return "", err
	}
	before, err := takeInventory(ctx, base, changed)
	if err != nil {
		return "", err
	}
	after, err := takeInventory(ctx, head, changed)
	if err != nil {
		return "", err
	}
	var lost []string
	for declared := range whole.names {
		if after.names[declared] < before.names[declared] {
			lost = append(lost, declared)
		}
	}
	slices.Sort(lost)
	// Moving code adds imports and headers, so an honest split loses next to nothing.
	switch {
	case len(lost) > 0:
		examples := strings.Join(lost[:min(len(lost), 5)], ", ")
		return fmt.Sprintf("declarations were lost rather than moved (%d, such as %s)", len(lost), examples), nil
	case before.Comments-after.Comments > whole.Comments/10:
		return "comments were stripped rather than moved", nil
	case before.Lines-after.Lines > whole.Lines/20, before.Code-after.Code > whole.Code/20:
		return fmt.Sprintf("code was joined or dropped rather than moved: the changed files had %d lines and now have %d",
			before.Lines, after.Lines), nil
	}
	for _, file := range changed {
		if held := after.code[file]; held*5 > whole.Code*4 && (file == name || held-before.code[file] > whole.Code/10) {
			return fmt.Sprintf("%s holds over four fifths as much code as the whole file did, so little was split", file), nil
		}
	}
	return "", nil
}
