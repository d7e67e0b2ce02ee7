package staleimpl

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/chain"
	"github.com/dojo/dojo/internal/check/link"
	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var sourcePath = lazy.New(`^(?:\./)?((?:[\w.-]+/)*[\w-][\w.-]*\.\w+)(?::[\w.()-]+)?$`)

// reportLayout reports the source files that a chain's IMPLEMENTATION document lists and the tree lacks.
func reportLayout(ctx context.Context, pass *check.Pass) error {
	filter := func(name string) bool {
		if chain.Kind(name) != "IMPLEMENTATION" {
			return false
		}
		// Any repository may have a lone IMPLEMENTATION.md.
		return path.Base(name) != "IMPLEMENTATION.md" || chain.All(pass.Tree.Files())[path.Dir(name)] != nil
	}
	return pass.Each(ctx, filter, func(ctx context.Context, name string) error {
		missing, err := missingFiles(ctx, pass.Tree, name)
		if len(missing) == 0 {
			return err
		}
		if missing, err = link.Current(ctx, pass.Tree, name, missing); err != nil {
			return err
		}
		history, err := pass.Tree.History(ctx)
		if err != nil && !tree.NoHistory(err) {
			return err
		}
		for _, m := range missing {
			if history != nil && strings.Contains(m.Text, "/") {
				if _, removed := history.Removal(m.Text); removed {
					continue // BROKEN_IMPL_LINK reports it, and knows where it went
				}
			}
			message := m.Text + " is given as part of the implementation, and there is no such file"
			pass.Report(check.Finding{Path: name, Line: m.Line, Key: m.Text, Message: message})
		}
		return nil
	})
}

// missingFiles lists the source files that a document names and no path ends
// in. If it names none that exists it is a plan, and gives nothing.
func missingFiles(ctx context.Context, t *tree.Tree, name string) ([]link.Mention, error) {
	named, err := tree.Derive(ctx, t, name, "sources", func(src []byte) ([]link.Mention, error) {
		var named []link.Mention
		for l := range markdown.Lines(string(src)) {
			for at, code := range l.Code() {
				if m := sourcePath.FindStringSubmatch(code); m != nil && !l.Fenced && chain.IsSource(m[1]) && !strings.Contains(l.Text, "IMPL:") {
					named = append(named, link.Mention{Text: m[1], Start: at, Line: l.Number})
				}
			}
		}
		return named, nil
	})
	if err != nil {
		return nil, err
	}
	var missing []link.Mention
	for _, m := range named {
		if slices.ContainsFunc(t.Files(), func(f tree.File) bool { return f.Path == m.Text || strings.HasSuffix(f.Path, "/"+m.Text) }) {
			continue
		}
		if ignored, err := t.Ignored(ctx, m.Text); err != nil {
			return nil, err
		} else if !ignored && !t.Opaque(m.Text) && !product.MatchString(m.Text) {
			missing = append(missing, m)
		}
	}
	if len(missing) == len(named) {
		return nil, nil
	}
	return missing, nil
}

// product matches names such as Node.js.
var product = lazy.New(`^[A-Z][a-z0-9]*\.js$`)
