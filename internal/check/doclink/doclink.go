// Package doclink reports dead links, images and anchors in documentation.
package doclink

import (
	"context"
	_ "embed"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/link"
)

var (
	//go:embed doc.md
	doc string
	//go:embed instructions.md
	instructions string
)

// Rule returns the rule DOC_LINK_INTEGRITY.
func Rule() check.Rule {
	return check.Rule{
		Type:         "DOC_LINK_INTEGRITY",
		Doc:          doc,
		Depth:        check.DepthLinks,
		Subject:      "Fix dead links in {path}",
		Instructions: instructions,
		DocsOnly:     true,
		Run:          func(ctx context.Context, pass *check.Pass) error { return link.Report(ctx, pass, link.ToDoc) },
		Repaired:     check.Judge(link.Judge).Repaired,
	}
}
