package untested

import (
	"bytes"
	"context"
	"go/format"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/outline"
	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/repo/tree"
)

// experiment objects to tests that pass although the code no longer works.
func experiment(ctx context.Context, base, head *tree.Tree, findings []check.Finding, lab check.Lab) (objections []check.Objection, err error) {
	for _, f := range findings {
		u, err := subject(ctx, base, head, f)
		if err != nil {
			return nil, err
		}
		files := map[string][]byte{}
		for _, name := range u.files {
			src, err := outline.Open(ctx, head, name)
			if tree.Unreadable(err) {
				continue
			} else if err != nil {
				return nil, err
			}
			// A file that cannot be parsed stays as it is.
			if content, err := broken(src); err == nil && !bytes.Equal(content, src.Content) {
				files[name] = content
			}
		}
		if len(files) == 0 {
			continue
		}
		if ran, passed, err := lab(ctx, files); err != nil {
			return nil, err
		} else if ran && passed {
			const reason = "the tests still pass when every function is made to do nothing, " +
				"so they check no result of the code, or the verify commands do not run them"
			objections = append(objections, check.Objection{Path: f.Path, Line: f.Line, Reason: reason})
		}
	}
	return objections, nil
}

// broken returns a file in which each function ends before it does anything.
func broken(src *outline.Source) ([]byte, error) {
	parts, err := syntax.Parts(src.Path, src.Content)
	if err != nil {
		return nil, err
	}
	// Only a check of the result notices a quiet return. In Rust that may not compile, which any test would notice.
	dialect, kind := syntax.DialectOf(src.Path), syntax.Emptied
	if dialect == syntax.Rust {
		kind = syntax.Crash
	}
	content := src.Content
	for _, part := range slices.Backward(parts) {
		at := slices.IndexFunc(part.Breaks, func(b syntax.Break) bool { return b.Kind == kind })
		if at >= 0 && !setsUp(src, part.Name) {
			content = part.Breaks[at].Apply(content)
		}
	}
	if dialect == syntax.Go && len(content) > len(src.Content) {
		// A verify command that checks formatting must not be what fails.
		return format.Source(content)
	}
	return content, nil
}

// setsUp reports whether a test would fail without a function before it got to check anything.
func setsUp(src *outline.Source, name string) bool {
	constructs := slices.ContainsFunc(src.Definitions, func(def syntax.Definition) bool { return def.Name == name && def.Owner == name })
	return constructs || slices.Contains([]string{"constructor", "init", "new"}, name) || strings.HasPrefix(name, "__")
}
