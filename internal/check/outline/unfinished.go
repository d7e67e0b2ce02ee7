package outline

import (
	"context"
	"path"
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// Report gives advice on each function that has one of the gaps, in the words
// that follow its name.
func Report(ctx context.Context, pass *check.Pass, wording map[Gap]string) error {
	return pass.Each(ctx, IsProduct, func(ctx context.Context, name string) error {
		summary, err := Scan(ctx, pass.Tree, name)
		if err != nil || !summary.Suspect {
			return err
		}
		outline, err := Read(ctx, pass.Tree, name)
		if err != nil {
			return err
		}
		for _, def := range outline.Definitions {
			if wording[def.Gap] == "" {
				continue
			}
			twin, err := hasTwin(ctx, pass.Tree, name, def.Name)
			if err != nil {
				return err
			}
			if !twin {
				message := def.Name + " " + wording[def.Gap]
				pass.Report(check.Finding{Tier: check.Advice, Path: name, Line: def.Line, Key: def.Name, Message: message})
			}
		}
		return nil
	})
}

var platformFile = lazy.New(`_(?:aix|android|darwin|dragonfly|\w+bsd|illumos|ios|js|linux|plan9|solaris|wasip1|windows|zos|` +
	`386|amd64|arm|arm64|loong64|mips\w*|ppc64\w*|riscv64|s390x|wasm)\.go$`)

// hasTwin reports whether a Go function stands in for one that other builds get.
func hasTwin(ctx context.Context, t *tree.Tree, name, function string) (bool, error) {
	constrained := func(name string) bool {
		summary, _ := Scan(ctx, t, name) // what cannot be read is no twin
		return summary.Constrained || platformFile.MatchString(name)
	}
	if !constrained(name) {
		return false, nil
	}
	for _, f := range t.Under(path.Dir(name)) {
		if f.Path == name || path.Dir(f.Path) != path.Dir(name) || path.Ext(f.Path) != ".go" || !constrained(f.Path) {
			continue
		}
		other, err := Read(ctx, t, f.Path)
		if err != nil && !tree.Unreadable(err) {
			return false, err
		}
		if slices.ContainsFunc(other.Definitions, func(d Definition) bool { return d.Name == function }) {
			return true, nil
		}
	}
	return false, nil
}
