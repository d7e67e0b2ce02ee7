package untested

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/chain"
	"github.com/dojo/dojo/internal/repo/tree"
)

// readModules leaves a manifest that cannot be read to UNDOCUMENTED, which says so.
func readModules(ctx context.Context, t *tree.Tree) ([]chain.Module, error) {
	modules, err := chain.Modules(ctx, t)
	if tree.Unreadable(err) {
		return nil, nil
	}
	return modules, err
}

func reportModules(ctx context.Context, pass *check.Pass) error {
	if !asked(pass, chain.Manifest) {
		return nil
	}
	t := pass.Tree
	modules, err := readModules(ctx, t)
	for _, m := range modules {
		missing := slices.DeleteFunc(slices.Clone(m.Tests), func(pattern string) bool {
			name := path.Clean(pattern)
			return t.IsDir(name) || t.Has(name) || t.Opaque(name) || strings.HasPrefix(name, "../") ||
				slices.ContainsFunc(t.Files(), func(f tree.File) bool { return tree.Match([]string{pattern}, f.Path) })
		})
		if len(missing) > 0 {
			pass.Report(check.Finding{Path: chain.Manifest, Line: m.TestsLine, Key: m.Name, Message: fmt.Sprintf(
				"the module %s declares tests in %s, and there is nothing there", m.Name, strings.Join(missing, " and "))})
		}
	}
	return err
}
