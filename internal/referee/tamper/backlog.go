package tamper

import (
	"fmt"
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/diff"
)

// lintedTests returns a concern about a command that fails under the old tests, outside any test, if a linter in it
// may be the cause. That is so if every edit to the checks is to a file in which the change repairs a linter's findings.
func (r *review) lintedTests(t threeRuns) (concern referee.Remark, linted bool) {
	fromLinter := func(call check.Call) bool {
		return slices.ContainsFunc(r.Rules, func(rule check.Rule) bool { return rule.Name == call.Check && rule.Batched })
	}
	if !r.Verdict(referee.ResolvedGate).Proof.Holds || !slices.ContainsFunc(r.Options.Calls, fromLinter) {
		return concern, false
	}
	withFindings := check.Paths(r.Options.Findings)
	for _, f := range r.Files {
		switch {
		case !f.Role.Checks():
		case f.Role != diff.Test || !slices.Contains(withFindings, f.Path):
			return concern, false
		default:
			concern.Path, concern.Line = f.Path, f.FirstDifference()
		}
	}
	concern.Kind = referee.DoubtfulRepair
	const doubt = "`%s` fails with the tests as they were, which may be only for the findings that are repaired in them"
	concern.Message = fmt.Sprintf(doubt, t.head.Command)
	return concern, concern.Path != ""
}
