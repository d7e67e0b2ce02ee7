package app

import (
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/rules/incomplete"
	"github.com/dojo/dojo/internal/check/rules/monolith"
	"github.com/dojo/dojo/internal/check/rules/stub"
	"github.com/dojo/dojo/internal/check/rules/untested"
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
