// Package suggestion reports the proposals that wait for a person's yes or no.
package suggestion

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

// Rule returns the rule SUGGESTION.
func Rule() check.Rule {
	return check.Rule{
		Type:         "SUGGESTION",
		Doc:          doc,
		Depth:        check.DepthFull,
		Pure:         true,
		Subject:      "Draft options for the suggestion in {path}",
		Instructions: instructions,
		DocsOnly:     true,
		Scope:        func(path string) []string { return []string{path} },
		Run:          chain.Question{Marker: "proposition", Lead: "awaits a yes or no", Section: suggestions, Entry: unchecked}.Run,
	}
}

var (
	suggestions = lazy.New(`(?i)^(?:agent )?suggestions\b`)
	unchecked   = lazy.New(`^ ?[-*+] \[ \]\s+(\S.*)`)
)
