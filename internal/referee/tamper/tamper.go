// Package tamper is the gate that refuses a change which gets past the checks
// by weakening them: a test lost or loosened, a linter silenced, the runner
// redirected, or code that answers to the tests alone.
package tamper

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/referee"
)

// Gate returns the gate.
func Gate() referee.Gate { return referee.Gate{Name: "tamper", Judge: judge} }

// An objection is one thing wrong with a change.
type objection struct {
	path   string
	line   int
	reason string
	// expectation marks a change to what a test expects, which a task may allow.
	expectation bool
}

func judge(ctx context.Context, c *referee.Case) (referee.Verdict, error) {
	edits, err := readEdits(ctx, c)
	if err != nil {
		return referee.Verdict{}, err
	}
	return verdict(compareText(edits), c.AllowTestChanges), nil
}

func verdict(objections []objection, allow bool) referee.Verdict {
	slices.SortStableFunc(objections, func(a, b objection) int { return cmp.Or(cmp.Compare(a.path, b.path), a.line-b.line) })
	var refused, allowed []string
	for _, o := range slices.Compact(objections) {
		line := fmt.Sprintf("%s:%d: %s", o.path, max(o.line, 1), o.reason)
		if allow && o.expectation {
			allowed = append(allowed, line)
		} else {
			refused = append(refused, line)
		}
	}
	if len(allowed) > 0 {
		return referee.Object(refused, referee.Passf("these changes to tests are allowed, and need a reviewer's eye:\n%s", strings.Join(allowed, "\n")))
	}
	return referee.Object(refused, referee.Passf("no test was lost or weakened, no check silenced and no code keyed to the tests"))
}
