package capability

import (
	"bytes"
	"context"
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/tree"
)

// hidden objects to changes that hide a file from a linter instead of repairing it.
// Suppression comments, and settings in a manifest, are the tamper gate's to find.
func hidden(ctx context.Context, base, head *tree.Tree, findings []check.Finding) (objections []string, _ error) {
	for _, f := range slices.Concat(base.Files(), head.Files()) {
		before, _ := base.Lookup(f.Path)
		if after, _ := head.Lookup(f.Path); before != after && configuresLinters(f.Path) {
			objections = append(objections, f.Path+": it decides what a check reports, so changing it is no repair")
		}
	}
	for _, f := range findings {
		before, err := base.Read(ctx, f.Path)
		if err != nil {
			continue // the finding is about a folder, or something that is missing
		}
		after, err := head.Read(ctx, f.Path)
		if err != nil && !tree.Unreadable(err) {
			return nil, err
		}
		generated, err := head.Generated(ctx, f.Path)
		if err != nil {
			return nil, err
		}
		// A file of a line or two may hold nothing but its findings.
		emptied := len(bytes.TrimSpace(after)) == 0 && bytes.Count(bytes.TrimSpace(before), []byte("\n")) >= len(findings)
		switch constraint := []byte("//go:build"); {
		case !head.Has(f.Path) || emptied:
			objections = append(objections, f.Path+": it was removed or emptied, not repaired")
		case generated || bytes.Contains(after, constraint) && !bytes.Contains(before, constraint):
			objections = append(objections, f.Path+": it was marked as generated or left out of the build, not repaired")
		}
	}
	slices.Sort(objections)
	return slices.Compact(objections), nil
}

func configuresLinters(name string) bool {
	return tree.Match([]string{
		Dir, mindDir, "**/.*ignore", "**/{.,}ruff.toml", "**/.golangci.*",
		"**/.eslintrc*", "**/eslint.config.*", "**/biome.json*",
		"**/.flake8", "**/{.,}pylintrc", "**/{.,}mypy.ini", "**/{.,}clippy.toml", "**/staticcheck.conf", "**/.rubocop*.yml",
		"**/.{shellcheck,stylelint}rc*", "**/.{markdown,yaml,hado}lint*", "**/.semgrep*",
	}, name)
}
