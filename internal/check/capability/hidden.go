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
func (c Check) hidden(ctx context.Context, base, head *tree.Tree, findings []check.Finding) (objections []check.Objection, _ error) {
	object := func(path, reason string) {
		if o := (check.Objection{Path: path, Reason: reason}); !slices.Contains(objections, o) {
			objections = append(objections, o)
		}
	}
	for _, f := range slices.Concat(base.Files(), head.Files()) {
		before, _ := base.Lookup(f.Path)
		if after, _ := head.Lookup(f.Path); before != after && c.isSettings(f.Path) {
			object(f.Path, "it decides what a check reports, so changing it is no repair")
		}
	}
	count := map[string]int{}
	for _, f := range findings {
		count[f.Path]++
	}
	for _, name := range check.Paths(findings) {
		if standIn := c.newStandIn(base, head, name); standIn != "" {
			object(standIn, c.linter.Name+" checks it in place of "+name+", which is then not repaired")
		}
		before, err := base.Read(ctx, name)
		if err != nil {
			continue // the finding is about a folder, or something that is missing
		}
		after, err := head.Read(ctx, name)
		if err != nil && !tree.Unreadable(err) {
			return nil, err
		}
		generated, err := head.Generated(ctx, name)
		if err != nil {
			return nil, err
		}
		// A file of a line or two may hold nothing but its findings.
		emptied := len(bytes.TrimSpace(after)) == 0 && bytes.Count(bytes.TrimSpace(before), []byte("\n")) >= count[name]
		constraint := []byte("//go:build")
		switch {
		case !head.Has(name) || emptied:
			object(name, "it was removed or emptied, not repaired")
		case generated || bytes.Contains(after, constraint) && !bytes.Contains(before, constraint):
			object(name, "it was marked as generated or left out of the build, not repaired")
		}
	}
	return objections, nil
}

// newStandIn returns a file that a change adds, and that the linter takes for another. It is "" if there is none.
func (c Check) newStandIn(base, head *tree.Tree, name string) string {
	if c.linter.StandIns == nil {
		return ""
	}
	for _, standIn := range c.linter.StandIns(name) {
		if head.Has(standIn) && !base.Has(standIn) {
			return standIn
		}
	}
	return ""
}

// isSettings reports whether a file configures the check's linter, or any that the command may run.
func (c Check) isSettings(name string) bool {
	return tree.Match(c.linter.Settings, name) || tree.Match([]string{
		Dir, mindDir, "**/.*ignore", "**/{.,}ruff.toml", "**/.golangci.*",
		"**/.eslintrc*", "**/eslint.config.*", "**/biome.json*",
		"**/.flake8", "**/{.,}pylintrc", "**/{.,}mypy.ini", "**/{.,}clippy.toml", "**/staticcheck.conf", "**/.rubocop*.yml",
		"**/.{shellcheck,stylelint}rc*", "**/.{markdown,yaml,hado}lint*", "**/.semgrep*",
	}, name)
}
