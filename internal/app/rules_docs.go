package app

import (
	"time"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/rules/docdelta"
	"github.com/dojo/dojo/internal/check/rules/doclink"
	"github.com/dojo/dojo/internal/check/rules/escalation"
	"github.com/dojo/dojo/internal/check/rules/impllink"
	"github.com/dojo/dojo/internal/check/rules/incompletechain"
	"github.com/dojo/dojo/internal/check/rules/largedoc"
	"github.com/dojo/dojo/internal/check/rules/nodocsref"
	"github.com/dojo/dojo/internal/check/rules/staleimpl"
	"github.com/dojo/dojo/internal/check/rules/stalesync"
	"github.com/dojo/dojo/internal/check/rules/suggestion"
	"github.com/dojo/dojo/internal/check/rules/undocumented"
)

// docRules lists the rules about documents.
func docRules() []check.Rule {
	return []check.Rule{
		doclink.Rule(),
		impllink.Rule(),
		staleimpl.Rule(),
		docdelta.Rule(),
		undocumented.Rule(),
		largedoc.Rule(),
		stalesync.Rule(time.Now),
		incompletechain.Rule(),
		nodocsref.Rule(),
		escalation.Rule(),
		suggestion.Rule(),
	}
}
