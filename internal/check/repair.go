package check

import (
	"context"
	"maps"
	"slices"

	"github.com/dojo/dojo/internal/repo/tree"
)

// An Objection is what is wrong with a repair. Its line is 0 if it is about the whole file.
type Objection struct {
	Path   string
	Line   int
	Reason string
}

// hidden says why rules can no longer report on a file of the tree, or returns "".
func hidden(ctx context.Context, t *tree.Tree, path string) (string, error) {
	if !t.Has(path) {
		return "the file was deleted or moved", nil
	}
	own, err := t.Authored(ctx)
	if err != nil {
		return "", err
	}
	generated, err := t.Generated(ctx, path)
	if err != nil {
		return "", err
	}
	if generated || !slices.ContainsFunc(own, func(f tree.File) bool { return f.Path == path }) {
		return "the file was made to look generated or vendored, or replaced by a symlink", nil
	}
	_, err = silences(ctx, t, path)
	if tree.Unreadable(err) {
		return err.Error(), nil
	}
	return "", err
}

// A Judge is asked about the findings of one file that rules can still see. It
// returns the reason for each that was not repaired, in order, and "" for the others.
type Judge func(ctx context.Context, base, head *tree.Tree, findings []Finding) ([]string, error)

// Repaired serves as a [Rule]'s Repaired. If the whole file was deleted or hidden from
// the rules, it objects without asking the judge.
func (judge Judge) Repaired(ctx context.Context, base, head *tree.Tree, findings []Finding) ([]Objection, error) {
	byPath := map[string][]Finding{}
	for _, f := range findings {
		byPath[f.Path] = append(byPath[f.Path], f)
	}
	var objections []Objection
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		why, err := hidden(ctx, head, path)
		reasons := slices.Repeat([]string{why}, len(byPath[path]))
		if err == nil && why == "" {
			reasons, err = judge(ctx, base, head, byPath[path])
		}
		if err != nil {
			return nil, err
		}
		for i, reason := range reasons {
			if reason != "" {
				objections = append(objections, Objection{path, byPath[path][i].Line, reason})
			}
		}
	}
	return objections, nil
}
