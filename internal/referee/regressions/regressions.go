// Package regressions is the gate that refuses a change which brings a new defect.
package regressions

import (
	"context"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/referee"
)

// Gate returns the gate.
func Gate() referee.Gate { return referee.Gate{Name: "regressions", Judge: judge} }

func judge(ctx context.Context, c *referee.Case) (referee.Verdict, error) {
	if len(c.Rules) == 0 {
		return referee.Skipf("every rule is disabled"), nil
	}
	reports, err := c.Check(ctx)
	if err != nil {
		return referee.Verdict{}, err
	}
	renames, err := c.Repo.Renames(ctx, c.Base.Commit, c.Head.Commit)
	if err != nil {
		return referee.Verdict{}, err
	}

	introduced, err := check.Change{Base: c.Base, Head: c.Head, Renames: renames}.Introduced(ctx, reports.Before.Findings, reports.After.Findings)
	if err != nil {
		return referee.Verdict{}, err
	}
	objections := reports.Broken
	for _, f := range introduced {
		if f.Tier == check.Defect {
			objections = append(objections, "new defect: "+f.String())
		}
	}
	detail := []string{"no new defect"}
	for _, s := range reports.After.Skipped {
		detail = append(detail, "skipped by "+s.Check+": "+s.Reason)
	}
	return referee.Object(objections, referee.Passf("%s", strings.Join(detail, "\n"))), nil
}
