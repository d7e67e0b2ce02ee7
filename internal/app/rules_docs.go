package app

import (
	"time"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/docdelta"
	"github.com/dojo/dojo/internal/check/doclink"
	"github.com/dojo/dojo/internal/check/escalation"
	"github.com/dojo/dojo/internal/check/impllink"
	"github.com/dojo/dojo/internal/check/incompletechain"
	"github.com/dojo/dojo/internal/check/largedoc"
	"github.com/dojo/dojo/internal/check/nodocsref"
	"github.com/dojo/dojo/internal/check/staleimpl"
	"github.com/dojo/dojo/internal/check/stalesync"
	"github.com/dojo/dojo/internal/check/suggestion"
	"github.com/dojo/dojo/internal/check/undocumented"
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
