// Package change is the gate that refuses an empty diff.
package change

import (
	"context"

	"github.com/dojo/dojo/internal/referee"
)

// Gate returns the gate.
func Gate() referee.Gate { return referee.Gate{Name: "change", Judge: judge} }

func judge(_ context.Context, c *referee.Case) (referee.Verdict, error) {
	switch len(c.Changes) {
	case 0:
		return referee.Failf("nothing changed (ignored files do not count)"), nil
	case 1:
		return referee.Passf("%s changed", c.Changes[0].New.Path), nil
	}
	return referee.Passf("%d files changed", len(c.Changes)), nil
}
