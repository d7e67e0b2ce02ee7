package app

import (
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/doclink"
	"github.com/dojo/dojo/internal/check/impllink"
)

// docRules lists the rules about documents.
func docRules() []check.Rule {
	return []check.Rule{
		doclink.Rule(),
		impllink.Rule(),
	}
}
