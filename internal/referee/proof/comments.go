package proof

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/repo/tree"
)

// withNewLinesAsComments returns a commit of the old code with the text of the new in it. A test that passes there only reads the source.
func (p *prover) withNewLinesAsComments(ctx context.Context, oldCode string) (commit string, err error) {
	commit = oldCode
	for _, f := range p.files {
		isSource := f.Role == diff.Code && tree.IsSource(f.Path)
		isEdited := f.Old.Regular() && f.New.Regular() && !f.Unread
		if !isSource || !isEdited || syntax.LineComment(f.Path) == "" {
			continue
		}
		// The commit has the file with the change's new names and inline tests.
		content, err := p.Repo.Run(ctx, "cat-file", "blob", oldCode+":"+f.Path)
		if err != nil {
			return "", err
		}
		content = slices.Concat(withCommentsInFunctions(f, content), []byte("\n"), asComments(f.Path, f.Added()))
		if commit, err = p.Replace(ctx, commit, f.Path, content); err != nil {
			return "", err
		}
	}
	return commit, nil
}

// withCommentsInFunctions gives each old function the lines that it gains, since a test may read the source of just one.
func withCommentsInFunctions(f diff.File, old []byte) []byte {
	changed, _, _ := changedFunctions(f) // what cannot be parsed has no functions
	gains := map[string][]diff.Line{}
	for _, line := range f.Added() {
		if i := slices.IndexFunc(changed, func(fn function) bool { return fn.holds(line.Number) }); i >= 0 {
			gains[changed[i].Name] = append(gains[changed[i].Name], line)
		}
	}
	lines := slices.Collect(bytes.Lines(old))
	functions, _ := functionsIn(f.Path, old)
	for _, fn := range functions {
		if fn.End > fn.Line {
			lines[fn.Line-1] = slices.Concat(lines[fn.Line-1], asComments(f.Path, gains[fn.Name]))
		}
	}
	// A function's first line may end inside a string.
	if commented := bytes.Join(lines, nil); syntax.SameCode(f.Path, old, commented) {
		return commented
	}
	return old
}

func asComments(name string, lines []diff.Line) (text []byte) {
	for _, line := range lines {
		text = fmt.Appendf(text, "%s new: %s\n\n", syntax.LineComment(name), line.Text)
	}
	return text
}
