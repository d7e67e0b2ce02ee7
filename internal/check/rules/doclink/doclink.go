// Package doclink reports dead links, images and anchors in documentation.
package doclink

import (
	"context"
	_ "embed"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/link"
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
		Pure:         true,
		Subject:      "Fix dead links in {path}",
		Instructions: instructions,
		DocsOnly:     true,
		Run:          run,
		Repaired:     link.Finder(link.RST).Judge(link.Judge).Repaired,
		Doubts:       check.Judge(link.Finder(link.RST).Strays).Repaired,
	}
}

func run(ctx context.Context, pass *check.Pass) error {
	if err := link.Report(ctx, pass, link.ToDoc); err != nil {
		return err
	}
	return link.Finder(link.RST).Report(ctx, pass, link.IsRST, link.ToDoc)
}
