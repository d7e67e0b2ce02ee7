package app

import (
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/incomplete"
	"github.com/dojo/dojo/internal/check/monolith"
	"github.com/dojo/dojo/internal/check/stub"
	"github.com/dojo/dojo/internal/check/untested"
)

// codeRules lists the rules about code.
func codeRules() []check.Rule {
	return []check.Rule{
		stub.Rule(),
		incomplete.Rule(),
		monolith.Rule(),
		untested.Rule(),
	}
}
