// Package escalation reports the decisions that someone has left to a person.
package escalation

import (
	_ "embed"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/chain"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	//go:embed doc.md
	doc string
	//go:embed instructions.md
	instructions string
)

// Rule returns the rule ESCALATION.
func Rule() check.Rule {
	return check.Rule{
		Type:         "ESCALATION",
		Doc:          doc,
		Depth:        check.DepthDocs,
		Pure:         true,
		Subject:      "Draft options for the escalation in {path}",
		Instructions: instructions,
		DocsOnly:     true,
		Scope:        func(path string) []string { return []string{path} },
		Run:          chain.Question{Marker: "escalation", Lead: "needs a decision", Section: conflicts, Entry: entry}.Run,
	}
}

var (
	conflicts = lazy.New(`(?i)^conflicts\b`)
	entry     = lazy.New(`^#{3,} ESCALATION:\s*(.*)`)
)
