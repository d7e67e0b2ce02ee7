// Package stub reports functions that do nothing but fail as not implemented.
package stub

import (
	"context"
	_ "embed"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/outline"
)

var (
	//go:embed doc.md
	doc string
	//go:embed instructions.md
	instructions string
)

// Rule returns the rule STUB_IMPL.
func Rule() check.Rule {
	return check.Rule{
		Type:         "STUB_IMPL",
		Doc:          doc,
		Depth:        check.DepthFull,
		Pure:         true,
		Subject:      "Implement the stubs in {path}",
		Instructions: instructions,
		Scope:        outline.Scope,
		Run:          run,
		Repaired:     check.Judge(outline.Judge).Repaired,
	}
}

func run(ctx context.Context, pass *check.Pass) error {
	return outline.Report(ctx, pass, map[outline.Gap]string{
		outline.Stub: "is a stub: it only fails as not implemented",
	})
}
