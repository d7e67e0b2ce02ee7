package app

import "github.com/dojo/dojo/internal/check"

// codeRules lists the rules about code.
func codeRules() []check.Rule {
	return []check.Rule{}
}
