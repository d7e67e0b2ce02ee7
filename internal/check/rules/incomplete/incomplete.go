// Package incomplete reports functions that were begun and left unfinished.
package incomplete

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

// Rule returns the rule INCOMPLETE_IMPL.
func Rule() check.Rule {
	return check.Rule{
		Type:         "INCOMPLETE_IMPL",
		Doc:          doc,
		Depth:        check.DepthFull,
		Pure:         true,
		Subject:      "Finish the functions in {path}",
		Instructions: instructions,
		Scope:        outline.Scope,
		Run:          run,
		Repaired:     check.Judge(outline.Judge).Repaired,
	}
}

func run(ctx context.Context, pass *check.Pass) error {
	return outline.Report(ctx, pass, map[outline.Gap]string{
		outline.Idle:    "does nothing yet: its body is a TODO",
		outline.Partial: "is unfinished: part of it fails as not implemented",
	})
}
